package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	compactStepRows = 200 // about how many rows of clicks one transaction takes
	batchLife       = 30 * 24 * time.Hour
)

// tidy compacts clicks and removes old rows. It is a job for one node.
func (e *Engine) tidy(ctx context.Context) error {
	const sql = `
		WITH old AS (DELETE FROM notices WHERE at < now() - $1::interval), ended AS (DELETE FROM read_leases WHERE expires < now())
		DELETE FROM batches WHERE at < now() - $2::interval`
	if err := e.Compact(ctx); err != nil {
		return err
	}
	return e.use(ctx, long, func(ctx context.Context, pool *pgxpool.Pool) error {
		_, err := pool.Exec(ctx, sql, noticeLife, batchLife)
		return err
	})
}

// Compact merges the rows that batches of clicks have appended. It replaces rows
// by their sum, so nodes may do it at the same time.
func (e *Engine) Compact(ctx context.Context) error {
	lastBlock := int64(-1)
	err := e.inSteps(ctx, func(ctx context.Context, tx pgx.Tx) (done bool, err error) {
		lastBlock, err = compactCounts(ctx, tx, lastBlock)
		return lastBlock < 0, err
	})
	if err != nil {
		return err
	}
	lastPart := &partDay{part: -1}
	return e.inSteps(ctx, func(ctx context.Context, tx pgx.Tx) (done bool, err error) {
		lastPart, err = compactRollups(ctx, tx, *lastPart)
		return lastPart == nil, err
	})
}

// inSteps runs step, each time in a transaction of its own, until it is done or fails.
func (e *Engine) inSteps(ctx context.Context, step func(context.Context, pgx.Tx) (done bool, err error)) (err error) {
	for done := false; !done && err == nil; {
		err = e.use(ctx, long, func(ctx context.Context, pool *pgxpool.Pool) error {
			return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) (err error) {
				done, err = step(ctx, tx)
				return err
			})
		})
	}
	return err
}

// compactCounts merges the rows of some blocks beyond after into one each, and
// returns the last of them, or -1. It moves what schema 1 left in their details
// to the table tallies.
func compactCounts(ctx context.Context, tx pgx.Tx, after int64) (last int64, err error) {
	const take = `
		DELETE FROM clicks WHERE block = ANY(ARRAY(SELECT block FROM clicks WHERE details IS NOT NULL AND block > $1 ORDER BY block LIMIT $2))
		RETURNING block, counts, details`
	sums, summaries := totals{}, summaryRows{}
	var block int64
	var counts, details []byte
	last = -1
	err = each(ctx, tx, take, []any{after, compactStepRows}, []any{&block, &counts, &details}, func() error {
		last = max(last, block)
		if err := eachCount(uint64(block), counts, sums.add); err != nil {
			return err
		}
		return eachDetail(uint64(block), details, summaries.add)
	})
	if err != nil || last < 0 {
		return last, err
	}
	var batch pgx.Batch
	sums.queue(&batch)
	summaries.queue(&batch)
	return last, tx.SendBatch(ctx, &batch).Close()
}
