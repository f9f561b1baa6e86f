package bolt

import (
	"context"
	"encoding/binary"
	"errors"
	"math"

	"shorten/store"
)

// The rollups of a day share out all links among them, in ranges. The key of one
// is its day and the last link of its range, so a seek finds a link's. The day
// comes first, which keeps together the pages that a compaction writes.
const lastPossibleLink = 1<<(8*idSize) - 1

func dayKey(day store.Day, link uint64) []byte {
	return appendID(binary.BigEndian.AppendUint32(make([]byte, 0, 4+idSize), uint32(day)), link)
}

func splitDayKey(k []byte) (day store.Day, link uint64) {
	if len(k) != 4+idSize {
		panic(damageFound("a key of the clicks is malformed"))
	}
	return store.Day(binary.BigEndian.Uint32(k)), readID(k[4:])
}

// eachOfDays visits the values of a bucket that may hold a member of links on the
// days first to last. keyOf returns the first key that may hold a link, and
// visit returns the last link that a value can hold.
func (v *view) eachOfDays(name string, links store.LinkSet, first, last store.Day,
	keyOf func(store.Day, uint64) []byte, visit func(day store.Day, keyLink uint64, data []byte) (uint64, error),
) error {
	c := bucket(v.tx, name).Cursor()
	for day, from := first, uint64(0); day <= last; {
		link, found := links.Next(from)
		if !found || link > lastPossibleLink {
			day, from = day+1, 0
			continue
		}
		k, data := c.Seek(keyOf(day, link))
		if k == nil {
			return nil
		}
		keyDay, keyLink := splitDayKey(k)
		if keyDay > day {
			day, from = keyDay, 0
			continue
		}
		end, err := visit(day, keyLink, data)
		if err != nil {
			return err
		}
		if keyDay < day || end < link {
			return store.Damagedf("a day's clicks are out of their place")
		}
		from = end + 1
	}
	return nil
}

// Rollups implements Engine.
func (f *File) Rollups(ctx context.Context, links store.LinkSet, first, last store.Day, visit func(store.Day, []byte) error) error {
	pace := f.newPacer()
	paced := func(day store.Day, data []byte) error {
		pace.rest()
		if err := ctx.Err(); err != nil {
			return err
		}
		return visit(day, data)
	}
	// In one transaction, no compaction can move clicks from the log to the rollups.
	return f.read(func(v *view) error {
		if isFormat1(v.tx) { // It is served as it is while the disk is full.
			return nil
		}
		if err := readClickLog(v.tx, math.MaxUint64).rollUp(links, first, last, paced); err != nil {
			return err
		}
		return v.eachOfDays(bucketRollups, links, first, last, dayKey, func(day store.Day, end uint64, data []byte) (uint64, error) {
			return end, paced(day, data)
		})
	})
}

// rollUp visits the logged clicks of some links and days as the records of rollups.
func (log clickLog) rollUp(links store.LinkSet, first, last store.Day, visit func(store.Day, []byte) error) (err error) {
	const mostRows = 1 << 14 // of a rollup in memory
	days, kinds := map[store.Day]*store.Rollup{}, kindCache{}
	flush := func(day store.Day) {
		for _, record := range days[day].Records(day) {
			if err == nil {
				err = visit(day, record.Data)
			}
		}
	}
	log.eachOf(links, func(row loggedRow) {
		if row.format1 || row.link == store.AllLinks || err != nil {
			return
		}
		kind := kinds.of(row)
		day := kind.Quarter.Day()
		if day < first || day > last {
			return
		}
		if days[day] == nil {
			days[day] = new(store.Rollup)
		}
		days[day].Count(row.link, kind, string(row.code), row.n)
		if days[day].Len() >= mostRows {
			flush(day)
		}
	})
	for day := range days {
		flush(day)
	}
	return err
}

// EachRollup visits every stored rollup. After Compact, those and the summaries are all clicks.
func (f *File) EachRollup(visit func(day store.Day, record []byte) error) error {
	return f.read(func(v *view) error {
		return bucket(v.tx, bucketRollups).ForEach(func(k, data []byte) error {
			day, _ := splitDayKey(k)
			return visit(day, data)
		})
	})
}

// A rollupVerifier checks the stored rollups in the order of their keys, and that a seek
// would find their links. No checksum covers the end of a range.
type rollupVerifier struct {
	day  store.Day
	next uint64 // the first link of the next range on that day, or 0 once the day is complete
}

func (v *rollupVerifier) check(k, data []byte) error {
	day, end := splitDayKey(k)
	links, err := store.LinksOfRollup(day, data)
	if err == nil && day != v.day {
		err = v.finishDay()
	}
	if err != nil {
		return err
	}
	for _, link := range links {
		if link < v.next || link > end {
			return store.Damagedf("the clicks of link number %d are out of their place", link)
		}
	}
	v.day, v.next = day, (end+1)%(lastPossibleLink+1)
	return nil
}

func (v *rollupVerifier) finishDay() error {
	if v.next != 0 {
		return store.Damagedf("a day's clicks end at link number %d", v.next-1)
	}
	return nil
}

// A rollupEditor changes the stored rollups of one day, in the order of their links.
type rollupEditor struct {
	day    store.Day
	end    uint64 // the last link of the range that is open, or 0
	rollup store.Rollup
}

// open returns the rollup whose range has a link, after it has stored the one before.
func (e *rollupEditor) open(t *txn, link uint64) *store.Rollup {
	if link <= e.end {
		return &e.rollup
	}
	e.finish(t)
	e.end = lastPossibleLink
	k, data := bucket(t.tx, bucketRollups).Cursor().Seek(dayKey(e.day, link))
	if k == nil {
		return &e.rollup
	}
	if day, end := splitDayKey(k); day == e.day {
		e.end = end
		t.fail(e.rollup.AddRecord(day, data))
	}
	return &e.rollup
}

// finish stores the open rollup, in several ranges if it has grown large.
func (e *rollupEditor) finish(t *txn) {
	stored := bucket(t.tx, bucketRollups)
	stored.FillPercent = 0.9
	records := e.rollup.Records(e.day)
	for i, record := range records {
		if i == len(records)-1 {
			record.Last = e.end
		}
		t.put(stored, dayKey(e.day, record.Last), record.Data)
	}
	e.end = 0
}

// LinksByID implements Engine.
func (f *File) LinksByID(_ context.Context, ids []uint64) (links []store.Link, err error) {
	err = f.read(func(v *view) error {
		for _, id := range ids {
			var l store.Link
			if err := v.load(id, &l); err == nil {
				links = append(links, l)
			} else if !errors.Is(err, store.ErrNotFound) {
				return err
			}
		}
		return nil
	})
	return links, err
}
