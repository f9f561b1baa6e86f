package postgres

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"shorten/store"
)

// AddClicks implements store.Engine. It appends a row of counts for each block,
// and rollups, unless this node's serial shows that an earlier attempt got through.
func (e *Engine) AddClicks(ctx context.Context, batch *store.ClickBatch) error {
	routed := batch.LinksWithDestinations()
	if len(routed) == 0 {
		return e.exec(ctx, addClicks, e.clickArguments(batch)...)
	}
	return e.use(ctx, brief, func(ctx context.Context, pool *pgxpool.Pool) error {
		return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
			purged, err := purgedAmong(ctx, tx, routed)
			if err != nil {
				return err
			}
			stored := batch
			if len(purged) > 0 {
				stored = batch.WithoutDestinations(purged)
			}
			_, err = tx.Exec(ctx, addClicks, e.clickArguments(stored)...)
			return err
		})
	})
}

// Empty details mark a row of clicks that the next compaction is to merge.
const addClicks = `
	WITH untried AS (
		INSERT INTO batches (node, serial) VALUES ($7, $8)
		ON CONFLICT (node) DO UPDATE SET serial = $8, at = now() WHERE batches.serial < $8 RETURNING 1
	), counted AS (
		INSERT INTO clicks (block, counts, details) SELECT unnest($9::int8[]), unnest($10::bytea[]), '' FROM untried
	) ` + insertRollups + ` FROM untried`

func (e *Engine) clickArguments(batch *store.ClickBatch) []any {
	var blocks []uint64
	var counts [][]byte
	for rows := batch.Rows; len(rows) > 0; {
		link := rows[0].Link
		var clicks store.Clicks
		for ; len(rows) > 0 && rows[0].Link == link; rows = rows[1:] {
			clicks = clicks.Plus(batch.Kinds[rows[0].Kind].Clicks(int64(rows[0].N)))
		}
		block, offset := place(link, blockLinks)
		if len(blocks) == 0 || blocks[len(blocks)-1] != block {
			blocks, counts = append(blocks, block), append(counts, []byte{})
		}
		last := len(blocks) - 1
		counts[last] = appendCount(counts[last], offset, clicks)
	}
	return append(rollupArrays(rollUp(batch), true), e.node, batch.Serial, blocks, counts)
}

// eachBlock visits the counts of some blocks. A block's may come in parts.
func (e *Engine) eachBlock(ctx context.Context, blocks []uint64, visit func(block uint64, counts []byte) error) error {
	var block uint64
	var counts pgtype.DriverBytes
	return e.read(ctx, brief, `SELECT block, counts FROM clicks WHERE block = ANY($1)`, []any{blocks}, []any{&block, &counts},
		func() error { return visit(block, counts) })
}

// totalsOf leaves out the links that have no clicks.
func (e *Engine) totalsOf(ctx context.Context, links ...uint64) (totals, error) {
	// Scattered links come with hundreds of others each, so ruling one out must cost less than a map does.
	wanted := map[uint64]*[blockLinks]bool{}
	for _, link := range links {
		block, offset := place(link, blockLinks)
		if wanted[block] == nil {
			wanted[block] = new([blockLinks]bool)
		}
		wanted[block][offset] = true
	}
	found := totals{}
	return found, e.eachBlock(ctx, slices.Sorted(maps.Keys(wanted)), func(block uint64, counts []byte) error {
		offsets := wanted[block]
		return eachCount(block, counts, func(link uint64, c store.Clicks) {
			if _, offset := place(link, blockLinks); offsets[offset] {
				found.add(link, c)
			}
		})
	})
}

// Total implements store.Engine.
func (e *Engine) Total(ctx context.Context, link uint64) (store.Clicks, error) {
	found, err := e.totalsOf(ctx, link)
	return found[link], err
}

// Count implements store.Engine.
func (e *Engine) Count(ctx context.Context) (links int, clicks store.Clicks, err error) {
	err = e.scan(ctx, func(ctx context.Context, tx pgx.Tx) error {
		if err := tx.QueryRow(ctx, `SELECT count(*) FROM links`).Scan(&links); err != nil {
			return err
		}
		var block uint64
		var counts pgtype.DriverBytes
		return each(ctx, tx, `SELECT block, counts FROM clicks WHERE block > 0`, nil, []any{&block, &counts}, func() error {
			return eachCount(block, counts, func(_ uint64, c store.Clicks) { clicks = clicks.Plus(c) })
		})
	})
	return links, clicks, err
}

// Imported implements store.Engine. Only the total of AllLinks lacks imported clicks.
func (e *Engine) Imported(ctx context.Context) (imported store.Clicks, err error) {
	var block uint64
	var counts pgtype.DriverBytes
	add := func(link uint64, c store.Clicks) {
		if link == store.AllLinks {
			imported = imported.Minus(c)
		} else {
			imported = imported.Plus(c)
		}
	}
	err = e.scan(ctx, func(ctx context.Context, tx pgx.Tx) error {
		return each(ctx, tx, `SELECT block, counts FROM clicks`, nil, []any{&block, &counts}, func() error { return eachCount(block, counts, add) })
	})
	return imported, err
}
