package bolt

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"shorten/store"
)

// compactStepRows is about how many rows one transaction compacts. It keeps the
// pause short that a compaction means to other writers, and on one core to redirects.
const compactStepRows = 5000

// Compact moves the logged clicks into the rollups and totals. It goes through
// all batches at once, link by link, so that each page is written once.
func (f *File) Compact(ctx context.Context) error {
	f.folding.Lock()
	defer f.folding.Unlock()
	f.unfolded.reset()
	var last uint64
	c := compactor{days: map[store.Day]*[blockLinks]store.Rollup{}, kinds: map[string]*store.ClickKind{}}
	for done, pace := false, f.newPacer(); !done; pace.rest() {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := f.write(func(t *txn) error {
			newest := bucket(t.tx, bucketClickLog).Sequence()
			last = min(cmp.Or(last, newest), newest) // A commit that is tried again may have lost a batch.
			done = c.step(t, last)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// A compactor keeps its memory from one block of links to the next.
type compactor struct {
	days    map[store.Day]*[blockLinks]store.Rollup
	spare   []*[blockLinks]store.Rollup
	kinds   map[string]*store.ClickKind // by their bytes in the log
	scratch []byte
}

// step compacts some links, and reports whether the log is compacted up to batch last.
func (c *compactor) step(t *txn, last uint64) (done bool) {
	clear(c.days) // A step that met damage has left its counts there.
	// A compaction that was interrupted is finished first.
	through := cmp.Or(meta(t.tx, metaFoldThrough), last)
	log, next := readClickLog(t.tx, through), meta(t.tx, metaFoldNext)
	totals := totalsEditor{txn: t}
	defer totals.finish()
	for rows := 0; rows < compactStepRows; {
		first := log.firstLink()
		if first == math.MaxUint64 {
			dropBatches(t, through)
			return through >= last
		}
		first -= first % blockLinks
		next = first + blockLinks
		for i := range log {
			log[i] = log[i].until(next, func(row loggedRow) {
				kind := c.kind(row)
				c.day(kind.Quarter.Day())[row.link-first].Count(*kind, row.n)
				totals.add(row.link, row.clicks())
				rows++
			})
		}
		c.store(t, first)
	}
	t.fail(setMeta(t.tx, metaFoldThrough, through))
	t.fail(setMeta(t.tx, metaFoldNext, next))
	return false
}

// firstLink returns the lowest link that has a row, or MaxUint64.
func (log clickLog) firstLink() uint64 {
	first := uint64(math.MaxUint64)
	for _, batch := range log {
		if len(batch.rows) > 0 {
			first = min(first, readID(batch.rows))
		}
	}
	return first
}

func (c *compactor) kind(row loggedRow) *store.ClickKind {
	kind := c.kinds[string(row.kind)]
	if kind == nil {
		if len(c.kinds) >= store.MaxKinds {
			clear(c.kinds)
		}
		kind = new(row.clickKind())
		c.kinds[string(row.kind)] = kind
	}
	return kind
}

func (c *compactor) day(day store.Day) *[blockLinks]store.Rollup {
	block := c.days[day]
	if block == nil {
		if n := len(c.spare); n > 0 {
			block, c.spare = c.spare[n-1], c.spare[:n-1]
		} else {
			block = new([blockLinks]store.Rollup)
		}
		c.days[day] = block
	}
	return block
}

// store adds the rollups of the block that starts at link first to the stored ones.
func (c *compactor) store(t *txn, first uint64) {
	rollups := bucket(t.tx, bucketTallies)
	rollups.FillPercent = 0.9
	var stored group
	for _, day := range slices.Sorted(maps.Keys(c.days)) {
		block := c.days[day]
		for i := 0; i < blockLinks; i += groupLinks {
			if more := block[i:][:groupLinks]; slices.ContainsFunc(more, func(t store.Rollup) bool { return len(t) > 0 }) {
				k := groupKey(day, first+uint64(i))
				t.fail(stored.read(k, rollups.Get(k)))
				t.fail(stored.add(more, &c.scratch))
				t.put(rollups, k, stored.record(k))
			}
		}
		c.spare = append(c.spare, block)
		delete(c.days, day)
	}
}

func dropBatches(t *txn, through uint64) {
	t.deleteRange(bucket(t.tx, bucketClickLog), key(0), key(through+1))
	t.fail(setMeta(t.tx, metaFoldThrough, 0))
	t.fail(setMeta(t.tx, metaFoldNext, 0))
}
