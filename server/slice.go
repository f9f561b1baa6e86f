package server

import (
	"context"
	"slices"

	"shorten/internal/api"
	"shorten/store"
)

// MaxSlice is how many links a Slice may hold.
const MaxSlice = 10_000

// A SliceQuery selects links by their numbers in an order, as other shorteners' lists do.
type SliceQuery struct {
	Search      string
	Sort        string                  // as in api.LinkQuery
	Rank        func(*store.Link) int64 // if set, orders in place of Sort's field, from high to low
	Keep        func(*store.Link) bool  // if set, a further filter
	Skip, Limit int                     // neither is negative
}

// A Slice is a part of a list, with the totals of the whole.
type Slice struct {
	Links  []api.Link
	Total  int
	Clicks store.Clicks
}

// Slice counts the links that the caller may see and the request selects, and
// returns some. That takes one scan, or two to skip more than MaxSlice links:
// one scan would have to hold all that it skips.
func (s *Server) Slice(ctx context.Context, who Caller, request SliceQuery) (Slice, error) {
	q, err := s.query(who, api.LinkQuery{Search: request.Search, Sort: request.Sort})
	if err != nil {
		return Slice{}, err
	}
	if q.Search == "" && q.Owner == nil && request.Rank == nil && request.Keep == nil && request.Skip <= MaxSlice-request.Limit {
		return s.sliceOfAll(ctx, q, request)
	}
	r := ranking{s.store, q, request}
	var pivot *store.Position
	reach := request.Skip
	if request.Skip > MaxSlice {
		if pivot, reach, err = r.pivot(ctx); err != nil {
			return Slice{}, err
		}
	}
	var slice Slice
	best := store.NewLeaders(&q, reach+min(request.Limit, MaxSlice+1))
	skip := request.Skip
	err = r.scan(ctx, func(p store.Position, l *store.Link) {
		slice.Total, slice.Clicks = slice.Total+1, slice.Clicks.Plus(l.Total)
		if pivot != nil && q.Compare(p, *pivot) <= 0 {
			skip--
		} else {
			best.Offer(p, l)
		}
	})
	if err != nil {
		return Slice{}, err
	}
	rest := best.List()
	rest = rest[min(max(skip, 0), len(rest)):]
	if rest = rest[:min(request.Limit, len(rest))]; len(rest) > MaxSlice {
		return Slice{}, invalid("a page holds at most %d links; ask for these %d in several", MaxSlice, slice.Total)
	}
	for _, entry := range rest {
		slice.Links = append(slice.Links, s.show(entry.Link))
	}
	return slice, nil
}

// sliceOfAll needs to decode only the first links, since the store can count the rest.
func (s *Server) sliceOfAll(ctx context.Context, q store.Query, request SliceQuery) (slice Slice, err error) {
	q.Limit = request.Skip + request.Limit
	links, err := s.store.List(ctx, q)
	if err != nil {
		return slice, err
	}
	for i := request.Skip; i < len(links); i++ {
		slice.Links = append(slice.Links, s.show(&links[i]))
	}
	slice.Total, slice.Clicks, err = s.store.Count(ctx)
	return slice, err
}

// A ranking gives the selected links their positions.
type ranking struct {
	store   *store.Store
	order   store.Query
	request SliceQuery
}

// scan goes in the store's own order, the only one in which it is a single pass.
func (r *ranking) scan(ctx context.Context, visit func(store.Position, *store.Link)) error {
	q := r.order
	q.Sort = store.Newest
	for l, err := range r.store.All(ctx, q) {
		switch {
		case err != nil:
			return err
		case r.request.Keep != nil && !r.request.Keep(l):
		case r.request.Rank != nil:
			visit(store.Position{Number: r.request.Rank(l), ID: l.ID}, l)
		default:
			visit(l.Position(r.order.Sort), l)
		}
	}
	return nil
}

// pivot finds a position at most reach links before the slice; nil is the list's
// start. It sorts the links in runs and keeps the last of every stride, so a
// sample's place is known to within one stride for each run.
func (r *ranking) pivot(ctx context.Context) (pivot *store.Position, reach int, err error) {
	const runLength, stride = 8192, 64
	var run, samples []store.Position
	runs := 0
	sample := func() {
		slices.SortFunc(run, r.order.Compare)
		for i := stride - 1; i < len(run); i += stride {
			samples = append(samples, run[i])
		}
		run, runs = run[:0], runs+1
	}
	err = r.scan(ctx, func(p store.Position, _ *store.Link) {
		if run = append(run, p); len(run) == runLength {
			sample()
		}
	})
	sample()
	slices.SortFunc(samples, r.order.Compare)
	if before := min(r.request.Skip/stride-runs, len(samples)); before > 0 {
		pivot = &samples[before-1]
	}
	return pivot, (runs + 1) * stride, err
}
