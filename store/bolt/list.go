package bolt

import (
	"context"
	"math"
	"slices"

	"shorten/store"
)

// scanStep is how many links one transaction of a scan covers. A long
// transaction would keep writers from reusing pages.
const scanStep = 16 * blockLinks

// A scan collects a page of links, going through them by ID.
type scan struct {
	store.Query
	sieve     sieve
	grams     queryGrams
	ascending bool
	next      uint64 // the ID to go on from
	done      bool
	page      []store.Link // in the order by ID
	size      int          // of page
	leaders   *store.TopK  // in any other
	link      store.Link
	totals    totalsBlock
	entries   []entry
	touched   byte // keeps the reads in gather from being optimised away
}

// List implements Engine.
func (f *File) List(ctx context.Context, q store.Query) ([]store.Link, error) {
	s := &scan{Query: q, sieve: newSieve(&q), grams: newQueryGrams(q), leaders: store.NewTopK(&q, q.Limit), ascending: q.Reverse, done: q.Limit <= 0}
	if !s.ascending {
		s.next = math.MaxUint64
	}
	if s.byID() && q.After != nil {
		s.pass(q.After.ID)
	}
	for pace := f.newPacer(); !s.done; pace.rest() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := f.read(s.step); err != nil {
			return nil, err
		}
	}
	if !s.byID() {
		s.page = s.leaders.Links()
	}
	if s.Sort == store.ByClicks {
		return s.page, nil
	}
	return s.page, f.read(func(v *view) (err error) {
		totals := newTotalsReader(v.tx)
		for i := 0; i < len(s.page) && err == nil; i++ {
			s.page[i].Total, err = totals.of(s.page[i].ID)
		}
		return err
	})
}

// byID reports whether the order is the file's own, so that a full page ends the scan.
func (s *scan) byID() bool { return s.Sort == store.Newest || s.Sort == "" }

// pass makes the scan go on beyond id.
func (s *scan) pass(id uint64) {
	if s.ascending {
		s.next, s.done = id+1, s.done || id == math.MaxUint64
	} else {
		s.next, s.done = id-1, s.done || id == 0
	}
}

func (s *scan) seek(v *view) (k, data []byte) {
	switch {
	case s.ascending:
		return v.links.Seek(key(s.next))
	case s.next == math.MaxUint64:
		return v.links.Last()
	}
	return seekBefore(v.links, key(s.next+1))
}

func (s *scan) step(v *view) error {
	var totals *totalsReader
	if s.Sort == store.ByClicks {
		totals = newTotalsReader(v.tx)
	}
	grams := bucket(v.tx, bucketGrams)
	for range scanStep / blockLinks {
		k, data := s.seek(v)
		if s.done = s.done || k == nil; s.done {
			return nil
		}
		first := number(k)
		if s.behind(first) {
			return misplaced(first)
		}
		if !mayHold(grams, first/blockLinks, s.grams) {
			s.pass(s.endOfBlock(first))
			continue
		}
		if totals != nil {
			if err := totals.whole(first/blockLinks, &s.totals); err != nil {
				return err
			}
			if !s.blockMayRank(first / blockLinks) {
				s.pass(s.endOfBlock(first))
				continue
			}
		}
		if err := s.sift(s.gather(v, k, data)); err != nil {
			return err
		}
	}
	return nil
}

// behind finds the damaged key that would send the scan round in circles.
func (s *scan) behind(id uint64) bool { return id != s.next && id < s.next == s.ascending }

func misplaced(id uint64) error { return store.Damagedf("link number %d is out of its place", id) }

func (s *scan) endOfBlock(id uint64) uint64 {
	if s.ascending {
		return id - id%blockLinks + blockLinks - 1
	}
	return id - id%blockLinks
}

type entry struct{ key, record []byte }

// gather returns the next records. It reads a byte here and there in one tight
// loop, so that the processor fetches them all at once and not one by one.
func (s *scan) gather(v *view, k, data []byte) []entry {
	s.entries = s.entries[:0]
	for k != nil && len(s.entries) < blockLinks {
		if s.entries = append(s.entries, entry{k, data}); s.ascending {
			k, data = v.links.Next()
		} else {
			k, data = v.links.Prev()
		}
	}
	var touched byte
	for _, e := range s.entries {
		if n := len(e.record); n > 0 {
			touched += e.record[0] + e.record[n/2]
		}
	}
	s.touched = touched
	return s.entries
}

func (s *scan) sift(entries []entry) error {
	if s.Sort == store.ByClicks { // The totals at hand are those of one block.
		block := number(entries[0].key) / blockLinks
		entries = slices.DeleteFunc(entries, func(e entry) bool { return number(e.key)/blockLinks != block })
	}
	for _, e := range entries {
		if s.sieve.passes(e.record) && s.mayEnter(number(e.key), e.record) {
			if err := s.consider(number(e.key), e.record); err != nil || s.done {
				return err
			}
		}
	}
	last := number(entries[len(entries)-1].key)
	if s.behind(last) {
		return misplaced(last)
	}
	s.pass(last)
	return nil
}
