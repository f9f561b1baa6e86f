package bolt

import (
	"context"
	"math"

	"shorten/store"
)

// scanStep is how many links one transaction of a scan covers. A long
// transaction would keep writers from reusing pages.
const scanStep = 16 * blockLinks

// A scan collects a page of links, going through them by ID.
type scan struct {
	store.Query
	prefilter prefilter
	bloom     bloomQuery
	ascending bool
	next      uint64 // the ID to go on from
	done      bool
	page      []store.Link // in the order by ID
	size      int          // of page
	top       *store.TopK  // in any other
	link      store.Link
	totals    totalsBlock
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
	for pace := f.newPacer(); !s.done; pace.rest() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := f.read(s.step); err != nil {
			return nil, err
		}
	}
	if !s.byID() {
		s.page = s.top.Links()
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

// step goes through the next blocks within one transaction.
func (s *scan) step(v *view) error {
	if s.followsOwner() {
		return s.stepOwned(v)
	}
	var totals *totalsReader
	if s.Sort == store.ByClicks {
		totals = newTotalsReader(v.tx)
	}
	filters := bucket(v.tx, bucketBloom)
	for range scanStep / blockLinks {
		k, data := s.seek(v)
		s.done = s.done || k == nil
		if s.done {
			return nil
		}
		first := number(k)
		if s.behind(first) {
			return misplaced(first)
		}
		if !s.selectsFromBlock(first) || !mayHold(filters, first/blockLinks, s.bloom) {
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
		if err := s.readBlock(v, k, data); err != nil {
			return err
		}
	}
	return nil
}

// selectsFromBlock is false if the query's IDs leave out all of a link's block.
func (s *scan) selectsFromBlock(id uint64) bool {
	first := id - id%blockLinks
	return s.Within.MayHaveAny(first, first+blockLinks-1)
}

// behind reports whether the scan has passed id already. Only a damaged key can be
// there, and following it would never end.
func (s *scan) behind(id uint64) bool { return id != s.next && id < s.next == s.ascending }

func misplaced(id uint64) error { return store.Damagedf("link number %d is out of its place", id) }

func (s *scan) endOfBlock(id uint64) uint64 {
	if s.ascending {
		return id - id%blockLinks + blockLinks - 1
	}
	return id - id%blockLinks
}

// readBlock offers the scan the links of one block, from the one at the cursor on.
func (s *scan) readBlock(v *view, k, data []byte) error {
	block := number(k) / blockLinks
	for k != nil && number(k)/blockLinks == block {
		id := number(k)
		if s.behind(id) {
			return misplaced(id)
		}
		if s.Within.Has(id) && s.prefilter.passes(data) && s.mayEnter(id, data) {
			if err := s.consider(id, data); err != nil || s.done {
				return err
			}
		}
		s.pass(id)
		if s.ascending {
			k, data = v.links.Next()
		} else {
			k, data = v.links.Prev()
		}
	}
	return nil
}
