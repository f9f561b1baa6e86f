package bolt

import (
	"math"
	"slices"

	"shorten/store"
	"shorten/store/internal/record"
)

// eraseDestinations erases a link's destinations from the log and the rollups.
// It is part of the commit that purges the link, whose scrub covers it.
func (f *File) eraseDestinations(t *txn, link uint64) {
	if f.purged == nil {
		f.purged = map[uint64]bool{}
	}
	f.purged[link] = true
	t.eraseLoggedDestinations(link)

	var days []store.Day
	t.fail(t.eachOfDays(bucketRollups, store.LinkSet{link}, 0, math.MaxInt32-1, dayKey, func(day store.Day, end uint64, data []byte) (uint64, error) {
		named, err := store.NamesDestination(day, data, link)
		if named {
			days = append(days, day)
		}
		return end, err
	}))
	var editor rollupEditor
	for _, editor.day = range days {
		editor.open(t, link).EraseDestinations(link)
		editor.finish(t)
	}
}

// eraseLoggedDestinations covers the rows that are compacted already too, since
// those stay in the log until all of their batch is.
func (t *txn) eraseLoggedDestinations(link uint64) {
	log := bucket(t.tx, bucketClickLog)
	var numbers []uint64
	t.fail(log.ForEach(func(k, data []byte) error {
		named := false
		clickLog{readBatch(data)}.each(link, link+1, func(row loggedRow) { named = named || row.clickKind().Destination != "" })
		if named {
			numbers = append(numbers, number(k))
		}
		return nil
	}))
	for _, n := range numbers {
		batch := decodeBatch(log.Get(key(n)))
		t.put(log, key(n), batchRecord(batch.WithoutDestinations([]uint64{link})))
	}
}

func decodeBatch(data []byte) *store.ClickBatch {
	if _, ok := record.VerifyChecksum(data, 0); !ok {
		panic(malformedBatch) // A new checksum must not hide the damage.
	}
	batch, indexes := new(store.ClickBatch), map[string]uint32{}
	clickLog{readBatch(data)}.each(0, math.MaxUint64, func(row loggedRow) {
		index, known := indexes[string(row.kind)]
		if !known {
			index = uint32(len(batch.Kinds))
			indexes[string(row.kind)] = index
			batch.Kinds = append(batch.Kinds, row.clickKind())
		}
		batch.Rows = append(batch.Rows, store.ClickRow{Link: row.link, Code: string(row.code), Kind: index, N: uint32(row.n)})
	})
	return batch
}

// purgedAmong returns those of some links that were purged while their clicks waited in memory.
func (f *File) purgedAmong(t *txn, links []uint64) []uint64 {
	var l store.Link
	// The record decides, because the commit of a purge may have failed.
	return slices.DeleteFunc(slices.Clone(links), func(id uint64) bool { return !f.purged[id] || t.load(id, &l) != nil || !l.Purged() })
}
