package store

import (
	"context"
	"math"

	bolt "go.etcd.io/bbolt"
)

// The totals of blockLinks neighbouring links share a value, so that a fold
// writes few and a ranking reads few.
const blockLinks = 512

type totalsBlock [blockLinks]Clicks

func (b *totalsBlock) read(block uint64, record []byte) error {
	if *b = (totalsBlock{}); record == nil {
		return nil
	}
	body, ok := unseal(record, block)
	r := reader{rest: string(body)}
	for i := 0; i < blockLinks && r.rest != ""; i++ {
		b[i] = Clicks{r.number(), r.number()}
	}
	if !ok || !r.done() {
		return damaged("the click totals of block %d fail their checksum", block)
	}
	return nil
}

func (b *totalsBlock) record(block uint64) []byte {
	record, used := make([]byte, 0, 3*blockLinks), 0
	for _, c := range b {
		if record = appendNumbers(record, c.People, c.Bots); c != (Clicks{}) {
			used = len(record)
		}
	}
	return seal(record[:used], 0, block)
}

// A totalsEditor adds to totals, best in the order of their links.
type totalsEditor struct {
	txn    *txn
	block  uint64
	totals *totalsBlock
}

func (e *totalsEditor) add(link uint64, c Clicks) {
	if c == (Clicks{}) {
		return
	}
	if e.totals == nil || e.block != link/blockLinks {
		e.finish()
		e.block, e.totals = link/blockLinks, new(totalsBlock)
		e.txn.fail(e.totals.read(e.block, bucket(e.txn.tx, bucketTotals).Get(key(e.block))))
	}
	e.totals[link%blockLinks] = e.totals[link%blockLinks].Plus(c)
}

func (e *totalsEditor) finish() {
	if e.totals != nil {
		e.txn.put(bucket(e.txn.tx, bucketTotals), key(e.block), e.totals.record(e.block))
		e.totals = nil
	}
}

// A totalsReader reads totals, logged clicks included.
type totalsReader struct {
	stored *bolt.Bucket
	log    clickLog
	block  uint64
	totals totalsBlock
}

func newTotalsReader(tx *bolt.Tx) *totalsReader {
	return &totalsReader{stored: bucket(tx, bucketTotals), log: readClickLog(tx, math.MaxUint64), block: math.MaxUint64}
}

// of returns the total of one link, best in the order of links.
func (r *totalsReader) of(link uint64) (Clicks, error) {
	if block := link / blockLinks; block != r.block {
		if err := r.whole(block, &r.totals); err != nil {
			return Clicks{}, err
		}
		r.block = block
	}
	return r.totals[link%blockLinks], nil
}

// whole reads the totals of a block.
func (r *totalsReader) whole(block uint64, totals *totalsBlock) error {
	err := totals.read(block, r.stored.Get(key(block)))
	r.log.each(block*blockLinks, (block+1)*blockLinks, func(row loggedRow) {
		totals[row.link%blockLinks] = totals[row.link%blockLinks].Plus(row.clicks())
	})
	return err
}

// Total implements Engine.
func (f *File) Total(_ context.Context, link uint64) (total Clicks, err error) {
	err = f.read(func(v *view) (err error) {
		total, err = newTotalsReader(v.tx).of(link)
		return err
	})
	return total, err
}

// Count implements Engine.
func (f *File) Count(context.Context) (links int, clicks Clicks, err error) {
	err = f.read(func(v *view) error {
		links = int(meta(v.tx, metaLinks))
		clicks, err = sumTotals(v.tx)
		return err
	})
	return links, clicks, err
}

// Imported implements Engine. Only the total of AllLinks lacks imported clicks.
func (f *File) Imported(context.Context) (imported Clicks, err error) {
	err = f.read(func(v *view) error {
		all, err := sumTotals(v.tx)
		if err != nil {
			return err
		}
		counted, err := newTotalsReader(v.tx).of(AllLinks)
		imported = all.Minus(counted)
		return err
	})
	return imported, err
}

// sumTotals adds up the totals of all real links.
func sumTotals(tx *bolt.Tx) (sum Clicks, err error) {
	readClickLog(tx, math.MaxUint64).each(AllLinks+1, math.MaxUint64, func(row loggedRow) { sum = sum.Plus(row.clicks()) })
	var totals totalsBlock
	err = bucket(tx, bucketTotals).ForEach(func(k, record []byte) error {
		err := totals.read(number(k), record)
		if number(k) == 0 {
			totals[AllLinks] = Clicks{}
		}
		for _, c := range &totals {
			sum = sum.Plus(c)
		}
		return err
	})
	return sum, err
}

// Imported returns the clicks that other shorteners counted, for all links.
func (s *Store) Imported(ctx context.Context) (Clicks, error) { return s.engine.Imported(ctx) }
