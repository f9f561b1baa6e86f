package postgres

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"shorten/store"
)

// A row for each click, or each link, would cost more than the redirects. So
// the counts of a block of neighbouring links share a row, and the summaries of a
// smaller group do. AllLinks is alone in the first block and the first group.
const (
	blockLinks = 1024
	groupLinks = 16
)

// place returns which group of a size holds a link, and where.
func place(link, size uint64) (group, offset uint64) {
	return (link + size - 1) / size, (link + size - 1) % size
}

func linkAt(group, offset, size uint64) uint64 { return group*size + offset + 1 - size }

var errClicksDamaged = fmt.Errorf("%w: a row of clicks is malformed", store.ErrDamaged)

// A row's counts and details are each a run of entries, which start with three
// varints. In counts they are a link's offset, people and bots.
func appendEntry(b []byte, offset, x, y uint64) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(binary.AppendUvarint(b, offset), x), y)
}

func readEntry(b []byte) (entry [3]uint64, rest []byte, ok bool) {
	for i := range entry {
		var size int
		if entry[i], size = binary.Uvarint(b); size <= 0 {
			return entry, nil, false
		}
		b = b[size:]
	}
	return entry, b, entry[0] < blockLinks
}

func appendCount(counts []byte, offset uint64, c store.Clicks) []byte {
	if c == (store.Clicks{}) {
		return counts
	}
	return appendEntry(counts, offset, uint64(c.People), uint64(c.Bots))
}

func eachCount(block uint64, counts []byte, visit func(link uint64, c store.Clicks)) error {
	for len(counts) > 0 {
		entry, rest, ok := readEntry(counts)
		if !ok {
			return errClicksDamaged
		}
		visit(linkAt(block, entry[0], blockLinks), store.Clicks{People: int64(entry[1]), Bots: int64(entry[2])})
		counts = rest
	}
	return nil
}

// eachDetail visits the summaries that schema 1 left in details. The varints of an
// entry are a link's offset, a day, and the length of the summary that follows.
func eachDetail(block uint64, details []byte, visit func(link uint64, day store.Day, summary []byte) error) error {
	for len(details) > 0 {
		entry, rest, ok := readEntry(details)
		if !ok || entry[2] > uint64(len(rest)) {
			return errClicksDamaged
		}
		if err := visit(linkAt(block, entry[0], blockLinks), store.Day(entry[1]), rest[:entry[2]]); err != nil {
			return err
		}
		details = rest[entry[2]:]
	}
	return nil
}

// totals are counts by link.
type totals map[uint64]store.Clicks

func (t totals) add(link uint64, c store.Clicks) {
	if c != (store.Clicks{}) {
		t[link] = t[link].Plus(c)
	}
}

// queue adds the totals to the stored ones.
func (t totals) queue(batch *pgx.Batch) {
	if len(t) == 0 {
		return
	}
	counts := map[uint64][]byte{}
	for link, c := range t {
		block, offset := place(link, blockLinks)
		counts[block] = appendCount(counts[block], offset, c)
	}
	blocks := slices.Collect(maps.Keys(counts))
	batch.Queue(`INSERT INTO clicks (block, counts) SELECT unnest($1::int8[]), unnest($2::bytea[])`,
		blocks, column(blocks, func(block uint64) []byte { return counts[block] }))
}
