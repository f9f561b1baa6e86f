package postgres

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"shorten/store"
)

const (
	warmLinks      = 100_000
	warmBytes      = cacheBytes / 2
	warmChunkLinks = 1000             // the most that one query asks for
	warmWait       = 10 * time.Second // After this long the server starts, and warming goes on beside it.
)

// warm loads the most clicked links, until they take warmBytes of the cache.
func (e *Engine) warm(ctx context.Context) error {
	ids, err := e.mostClicked(ctx, warmLinks)
	if err != nil {
		return err
	}
	return e.warmWith(ctx, ids, warmBytes)
}

// warmWith loads links, roughly in the order of ids, until the cache holds more than
// maxBytes. No query reads much more than store.PageBytes, however large the links are.
func (e *Engine) warmWith(ctx context.Context, ids []uint64, maxBytes int) error {
	for chunk := range slices.Chunk(ids, warmChunkLinks) {
		for after, more := uint64(0), true; more; {
			unread := coarseFilter(&store.Query{}).and("id = ANY(?)", chunk).and("id > ?", after)
			links, cut, err := e.firstLinks(ctx, "links", unread, ordering{key: "added", sql: "id"}, warmChunkLinks+1)
			if err != nil {
				return err
			}
			for codes := range codeBatches(links) {
				if _, err := e.load(codes); err != nil {
					return err
				}
				if e.cache.taken.size() > maxBytes {
					return nil
				}
			}
			more = cut
			if more {
				after = links[len(links)-1].ID
			}
		}
	}
	return nil
}

// codeBatches yields the codes of links in batches that load about store.PageBytes.
// A link counts once for each code, since the cache keeps a copy under each.
func codeBatches(links []store.Link) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		var codes []string
		bytes := 0
		for i := range links {
			size := links[i].Size()
			for _, code := range links[i].Codes() {
				if bytes >= store.PageBytes {
					if !yield(codes) {
						return
					}
					codes, bytes = nil, 0
				}
				codes = append(codes, code)
				bytes += size
			}
		}
		if len(codes) > 0 {
			yield(codes)
		}
	}
}

// mostClicked returns the IDs of the n most clicked links, best first. It leaves out
// links with no click, and so needs only the totals.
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
