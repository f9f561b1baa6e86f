package bolt

import (
	"context"
	"math"

	"shorten/store"
)

// stepBlocks is how many blocks one transaction of a scan covers, which takes about a
// millisecond. A long one would keep visitors waiting, and writers from reusing pages.
const stepBlocks = 4

// A scan collects a page of links. It goes through the blocks by ID. For any other order it
// puts off the blocks whose best link it can tell, and then reads those best first.
type scan struct {
	store.Query
	prefilter prefilter
	bloom     bloomQuery
	ascending bool
	next      uint64 // the ID to go on from
	done      bool
	link      store.Link
	prefetch  prefetcher

	page []store.Link // in the order by ID
	size int          // of page

	top     *store.TopK    // in any other order
	waiting []store.Ranked // the best position of each block that is put off
	totals  totalsBlock
}

// List implements Engine.
func (f *File) List(ctx context.Context, q store.Query) ([]store.Link, error) {
	s := &scan{Query: q, prefilter: newPrefilter(&q), bloom: newBloomQuery(q), top: store.NewTopK(&q, q.Limit), ascending: q.Reverse, done: q.Limit <= 0}
	if !s.ascending {
		s.next = math.MaxUint64
	}
	if s.byID() && q.After != nil {
		s.pass(q.After.ID)
	}
	if err := f.readInSteps(ctx, &s.done, s.step); err != nil {
		return nil, err
	}
	if !s.byID() {
		s.sortWaiting()
		if err := f.readInSteps(ctx, &s.done, s.stepWaiting); err != nil {
			return nil, err
		}
		s.page = s.top.Links()
	}
	if s.Sort.ByTotal() {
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

// readInSteps calls step, each time in a new transaction, until it sets done.
func (f *File) readInSteps(ctx context.Context, done *bool, step func(*view) error) error {
	for pace := f.newPacer(); !*done; pace.rest() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := f.read(step); err != nil {
			return err
		}
	}
	return nil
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

// seek returns the next link, or nil if there is none. It leaps over the links that the
// query's IDs or its owner's list leave out.
func (s *scan) seek(v *view) (k, data []byte) {
	id, found := s.Within.Nearest(s.next, s.ascending)
	if found && s.Owner != nil && s.Owner.IsUser() {
		id, found = v.nearestOwned(*s.Owner, id, s.ascending)
	}
	switch {
	case !found:
		return nil, nil
	case s.ascending:
		return v.links.Seek(v.keyOf(id))
	case id == math.MaxUint64:
		return v.links.Last()
	}
	return seekBefore(v.links, v.keyOf(id+1))
}

// step goes through the next blocks within one transaction.
func (s *scan) step(v *view) error {
	totals := s.totalsReader(v)
	return s.eachBlock(v, func(block uint64, k, data []byte) error {
		if waits, err := s.putOff(v, totals, block); err != nil || waits {
			return err
		}
		return s.readBlock(v, block, k, data)
	})
}

// eachBlock moves the scan on by one step. It calls visit with each block that may hold a
// match, and the link at which the cursor stands in it.
func (s *scan) eachBlock(v *view, visit func(block uint64, k, data []byte) error) error {
	filters := bucket(v.tx, bucketBloom)
	for range stepBlocks {
		k, data := s.seek(v)
		s.done = s.done || k == nil
		if s.done {
			return nil
		}
		if s.behind(number(k)) {
			return misplaced(number(k))
		}
		block := number(k) / blockLinks
		if mayHold(filters, block, s.bloom) {
			if err := visit(block, k, data); err != nil {
				return err
			}
		}
		_, last := s.endsOf(block)
		s.pass(last)
	}
	return nil
}

// behind reports whether the scan has passed id already. Only a damaged key can be
// there, and following it would never end.
func (s *scan) behind(id uint64) bool { return id != s.next && id < s.next == s.ascending }

func misplaced(id uint64) error { return store.Damagedf("link number %d is out of its place", id) }

// endsOf returns the IDs at which the scan enters and leaves a block.
func (s *scan) endsOf(block uint64) (first, last uint64) {
	low, high := block*blockLinks, block*blockLinks+blockLinks-1
	if s.ascending {
		return low, high
	}
	return high, low
}

// readBlock offers the scan the links of one block, from the one at the cursor on.
func (s *scan) readBlock(v *view, block uint64, k, data []byte) error {
	for k != nil && number(k)/blockLinks == block {
		id := number(k)
		if s.behind(id) {
			return misplaced(id)
		}
		if s.Within == nil { // Scattered links do not need their neighbours.
			s.prefetch.enter(v.pages, k)
		}
		listed := s.Within.Has(id) && !s.prefilter.hasOtherOwner(data)
		if listed && s.mayEnter(id, data) && s.prefilter.passes(data) {
			if err := s.consider(id, data); err != nil || s.done {
				return err
			}
		}
		s.pass(id)
		switch {
		case !listed:
			k, data = s.seek(v)
		case s.ascending:
			k, data = v.links.Next()
		default:
			k, data = v.links.Prev()
		}
	}
	return nil
}

func (s *scan) consider(id uint64, data []byte) error {
	if err := s.link.ReadRecord(id, data); err != nil || !s.Matches(&s.link) {
		return err
	}
	if s.byID() {
		s.page = append(s.page, s.link)
		s.size += s.link.Size()
		s.done = s.Full(len(s.page), s.size)
	} else {
		s.link.Total = s.totals[id%blockLinks]
		s.top.Offer(s.link.Position(s.Sort), &s.link)
	}
	return nil
}
