package bolt

import (
	"encoding/binary"
	"hash/crc32"

	"shorten/store"
	"shorten/store/internal/record"
)

// A day's tallies of bandLinks neighbouring links share a value, since a key for
// each would be most of a fold's work.
const bandLinks = 32

// A band is the records of those tallies, each nil if its link had no click.
type band [bandLinks][]byte

// bandKey starts with the day, which keeps the pages that a fold writes together.
func bandKey(day store.Day, link uint64) []byte {
	return appendID(binary.BigEndian.AppendUint32(make([]byte, 0, 4+idSize), uint32(day)), link-link%bandLinks)
}

func splitBandKey(k []byte) (day store.Day, firstLink uint64) {
	return store.Day(binary.BigEndian.Uint32(k)), readID(k[4:])
}

func (b *band) read(k, data []byte) error {
	if *b = (band{}); data == nil {
		return nil
	}
	_, first := splitBandKey(k)
	body, ok := record.VerifyChecksum(data, first)
	if !ok {
		return store.Damagedf("a day's clicks of the links from number %d fail their checksum", first)
	}
	for i := 0; len(body) > 0; i++ {
		size, skip := binary.Uvarint(body)
		if body = body[skip:]; size > 0 {
			b[i], body = body[:size], body[size:]
		}
	}
	return nil
}

// add adds a tally to each of the band's, and empties them. The new records lie in scratch.
func (b *band) add(more []store.Rollup, scratch *[]byte) error {
	*scratch = (*scratch)[:0]
	for i := range b {
		if len(more[i]) == 0 {
			continue
		}
		if b[i] != nil {
			if err := more[i].MergeRecord(b[i]); err != nil {
				return err
			}
		}
		start := len(*scratch)
		*scratch = more[i].AppendRecord(*scratch)
		b[i], more[i] = (*scratch)[start:], more[i][:0]
	}
	return nil
}

func (b *band) record(k []byte) []byte {
	size, used := crc32.Size, 0
	for i, tally := range b {
		if size += 2 + len(tally); tally != nil {
			used = i + 1
		}
	}
	data := make([]byte, 0, size)
	for _, tally := range b[:used] {
		data = append(binary.AppendUvarint(data, uint64(len(tally))), tally...)
	}
	_, first := splitBandKey(k)
	return record.AppendChecksum(data, 0, first)
}
