package service

import (
	"context"
	"math"

	"shorten/internal/api"
	"shorten/store"
)

// MaxSlice is how many links a Slice may hold.
const MaxSlice = 10_000

// maxSliceBytes bounds the Size of a Slice's links. A numbered page cannot end
// early as one with a cursor does, so a larger one is refused.
const maxSliceBytes = 4 * store.PageBytes

// A SliceQuery selects a page of links by offset and limit, as the APIs of other
// shorteners do.
type SliceQuery struct {
	Search      string
	Tags        []string
	Sort        string                  // as in api.LinkQuery
	WithBots    bool                    // an order by clicks counts those of bots too
	Rank        func(*store.Link) int64 // if set, orders in place of Sort's field, from high to low
	Keep        func(*store.Link) bool  // if set, a further filter
	Skip, Limit int                     // neither is negative
}

// A Slice is a part of a list, with the totals of the whole.
type Slice struct {
	Links  []api.Link // Their rules, which no other shortener lists, are blank.
	Total  int
	Clicks store.Clicks
}

// Slice counts the links that the caller may see and the request selects, and returns some.
func (s *Service) Slice(ctx context.Context, who Caller, request SliceQuery) (Slice, error) {
	list, err := s.listing(ctx, who, api.LinkQuery{Search: request.Search, Tags: request.Tags, Sort: request.Sort, Limit: api.MaxLimit})
	if err != nil {
		return Slice{}, err
	}
	if request.WithBots && list.query.Sort == store.ByClicks {
		list.query.Sort = store.ByVisits
	}
	q := list.query
	unfiltered := q.Search == "" && len(q.Tags) == 0 && q.Owner == nil && request.Keep == nil
	if unfiltered && request.Rank == nil && request.Skip <= MaxSlice-request.Limit {
		if slice, ok, err := s.sliceOfAll(ctx, q, request); ok || err != nil {
			return slice, err
		}
	}
	sorter := s.store.NewSorter(q, request.Skip+min(request.Limit, MaxSlice))
	defer sorter.Close()
	slice, err := list.sortInto(ctx, sorter, request)
	if err != nil {
		return Slice{}, err
	}
	if min(slice.Total-request.Skip, request.Limit) > MaxSlice {
		return Slice{}, store.Invalidf("a page holds at most %d links; ask for these %d in several", MaxSlice, slice.Total)
	}
	slice.Links, err = s.showSorted(ctx, sorter, request.Skip)
	return slice, err
}

// sortInto adds each link that a request selects to a sorter, and returns their totals.
func (list listing) sortInto(ctx context.Context, sorter *store.Sorter, request SliceQuery) (totals Slice, err error) {
	add := func(p store.Position, l *store.Link) error {
		if request.Keep != nil && !request.Keep(l) {
			return nil
		}
		totals.Total++
		totals.Clicks = totals.Clicks.Plus(l.Total)
		return sorter.Add(p, l)
	}
	if list.pasted != nil {
		first := store.Position{Number: math.MaxInt64, ID: list.pasted.ID}
		if list.query.Reverse {
			first.Number = math.MinInt64
		}
		if err := add(first, list.pasted); err != nil {
			return totals, err
		}
	}
	for l, err := range list.service.store.All(ctx, list.query) {
		if err != nil {
			return totals, err
		}
		p := l.Position(list.query.Sort)
		if request.Rank != nil {
			p = store.Position{Number: request.Rank(l), ID: l.ID}
		}
		if err := add(p, l); err != nil {
			return totals, err
		}
	}
	return totals, nil
}

// showSorted returns a sorter's links in their API form, but for the first skip.
func (s *Service) showSorted(ctx context.Context, sorter *store.Sorter, skip int) (links []api.Link, err error) {
	size := 0
	for page, err := range sorter.Pages(ctx, skip) {
		if err != nil {
			return nil, err
		}
		for i := range page {
			if err := blankRules(&page[i]); err != nil {
				return nil, err
			}
			size += page[i].Size()
			if size > maxSliceBytes {
				return nil, store.Invalidf("these links are too large for one page; ask for at most %d at a time", len(links))
			}
			links = append(links, s.show(&page[i]))
		}
	}
	return links, nil
}

// blankRules replaces a link's rules with as many empty ones. It then copies the link,
// because all of a link's strings share one block of memory with the rules.
func blankRules(l *store.Link) error {
	if len(l.Rules) == 0 {
		return nil
	}
	total := l.Total
	l.Rules = make([]store.Rule, len(l.Rules))
	err := l.ReadRecord(l.ID, l.AppendRecord(nil))
	l.Total = total
	return err
}

// sliceOfAll is the fast path for a list with no filter. It decodes only the links up to
// the end of the page, since the store can count the rest. It reports false if those are
// too large to hold at once.
func (s *Service) sliceOfAll(ctx context.Context, q store.Query, request SliceQuery) (slice Slice, ok bool, err error) {
	q.Limit, q.Bytes = request.Skip+request.Limit, maxSliceBytes
	links, err := s.store.List(ctx, q)
	if err != nil || store.SizeOf(links) >= q.Bytes {
		return slice, false, err
	}
	for i := request.Skip; i < len(links); i++ {
		if err := blankRules(&links[i]); err != nil {
			return slice, false, err
		}
		slice.Links = append(slice.Links, s.show(&links[i]))
	}
	slice.Total, slice.Clicks, err = s.store.Count(ctx)
	return slice, true, err
}
