package store

import (
	"errors"
	"hash/crc32"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"shorten/store/internal/record"
)

func sampleLink() Link {
	at := time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC)
	return Link{ID: 7, Code: "abc", URL: "https://example.com/", AddedAt: at, CreatedAt: at, UpdatedAt: at}
}

// withFields returns the record of l with more bytes before its checksum.
func withFields(l Link, fields []byte) []byte {
	data := l.AppendRecord(nil)
	return record.AppendChecksum(append(data[:len(data)-crc32.Size], fields...), 0, l.ID)
}

func TestAnEditKeepsUnknownFields(t *testing.T) {
	later := protowire.AppendVarint(protowire.AppendTag(nil, 90, protowire.VarintType), 300)
	later = protowire.AppendString(protowire.AppendTag(later, 91, protowire.BytesType), "note")
	l := sampleLink()
	l.Origin = "row"
	must(0, l.ReadRecord(l.ID, withFields(l, later)))
	l.Title = "edited"

	want := sampleLink()
	want.Origin, want.Title = "row", "edited"
	equal(t, withFields(want, later), l.AppendRecord(nil))
	equal(t, true, errors.Is(l.ReadRecord(l.ID, withFields(want, later[:len(later)-1])), ErrDamaged))
}

func TestAnOriginCostsARedirectNoAllocation(t *testing.T) {
	l := sampleLink()
	l.Origin = "an origin that is longer than a buffer on the stack"
	data := string(l.AppendRecord(nil))
	equal(t, 0, testing.AllocsPerRun(10, func() { must(0, l.RereadRecord(l.ID, data)) }))
}

func FuzzTaggedFields(f *testing.F) {
	f.Add([]byte("\x0a\x01a\x10\x05\x0a\x00"))
	f.Add([]byte("\x08\x01\x1b\x1c"))
	f.Fuzz(func(t *testing.T, fields []byte) {
		var first, second Link
		if err := first.ReadRecord(sampleLink().ID, withFields(sampleLink(), fields)); err == nil {
			must(0, second.ReadRecord(first.ID, first.AppendRecord(nil)))
			equal(t, first, second)
		}
	})
}
