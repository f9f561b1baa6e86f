package bolt

import (
	"context"
	"math"
	"sync"
	"time"

	"go.etcd.io/bbolt"

	"shorten/store"
)

// A clickLog is the clicks that are in no rollup or total yet.
type clickLog []loggedBatch

// readClickLog returns the batches up to number last.
func readClickLog(tx *bbolt.Tx, last uint64) (log clickLog) {
	through, next := meta(tx, metaCompactThrough), meta(tx, metaCompactNext)
	c := bucket(tx, bucketClickLog).Cursor()
	for k, data := c.First(); k != nil && number(k) <= last; k, data = c.Next() {
		batch := readBatch(data)
		if number(k) <= through {
			batch.skipTo(next)
		}
		log = append(log, batch)
	}
	return log
}

// each visits the rows of the links from first up to end.
func (log clickLog) each(first, end uint64, visit func(loggedRow)) {
	for _, batch := range log {
		batch.skipTo(first)
		batch.takeUntil(end, visit)
	}
}

// eachOf visits the rows of some links.
func (log clickLog) eachOf(links store.LinkSet, visit func(loggedRow)) {
	if links == nil {
		log.each(0, math.MaxUint64, visit)
		return
	}
	for _, batch := range log {
		for len(batch.rows) > 0 {
			link, found := links.Next(batch.firstLink())
			if !found {
				break
			}
			batch.skipTo(link)
			batch.takeUntil(link+1, visit)
		}
	}
}

// AddClicks implements Engine.
func (f *File) AddClicks(_ context.Context, batch *store.ClickBatch) error {
	data, routed := batchRecord(batch), batch.LinksWithDestinations()
	err := f.write(func(t *txn) error {
		stored := data
		if purged := f.purgedAmong(t, routed); len(purged) > 0 {
			stored = batchRecord(batch.WithoutDestinations(purged))
		}
		log := appending(t.tx, bucketClickLog)
		t.put(log, key(t.next(log)), stored)
		return nil
	})
	if err == nil {
		f.clickLog.grow(len(data))
		if f.clickLog.due() {
			signal(f.wake)
		}
	}
	return err
}

// clickLogSize says when to compact. The longer the log, the more clicks share the
// rewriting of a rollup, and the more every reader of clicks has to search.
type clickLogSize struct {
	mu             sync.Mutex
	batches, bytes int
	since          time.Time
}

func (s *clickLogSize) measure(tx *bbolt.Tx) {
	_ = bucket(tx, bucketClickLog).ForEach(func(_, data []byte) error {
		s.grow(len(data))
		return nil
	})
}

func (s *clickLogSize) grow(bytes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.batches == 0 {
		s.since = time.Now()
	}
	s.batches++
	s.bytes += bytes
}

func (s *clickLogSize) reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.batches, s.bytes = 0, 0
}

func (s *clickLogSize) due() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.batches >= 128 || s.bytes >= 128<<20 || s.batches > 0 && time.Since(s.since) >= 10*time.Minute
}
