package service

import (
	"context"
	"errors"
	"strings"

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
	Sort        string                  // as in api.LinkQuery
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

// Slice counts the links that the caller may see and the request selects, and
// returns some. That takes one scan, or two to skip more than MaxSlice links:
// one scan would have to hold all that it skips.
func (s *Service) Slice(ctx context.Context, who Caller, request SliceQuery) (Slice, error) {
	list, err := s.listing(ctx, who, api.LinkQuery{Search: request.Search, Sort: request.Sort})
	if err != nil {
		return Slice{}, err
	}
	q := list.query
	unfiltered := q.Search == "" && q.Owner == nil && request.Keep == nil
	if unfiltered && request.Rank == nil && request.Skip <= MaxSlice-request.Limit {
		if slice, ok, err := s.sliceOfAll(ctx, q, request); ok || err != nil {
			return slice, err
		}
	}
	r := ranking{s.store, q, list.pasted, request}
	// The scan holds only the links after pivot. At most reach of those precede the page.
	var pivot *store.Position
	reach := request.Skip
	if request.Skip > MaxSlice {
		if pivot, reach, err = r.pivot(ctx); err != nil {
			return Slice{}, err
		}
	}
	var slice Slice
	top := store.NewTopK(&q, reach+min(request.Limit, MaxSlice+1))
	skip := request.Skip
	err = r.scan(ctx, func(p store.Position, l *store.Link) {
		slice.Total++
		slice.Clicks = slice.Clicks.Plus(l.Total)
		if pivot != nil && q.Compare(p, *pivot) <= 0 {
			skip--
		} else if top.Admits(p) {
			top.Offer(p, abridged(l))
		}
	})
	if err != nil {
		return Slice{}, err
	}
	rest := top.List()
	rest = rest[min(max(skip, 0), len(rest)):]
	rest = rest[:min(request.Limit, len(rest))]
	if len(rest) > MaxSlice {
		return Slice{}, store.Invalidf("a page holds at most %d links; ask for these %d in several", MaxSlice, slice.Total)
	}
	slice.Links, err = s.showAbridged(ctx, rest)
	return slice, err
}

// abridged returns a small link as it is. Of a large link it keeps only what is needed to
// read it again, since a scan may hold four times MaxSlice links.
func abridged(l *store.Link) *store.Link {
	const largest = 1024
	if l.Size() <= largest {
		return l
	}
	return &store.Link{ID: l.ID, Domain: l.Domain, Code: strings.Clone(l.Code)}
}

// showAbridged converts links to their API form, and reads the abridged ones again to do
// so.
func (s *Service) showAbridged(ctx context.Context, ranked []store.Ranked) (links []api.Link, err error) {
	size := 0
	for _, r := range ranked {
		l := *r.Link
		if l.URL == "" {
			l, err = s.store.Get(ctx, []store.DomainID{l.Domain}, l.Code)
			if errors.Is(err, store.ErrNotFound) || err == nil && l.ID != r.ID {
				continue // It has lost its code since the scan.
			}
			if err != nil {
				return nil, err
			}
		}
		if err := blankRules(&l); err != nil {
			return nil, err
		}
		size += l.Size()
		if size > maxSliceBytes {
			return nil, store.Invalidf("these links are too large for one page; ask for at most %d at a time", len(links))
		}
		links = append(links, s.show(&l))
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
