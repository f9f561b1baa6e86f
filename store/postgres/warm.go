package postgres

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"shorten/store"
)

const (
	warmLinks = 100_000
	warmWait  = 10 * time.Second // After this long the server starts, and warming goes on beside it.
)

// warm loads the most clicked links, as far as half of the cache holds them.
func (e *Engine) warm(ctx context.Context) error {
	ids, err := e.mostClicked(ctx, warmLinks)
	if err != nil {
		return err
	}
	for part := range slices.Chunk(ids, 1000) {
		links, err := e.scanLinks(ctx, coarseFilter(&store.Query{}).and("id = ANY(?)", part), "")
		if err != nil {
			return err
		}
		var codes []string
		for i := range links {
			codes = append(codes, links[i].Codes()...)
		}
		if _, err := e.load(codes); err != nil || e.cache.taken.size() > cacheBytes/2 {
			return err
		}
	}
	return nil
}

// mostClicked leaves out links with no click, and so needs only the totals.
func (e *Engine) mostClicked(ctx context.Context, n int) ([]uint64, error) {
	best, sums := store.NewTopK(&store.Query{}, n), totals{}
	collect := func() {
		for link, c := range sums {
			best.Offer(store.Position{Number: c.People, ID: link}, nil)
		}
		clear(sums)
	}
	var block, current uint64
	var counts pgtype.DriverBytes
	err := e.read(ctx, time.Hour, `SELECT block, counts FROM clicks WHERE block > 0 ORDER BY block`, nil, []any{&block, &counts}, func() error {
		if block != current {
			collect()
			current = block
		}
		return eachCount(block, counts, sums.add)
	})
	collect()
	return column(best.List(), func(l store.Ranked) uint64 { return l.ID }), err
}
