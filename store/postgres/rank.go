package postgres

import (
	"context"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"shorten/store"
)

// windowBlocks is how many blocks of totals a ranking holds at a time.
const windowBlocks = 64

// A ranking collects the page of a query by clicks, from one window of IDs
// after another. It reads only links whose totals could put them on the page.
type ranking struct {
	*Engine
	store.Query
	page   *store.TopK
	first  uint64 // the ID of totals[0]
	totals [windowBlocks * blockLinks]store.Clicks
}

func (e *Engine) rank(ctx context.Context, q store.Query) ([]store.Link, error) {
	r := &ranking{Engine: e, Query: q, page: store.NewTopK(&q, q.Limit)}
	// In the order that breaks ties, later windows have little to add.
	sql, from := `SELECT id FROM links WHERE id < $1 ORDER BY id DESC LIMIT 1`, uint64(math.MaxInt64)
	if q.Reverse {
		sql, from = `SELECT id FROM links WHERE id >= $1 ORDER BY id LIMIT 1`, 0
	}
	for {
		var id uint64
		if err := e.read(ctx, brief, sql, []any{from}, []any{&id}, func() error { return nil }); err != nil || id == 0 {
			return r.page.Links(), err
		}
		r.first = id - (id-1)%uint64(len(r.totals))
		if err := r.window(ctx); err != nil {
			return nil, err
		}
		if from = r.first; q.Reverse {
			from += uint64(len(r.totals))
		}
	}
}

func (r *ranking) window(ctx context.Context) error {
	firstBlock, _ := place(r.first, blockLinks)
	blocks := make([]uint64, windowBlocks)
	for i := range blocks {
		blocks[i] = firstBlock + uint64(i)
	}
	clear(r.totals[:])
	add := func(link uint64, c store.Clicks) { r.totals[link-r.first] = r.totals[link-r.first].Plus(c) }
	err := r.eachBlock(ctx, blocks, func(block uint64, counts []byte) error { return eachCount(block, counts, add) })
	if err != nil {
		return err
	}
	ids, err := r.candidates(ctx)
	if err != nil {
		return err
	}
	slices.SortFunc(ids, func(a, b uint64) int { return r.Compare(r.position(a), r.position(b)) })
	for want := r.Limit; len(ids) > 0 && r.enters(ids[0]); want *= 2 {
		want = min(want, len(ids))
		done, err := r.offer(ctx, ids[:want])
		if err != nil {
			return err
		}
		ids = ids[done:]
	}
	return nil
}

// offer offers the page the links of the first IDs, and says how many IDs it has dealt with.
func (r *ranking) offer(ctx context.Context, ids []uint64) (done int, err error) {
	f := coarseFilter(&r.Query)
	source := f.bind("links JOIN unnest(?::int8[]) WITH ORDINALITY AS ranked (id, place) USING (id)", ids)
	links, cut, err := r.firstLinks(ctx, source, f, ordering{key: "place", sql: "place"}, len(ids))
	if err != nil {
		return 0, err
	}
	for _, l := range links {
		if r.Matches(&l) {
			l.Total = r.totals[l.ID-r.first]
			r.page.Offer(l.Position(r.Sort), &l)
		}
	}
	r.page.List() // It raises the bar.
	if cut {
		return slices.Index(ids, links[len(links)-1].ID) + 1, nil
	}
	return len(ids), nil
}

// candidates returns the IDs of the window that could enter the page. Where
// that is many, the database first says which are links that may match.
func (r *ranking) candidates(ctx context.Context) (ids []uint64, err error) {
	const many = 4096
	end := r.first + uint64(len(r.totals))
	for id := r.first; id < end && len(ids) < many; id++ {
		if r.enters(id) {
			ids = append(ids, id)
		}
	}
	if len(ids) < many {
		return ids, nil
	}
	f := coarseFilter(&r.Query).and("id >= ? AND id < ?", r.first, end)
	err = r.scan(ctx, func(ctx context.Context, tx pgx.Tx) error {
		return tx.QueryRow(ctx, "SELECT array_agg(id) FROM links WHERE "+f.sql, f.args...).Scan(&ids)
	})
	return slices.DeleteFunc(ids, func(id uint64) bool { return !r.enters(id) }), err
}

func (r *ranking) position(id uint64) store.Position {
	return store.Position{Number: r.Sort.Count(r.totals[id-r.first]), ID: id}
}

func (r *ranking) enters(id uint64) bool { return r.page.Admits(r.position(id)) }
