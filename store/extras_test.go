package store

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"shorten/internal/testbed"
	"shorten/store/internal/record"
)

// fullLink has every field set that a record holds.
func fullLink() Link {
	var l Link
	testbed.Fill(reflect.ValueOf(&l).Elem(), "l")
	l.Total, l.Check, l.UnknownFields, l.OwnerChosen = Clicks{}, nil, "", false
	l.Rules[0].Deny, l.Rules[1].URL = false, ""
	return l
}

func TestARecordKeepsEveryField(t *testing.T) {
	want := fullLink()
	var got Link
	must(0, got.ReadRecord(want.ID, want.AppendRecord(nil)))
	equal(t, want, got)
	equal(t, want, want.Clone())
}

func TestEveryOptionCounts(t *testing.T) {
	plain, full := sampleLink(), fullLink()
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Options]()) {
		if field.Anonymous {
			continue
		}
		t.Run(field.Name, func(t *testing.T) {
			l := sampleLink()
			reflect.ValueOf(&l).Elem().FieldByName(field.Name).Set(reflect.ValueOf(full).FieldByName(field.Name))
			var read Link
			must(0, read.ReadRecord(l.ID, l.AppendRecord(nil)))
			equal(t, l, read)
			equal(t, false, l.Plain())
			equal(t, false, l.Fingerprint() == plain.Fingerprint())
			equal(t, false, l.Version() == plain.Version())
			equal(t, false, sameContent(&l, &plain))
		})
	}
}

func TestSizeCoversTheExtras(t *testing.T) {
	l := sampleLink()
	testbed.Fill(reflect.ValueOf(&l.Extras).Elem(), strings.Repeat("x", 5000))
	equal(t, true, l.Size() >= len(l.AppendRecord(nil)))
}

func TestDestinationsOfACloneAreItsOwn(t *testing.T) {
	l := fullLink()
	clone := l.Clone()
	var fields []string
	for field, destination := range clone.Destinations() {
		fields = append(fields, field)
		*destination = "changed"
	}
	equal(t, []string{"url", "rules", "split", "split", "fallback_url"}, fields)
	equal(t, "changed", clone.Split[1].URL)
	equal(t, fullLink(), l)
}

func TestExtrasCostAPlainLinkNoAllocation(t *testing.T) {
	data := string(new(sampleLink()).AppendRecord(nil))
	buffer := make([]byte, 0, 256)
	equal(t, 0, testing.AllocsPerRun(10, func() {
		var l Link
		must(0, l.RereadRecord(7, data))
		l = l.Clone()
		l.AppendRecord(buffer)
		l.Fingerprint()
		l.Size()
		l.Plain()
	}))
}

// FuzzRecord gives its bytes a right checksum, so that they reach the decoder.
func FuzzRecord(f *testing.F) {
	for _, l := range []Link{sampleLink(), fullLink()} {
		body, _ := record.VerifyChecksum(l.AppendRecord(nil), l.ID)
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		var first, second Link
		if first.ReadRecord(1, record.AppendChecksum(slices.Clone(body), 0, 1)) != nil {
			return
		}
		must(0, second.ReadRecord(1, first.AppendRecord(nil)))
		equal(t, first, second)
	})
}
