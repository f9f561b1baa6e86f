package bolt

import (
	"context"
	"math"

	"go.etcd.io/bbolt"

	"shorten/store"
	"shorten/store/internal/record"
)

// The totals of blockLinks neighbouring links share a value, so that a compaction
// writes few and a ranking reads few.
const blockLinks = 512

type totalsBlock [blockLinks]store.Clicks

func (b *totalsBlock) read(block uint64, data []byte) error {
	*b = totalsBlock{}
	if data == nil {
		return nil
	}
	body, ok := record.VerifyChecksum(data, block)
	r := record.Reader{Rest: string(body)}
	for i := 0; i < blockLinks && r.Rest != ""; i++ {
		b[i] = store.Clicks{People: r.Number(), Bots: r.Number()}
	}
	if !ok || !r.Done() {
		return store.Damagedf("the click totals of block %d fail their checksum", block)
	}
	return nil
}

func (b *totalsBlock) record(block uint64) []byte {
	data, used := make([]byte, 0, 3*blockLinks), 0
	for _, c := range b {
		data = record.AppendNumbers(data, c.People, c.Bots)
		if c != (store.Clicks{}) {
			used = len(data)
		}
	}
	return record.AppendChecksum(data[:used], 0, block)
}

// A totalsEditor adds to totals, best in the order of their links.
type totalsEditor struct {
	txn    *txn
	block  uint64
	totals *totalsBlock
}

func (e *totalsEditor) add(link uint64, c store.Clicks) {
	if c == (store.Clicks{}) {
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
	stored *bbolt.Bucket
	log    clickLog
	block  uint64
	totals totalsBlock
}

func newTotalsReader(tx *bbolt.Tx) *totalsReader {
	return &totalsReader{stored: bucket(tx, bucketTotals), log: readClickLog(tx, math.MaxUint64), block: math.MaxUint64}
}

// of returns the total of one link, best in the order of links.
func (r *totalsReader) of(link uint64) (store.Clicks, error) {
	if block := link / blockLinks; block != r.block {
		if err := r.whole(block, &r.totals); err != nil {
			return store.Clicks{}, err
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
func (f *File) Total(_ context.Context, link uint64) (total store.Clicks, err error) {
	err = f.read(func(v *view) (err error) {
		total, err = newTotalsReader(v.tx).of(link)
		return err
	})
	return total, err
}

// Count implements Engine.
func (f *File) Count(context.Context) (links int, clicks store.Clicks, err error) {
	err = f.read(func(v *view) error {
		links = int(meta(v.tx, metaLinks))
		clicks, err = sumTotals(v.tx)
		return err
	})
	return links, clicks, err
}

// Imported implements Engine. Only the total of AllLinks lacks imported clicks.
func (f *File) Imported(context.Context) (imported store.Clicks, err error) {
	err = f.read(func(v *view) error {
		all, err := sumTotals(v.tx)
		if err != nil {
			return err
		}
		counted, err := newTotalsReader(v.tx).of(store.AllLinks)
		imported = all.Minus(counted)
		return err
	})
	return imported, err
}

// sumTotals adds up the totals of all real links.
func sumTotals(tx *bbolt.Tx) (sum store.Clicks, err error) {
	readClickLog(tx, math.MaxUint64).each(store.AllLinks+1, math.MaxUint64, func(row loggedRow) { sum = sum.Plus(row.clicks()) })
	var totals totalsBlock
	err = bucket(tx, bucketTotals).ForEach(func(k, data []byte) error {
		err := totals.read(number(k), data)
		if number(k) == 0 {
			totals[store.AllLinks] = store.Clicks{}
		}
		for _, c := range &totals {
			sum = sum.Plus(c)
		}
		return err
	})
	return sum, err
}
