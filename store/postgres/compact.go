package postgres

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"shorten/store"
)

const (
	compactInterval = time.Minute
	compactStepRows = 200 // about how many rows of clicks one transaction takes
	batchLife    = 30 * 24 * time.Hour
)

// upkeep compacts clicks and removes old rows, on whichever node finds that due.
func (e *Engine) upkeep() {
	const claim = `UPDATE shorten SET folded_at = now() WHERE folded_at NOT BETWEEN now() - $1::interval AND now() + $1 RETURNING true`
	ticker := time.NewTicker(compactInterval / 10)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-e.ctx.Done():
			return
		}
		var due bool
		err := e.read(e.ctx, brief, claim, []any{compactInterval}, []any{&due}, func() error { return nil })
		if err == nil && due {
			err = e.tidy(e.ctx)
		}
		if err != nil && !e.down() {
			e.log.Warn("upkeep of the database failed, and will be tried again", "error", err)
		}
	}
}

func (e *Engine) tidy(ctx context.Context) error {
	const sql = `WITH old AS (DELETE FROM notices WHERE at < now() - $1::interval) DELETE FROM batches WHERE at < now() - $2::interval`
	if err := e.Compact(ctx); err != nil {
		return err
	}
	return e.use(ctx, long, func(ctx context.Context, pool *pgxpool.Pool) error {
		_, err := pool.Exec(ctx, sql, noticeLife, batchLife)
		return err
	})
}

// Compact merges each block's rows into one, and moves their details to the
// rollups. It replaces rows by their sum, so nodes may do it at the same time.
func (e *Engine) Compact(ctx context.Context) error {
	for next, done := uint64(0), false; !done; {
		err := e.use(ctx, long, func(ctx context.Context, pool *pgxpool.Pool) error {
			return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
				last, err := compactStep(ctx, tx, next)
				next, done = uint64(last+1), last < 0
				return err
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// compactStep compacts some blocks from first on, and returns the last, or -1.
func compactStep(ctx context.Context, tx pgx.Tx, first uint64) (last int64, err error) {
	const takeClicks = `
		DELETE FROM clicks WHERE block = ANY(ARRAY(SELECT block FROM clicks WHERE details IS NOT NULL AND block >= $1 ORDER BY block LIMIT $2))
		RETURNING block, counts, details`
	const takeRollups = `
		DELETE FROM tallies WHERE ctid = ANY(ARRAY(
			SELECT unnest(ARRAY(SELECT ctid FROM tallies WHERE band = b AND day = d)) FROM unnest($1::int8[], $2::int4[]) wanted (b, d)))
		RETURNING band, day, records`
	sums, parts := totals{}, bands{}
	var block int64
	var counts, details []byte
	last = -1
	err = each(ctx, tx, takeClicks, []any{first, compactStepRows}, []any{&block, &counts, &details}, func() error {
		last = max(last, block)
		if err := eachCount(uint64(block), counts, sums.add); err != nil {
			return err
		}
		return eachDetail(uint64(block), details, parts.add)
	})
	if err != nil || last < 0 {
		return last, err
	}
	var key bandDay
	var records pgtype.FlatArray[[]byte]
	err = each(ctx, tx, takeRollups, parts.keys(), []any{&key.band, &key.day, &records}, func() error {
		for offset, record := range records[:min(len(records), bandLinks)] {
			if record != nil {
				parts[key][offset] = append(parts[key][offset], record)
			}
		}
		return nil
	})
	if err != nil {
		return last, err
	}
	var batch pgx.Batch
	sums.queue(&batch)
	if err := parts.queue(&batch); err != nil {
		return last, decided(err)
	}
	return last, tx.SendBatch(ctx, &batch).Close()
}

type bandDay struct {
	band uint64
	day  store.Day
}

// bands are the parts of links' rollups, as records, by the row they go to.
type bands map[bandDay]*[bandLinks][][]byte

func (b bands) add(link uint64, day store.Day, record []byte) error {
	band, offset := place(link, bandLinks)
	key := bandDay{band, day}
	if b[key] == nil {
		b[key] = new([bandLinks][][]byte)
	}
	b[key][offset] = append(b[key][offset], record)
	return nil
}

func (b bands) keys() []any {
	keys := slices.Collect(maps.Keys(b))
	return []any{column(keys, func(k bandDay) uint64 { return k.band }), column(keys, func(k bandDay) int32 { return int32(k.day) })}
}

// queue merges the parts, and adds them to the stored rollups.
func (b bands) queue(batch *pgx.Batch) error {
	var rollup store.Rollup
	for key, links := range b {
		records := make([][]byte, bandLinks)
		for offset, parts := range links {
			if len(parts) < 2 {
				records[offset] = slices.Concat(parts...)
				continue
			}
			rollup = rollup[:0]
			for _, part := range slices.Backward(parts) { // The stored one is last, and longest.
				if err := rollup.MergeRecord(part); err != nil {
					return err
				}
			}
			records[offset] = rollup.AppendRecord(make([]byte, 0, 12*len(rollup)))
		}
		batch.Queue(`INSERT INTO tallies (band, day, records) VALUES ($1, $2, $3)`, key.band, int32(key.day), records)
	}
	return nil
}
