package bolt

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"shorten/store"
)

// foldStepRows is about how many rows one transaction folds. It keeps the
// pause short that a fold means to other writers, and on one core to redirects.
const foldStepRows = 5000

// Compact moves the logged clicks into the tallies and totals. It goes through
// all batches at once, link by link, so that each page is written once.
func (f *File) Compact(ctx context.Context) error {
	f.folding.Lock()
	defer f.folding.Unlock()
	f.unfolded.reset()
	var last uint64
	fo := folder{days: map[store.Day]*[blockLinks]store.Rollup{}, kinds: map[string]*store.ClickKind{}}
	for done, pace := false, f.newPacer(); !done; pace.rest() {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := f.write(func(t *txn) error {
			newest := bucket(t.tx, bucketClickLog).Sequence()
			last = min(cmp.Or(last, newest), newest) // A commit that is tried again may have lost a batch.
			done = fo.step(t, last)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// A folder keeps its memory from one block of links to the next.
type folder struct {
	days    map[store.Day]*[blockLinks]store.Rollup
	spare   []*[blockLinks]store.Rollup
	kinds   map[string]*store.ClickKind // by their bytes in the log
	scratch []byte
}

// step folds some links, and reports whether the log is folded up to batch last.
func (fo *folder) step(t *txn, last uint64) (done bool) {
	clear(fo.days) // A step that met damage has left its counts there.
	// A fold that was interrupted is finished first.
	through := cmp.Or(meta(t.tx, metaFoldThrough), last)
	log, next := readClickLog(t.tx, through), meta(t.tx, metaFoldNext)
	totals := totalsEditor{txn: t}
	defer totals.finish()
	for rows := 0; rows < foldStepRows; {
		first := log.firstLink()
		if first == math.MaxUint64 {
			dropBatches(t, through)
			return through >= last
		}
		first -= first % blockLinks
		next = first + blockLinks
		for i := range log {
			log[i] = log[i].until(next, func(row loggedRow) {
				kind := fo.kind(row)
				fo.day(kind.Quarter.Day())[row.link-first].Count(*kind, row.n)
				totals.add(row.link, row.clicks())
				rows++
			})
		}
		fo.store(t, first)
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

func (fo *folder) kind(row loggedRow) *store.ClickKind {
	kind := fo.kinds[string(row.kind)]
	if kind == nil {
		if len(fo.kinds) >= store.MaxKinds {
			clear(fo.kinds)
		}
		kind = new(row.clickKind())
		fo.kinds[string(row.kind)] = kind
	}
	return kind
}

func (fo *folder) day(day store.Day) *[blockLinks]store.Rollup {
	block := fo.days[day]
	if block == nil {
		if n := len(fo.spare); n > 0 {
			block, fo.spare = fo.spare[n-1], fo.spare[:n-1]
		} else {
			block = new([blockLinks]store.Rollup)
		}
		fo.days[day] = block
	}
	return block
}

// store adds the tallies of the block that starts at link first to the stored ones.
func (fo *folder) store(t *txn, first uint64) {
	tallies := bucket(t.tx, bucketTallies)
	tallies.FillPercent = 0.9
	var stored band
	for _, day := range slices.Sorted(maps.Keys(fo.days)) {
		block := fo.days[day]
		for i := 0; i < blockLinks; i += bandLinks {
			if more := block[i:][:bandLinks]; slices.ContainsFunc(more, func(t store.Rollup) bool { return len(t) > 0 }) {
				k := bandKey(day, first+uint64(i))
				t.fail(stored.read(k, tallies.Get(k)))
				t.fail(stored.add(more, &fo.scratch))
				t.put(tallies, k, stored.record(k))
			}
		}
		fo.spare = append(fo.spare, block)
		delete(fo.days, day)
	}
}

func dropBatches(t *txn, through uint64) {
	t.deleteRange(bucket(t.tx, bucketClickLog), key(0), key(through+1))
	t.fail(setMeta(t.tx, metaFoldThrough, 0))
	t.fail(setMeta(t.tx, metaFoldNext, 0))
}
