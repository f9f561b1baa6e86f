package postgres

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"shorten/store"
)

// AddClicks implements store.Engine. It appends one row for each block, unless
// this node's serial shows that an earlier attempt got through.
func (e *Engine) AddClicks(ctx context.Context, batch *store.ClickBatch) error {
	const sql = `
		WITH fresh AS (
			INSERT INTO batches (node, serial) VALUES ($1, $2)
			ON CONFLICT (node) DO UPDATE SET serial = $2, at = now() WHERE batches.serial < $2 RETURNING 1)
		INSERT INTO clicks (block, counts, details) SELECT unnest($3::int8[]), unnest($4::bytea[]), unnest($5::bytea[]) FROM fresh`
	var blocks []uint64
	var counts, details [][]byte
	var rollup store.Rollup
	var record []byte
	for rows := batch.Rows; len(rows) > 0; {
		link, day := rows[0].Link, batch.Kinds[rows[0].Kind].Quarter.Day()
		var clicks store.Clicks
		for rollup = rollup[:0]; len(rows) > 0 && rows[0].Link == link && batch.Kinds[rows[0].Kind].Quarter.Day() == day; rows = rows[1:] {
			kind, n := batch.Kinds[rows[0].Kind], int64(rows[0].N)
			rollup.Count(kind, n)
			clicks = clicks.Plus(kind.Clicks(n))
		}
		block, offset := place(link, blockLinks)
		if len(blocks) == 0 || blocks[len(blocks)-1] != block {
			blocks, counts, details = append(blocks, block), append(counts, nil), append(details, nil)
		}
		last := len(blocks) - 1
		record = rollup.AppendRecord(record[:0])
		counts[last], details[last] = appendCount(counts[last], offset, clicks), appendDetail(details[last], offset, day, record)
	}
	return e.exec(ctx, sql, e.node, batch.Serial, blocks, counts, details)
}

// eachTotal visits the counts of some blocks. A link's may come in parts.
func (e *Engine) eachTotal(ctx context.Context, blocks []uint64, visit func(link uint64, c store.Clicks)) error {
	var block uint64
	var counts pgtype.DriverBytes
	return e.read(ctx, brief, `SELECT block, counts FROM clicks WHERE block = ANY($1)`, []any{blocks}, []any{&block, &counts},
		func() error { return eachCount(block, counts, visit) })
}

func (e *Engine) totalsOf(ctx context.Context, links ...uint64) (totals, error) {
	found := make(totals, len(links))
	blocks := column(links, func(link uint64) uint64 {
		found[link] = store.Clicks{}
		block, _ := place(link, blockLinks)
		return block
	})
	slices.Sort(blocks)
	return found, e.eachTotal(ctx, slices.Compact(blocks), func(link uint64, c store.Clicks) {
		if _, wanted := found[link]; wanted {
			found.add(link, c)
		}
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

// Rollups implements store.Engine.
func (e *Engine) Rollups(ctx context.Context, link uint64, first, last store.Day, add func(store.Day, store.Rollup)) error {
	// In one statement, no compaction can move clicks from one part to the other.
	const sql = `
		SELECT day, records[$2], NULL FROM tallies WHERE band = $1 AND day BETWEEN $3 AND $4
		UNION ALL SELECT 0, NULL, details FROM clicks WHERE block = $5 AND details IS NOT NULL`
	band, offset := place(link, bandLinks)
	block, _ := place(link, blockLinks)
	var rollup store.Rollup
	visit := func(of uint64, day store.Day, record []byte) error {
		if of != link || day < first || day > last {
			return nil
		}
		rollup = rollup[:0]
		err := rollup.MergeRecord(record)
		if err == nil {
			add(day, rollup)
		}
		return err
	}
	var day store.Day
	var record, details pgtype.DriverBytes
	return e.read(ctx, long, sql, []any{band, offset + 1, first, last, block}, []any{&day, &record, &details}, func() error {
		if record != nil {
			return visit(link, day, record)
		}
		return eachDetail(block, details, visit)
	})
}
