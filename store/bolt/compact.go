package bolt

import (
	"cmp"
	"context"
	"math"

	"shorten/store"
)

// compactStepRows is about how many rows, logged or stored, one transaction of a
// compaction handles. It keeps the pause short for other writers, and on one
// core for redirects.
const compactStepRows = 10_000

// Compact moves the logged clicks into the rollups and totals. It goes through
// all batches at once, link by link, so that each page is written once.
func (f *File) Compact(ctx context.Context) error {
	f.compacting.Lock()
	defer f.compacting.Unlock()
	f.clickLog.reset()
	var last uint64
	c := compactor{kinds: kindCache{}}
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

// A compactor does the steps of one compaction.
type compactor struct {
	kinds kindCache
	days  map[store.Day]*rollupEditor // nil unless the last step has left them all empty
}

// step compacts some links, and reports whether the log is compacted up to batch last.
func (c *compactor) step(t *txn, last uint64) (done bool) {
	// A compaction that was interrupted is finished first.
	through := cmp.Or(meta(t.tx, metaCompactThrough), last)
	days := c.days
	c.days = nil
	if days == nil {
		days = map[store.Day]*rollupEditor{}
	}
	totals, summaries := totalsEditor{txn: t}, loggedSummaries{}
	rows, enough := 0, compactStepRows
	add := func(row loggedRow) {
		rows++
		totals.add(row.link, row.clicks())
		if row.format1 {
			summaries.add(row)
			return
		}
		if row.link == store.AllLinks {
			return
		}
		kind := c.kinds.of(row)
		day := kind.Quarter.Day()
		editor := days[day]
		if editor == nil {
			editor = &rollupEditor{day: day}
			days[day] = editor
		}
		if row.link > editor.end {
			firstOfDay := editor.end == 0
			stored := editor.open(t, row.link).Len()
			rows += stored
			if firstOfDay {
				// The next step opens each day's last rollup again, so this one must get well past its first.
				enough += 3 * stored
			}
		}
		editor.rollup.Count(row.link, kind, string(row.code), row.n)
	}
	next := readClickLog(t.tx, through).eachByLink(add, func() bool { return rows >= enough })
	for _, editor := range days {
		editor.finish(t)
	}
	c.days = days
	totals.finish()
	summaries.store(t)

	if next == math.MaxUint64 {
		dropBatches(t, through)
		return through >= last
	}
	t.fail(setMeta(t.tx, metaCompactThrough, through))
	t.fail(setMeta(t.tx, metaCompactNext, next))
	return false
}

// eachByLink visits the rows of all batches link by link, until enough says so
// after a link. It returns the first link that is left, or MaxUint64.
func (log clickLog) eachByLink(visit func(loggedRow), enough func() bool) uint64 {
	heads := make([]uint64, len(log))
	for i := range log {
		heads[i] = log[i].firstLink()
	}
	link := uint64(store.AllLinks)
	for link != math.MaxUint64 && !enough() {
		next := uint64(math.MaxUint64)
		for i := range heads {
			if heads[i] == link {
				log[i].takeUntil(link+1, visit)
				heads[i] = log[i].firstLink()
			}
			next = min(next, heads[i])
		}
		link = next
	}
	return link
}

func dropBatches(t *txn, through uint64) {
	t.deleteRange(bucket(t.tx, bucketClickLog), key(0), key(through+1))
	t.fail(setMeta(t.tx, metaCompactThrough, 0))
	t.fail(setMeta(t.tx, metaCompactNext, 0))
}
