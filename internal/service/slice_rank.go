package service

import (
	"context"
	"math"
	"slices"
	"strings"

	"shorten/store"
)

// A ranking gives the selected links their positions.
type ranking struct {
	store   *store.Store
	order   store.Query
	pasted  *store.Link // as in a listing
	request SliceQuery
}

// scan calls visit with each selected link and its position. It reads the links newest
// first, which is the only order that the store can give in a single pass.
func (r *ranking) scan(ctx context.Context, visit func(store.Position, *store.Link)) error {
	keeps := func(l *store.Link) bool { return r.request.Keep == nil || r.request.Keep(l) }
	if r.pasted != nil && keeps(r.pasted) {
		first := store.Position{Number: math.MaxInt64, ID: r.pasted.ID}
		if r.order.Reverse {
			first.Number = math.MinInt64
		}
		visit(first, r.pasted)
	}
	q := r.order
	q.Sort = store.Newest
	for l, err := range r.store.All(ctx, q) {
		if err != nil {
			return err
		}
		if keeps(l) {
			visit(r.position(l), l)
		}
	}
	return nil
}

func (r *ranking) position(l *store.Link) store.Position {
	if r.request.Rank != nil {
		return store.Position{Number: r.request.Rank(l), ID: l.ID}
	}
	p := l.Position(r.order.Sort)
	p.Text = strings.Clone(p.Text) // It would keep the link's whole record in memory.
	return p
}

// pivot finds a position that lies at most reach links before the requested page, so that
// a second scan need not hold the links up to it. A nil pivot is the start of the list. It
// sorts the links in runs and samples the last link of every stride, so a sample's rank is
// known to within one stride for each run.
func (r *ranking) pivot(ctx context.Context) (pivot *store.Position, reach int, err error) {
	const runLength, stride = 8192, 64
	var run, samples []store.Position
	runs := 0
	sample := func() {
		slices.SortFunc(run, r.order.Compare)
		for i := stride - 1; i < len(run); i += stride {
			samples = append(samples, run[i])
		}
		run = run[:0]
		runs++
	}
	err = r.scan(ctx, func(p store.Position, _ *store.Link) {
		run = append(run, p)
		if len(run) == runLength {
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
