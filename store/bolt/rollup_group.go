package bolt

import (
	"encoding/binary"
	"hash/crc32"

	"shorten/store"
	"shorten/store/internal/record"
)

// A day's rollups of groupLinks neighbouring links share a value, since a key for
// each would be most of a compaction's work.
const groupLinks = 32

// A group is the records of those rollups, each nil if its link had no click.
type group [groupLinks][]byte

// groupKey starts with the day, which keeps the pages that a compaction writes together.
func groupKey(day store.Day, link uint64) []byte {
	return appendID(binary.BigEndian.AppendUint32(make([]byte, 0, 4+idSize), uint32(day)), link-link%groupLinks)
}

func splitGroupKey(k []byte) (day store.Day, firstLink uint64) {
	return store.Day(binary.BigEndian.Uint32(k)), readID(k[4:])
}

func (b *group) read(k, data []byte) error {
	if *b = (group{}); data == nil {
		return nil
	}
	_, first := splitGroupKey(k)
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

// add adds a rollup to each of the group's, and empties them. The new records lie in scratch.
func (b *group) add(more []store.Rollup, scratch *[]byte) error {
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

func (b *group) record(k []byte) []byte {
	size, used := crc32.Size, 0
	for i, rollup := range b {
		if size += 2 + len(rollup); rollup != nil {
			used = i + 1
		}
	}
	data := make([]byte, 0, size)
	for _, rollup := range b[:used] {
		data = append(binary.AppendUvarint(data, uint64(len(rollup))), rollup...)
	}
	_, first := splitGroupKey(k)
	return record.AppendChecksum(data, 0, first)
}
