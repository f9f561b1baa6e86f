package postgres

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"shorten/store"
)

// recordsLock is the advisory lock that orders the transactions on records, and
// every write of a cached one.
const recordsLock = setUpLock + 1

const lockRecords = `SELECT pg_advisory_xact_lock($1)`

// A recordTable is the store.RecordReader of a pool or a transaction. It ignores
// its callers' contexts, since its own ends with them and with an outage too.
type recordTable struct {
	ctx context.Context
	db  querier
}

func (t recordTable) Record(_ context.Context, key string) (store.Record, error) {
	found := store.Record{Key: key}
	err := each(t.ctx, t.db, `SELECT value FROM records WHERE key = $1`, []any{[]byte(key)}, []any{&found.Value}, func() error { return nil })
	return found, err
}

func (t recordTable) Records(_ context.Context, span store.RecordRange) ([]store.Record, error) {
	// The sum stops the page where RecordRange.Full does, so that no more is sent.
	const sql = `SELECT key, value FROM (
			SELECT key, value, sum(length(value)) OVER (ORDER BY key ROWS UNBOUNDED PRECEDING) - length(value) AS earlier
			FROM records WHERE key >= $1 AND key < $2 ORDER BY key LIMIT $3) page
		WHERE earlier < $4 ORDER BY key`
	first, end := span.Bounds()
	var page []store.Record
	var key, value []byte
	err := each(t.ctx, t.db, sql, []any{[]byte(first), []byte(end), span.Limit, store.PageBytes}, []any{&key, &value}, func() error {
		page = append(page, store.Record{Key: string(key), Value: value})
		return nil
	})
	return page, err
}

// RecordCache implements store.Engine.
func (e *Engine) RecordCache() *store.RecordCache { return &e.mirror.cache }

// readRecords calls read with the newest records under a key or prefix. For cached
// ones that is the cache, brought up to date, so what was seen once survives an outage.
func (e *Engine) readRecords(ctx context.Context, key string, read func(store.RecordReader) error) error {
	return e.use(ctx, brief, func(ctx context.Context, pool *pgxpool.Pool) error {
		if !store.IsCached(key) {
			return read(recordTable{ctx, pool})
		}
		if err := e.mirror.load(ctx, pool); err != nil {
			return err
		}
		return read(e.RecordCache())
	})
}

// Record implements store.Engine.
func (e *Engine) Record(ctx context.Context, key string) (found store.Record, err error) {
	err = e.readRecords(ctx, key, func(from store.RecordReader) (err error) {
		found, err = from.Record(ctx, key)
		return err
	})
	return found, err
}

// Records implements store.Engine.
func (e *Engine) Records(ctx context.Context, span store.RecordRange) (page []store.Record, err error) {
	err = e.readRecords(ctx, span.Prefix, func(from store.RecordReader) (err error) {
		page, err = from.Records(ctx, span)
		return err
	})
	return page, err
}

// UpdateRecords implements store.Engine.
func (e *Engine) UpdateRecords(ctx context.Context, update store.RecordUpdate) error {
	var news recordNews
	err := e.writeInTurn(ctx, e.updating, func(ctx context.Context, tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, lockRecords, int64(recordsLock)); err != nil {
			return err
		}
		writes, change, err := update(txRecords{recordTable{ctx, tx}})
		if err != nil {
			return decided(err)
		}
		var batch pgx.Batch
		queueRecords(&batch, writes)
		queueChange(&batch, change)
		if err := tx.SendBatch(ctx, &batch).Close(); err != nil {
			return err
		}
		// It is read before the commit, so that an outage just after cannot hide a revocation from this node.
		news, err = e.mirror.read(ctx, tx)
		return err
	})
	if err == nil {
		e.mirror.apply(news)
	}
	return err
}

// txRecords puts a recordTable's errors in the store's terms, since they pass
// through the caller's update and come back as its own.
type txRecords struct{ table recordTable }

func (t txRecords) Record(ctx context.Context, key string) (store.Record, error) {
	found, err := t.table.Record(ctx, key)
	return found, classify(err)
}

func (t txRecords) Records(ctx context.Context, span store.RecordRange) ([]store.Record, error) {
	page, err := t.table.Records(ctx, span)
	return page, classify(err)
}

// showRecords brings the cache up to date, if a link's commit wrote cached records.
func (e *Engine) showRecords(writes []store.Record) {
	if slices.ContainsFunc(writes, func(r store.Record) bool { return store.IsCached(r.Key) }) {
		// If this fails, the follower makes up for it.
		_ = e.use(e.ctx, quick, func(ctx context.Context, pool *pgxpool.Pool) error { return e.mirror.load(ctx, pool) })
	}
}

// queueRecords stores writes, of which the last for each key counts.
func queueRecords(batch *pgx.Batch, writes []store.Record) {
	if len(writes) == 0 {
		return
	}
	latest := make(map[string][]byte, len(writes))
	for _, r := range writes {
		latest[r.Key] = r.Value
	}
	var put, values, deleted, cached [][]byte
	// Keys are written in order, so that two nodes do not each wait for the other.
	for _, key := range slices.Sorted(maps.Keys(latest)) {
		if value := latest[key]; value == nil {
			deleted = append(deleted, []byte(key))
		} else {
			put, values = append(put, []byte(key)), append(values, value)
		}
		if store.IsCached(key) {
			cached = append(cached, []byte(key))
		}
	}
	if len(cached) > 0 {
		queueRecordLog(batch, cached)
	}
	if len(deleted) > 0 {
		batch.Queue(`DELETE FROM records WHERE key = ANY($1)`, deleted)
	}
	if len(put) > 0 {
		batch.Queue(`INSERT INTO records (key, value) SELECT unnest($1::bytea[]), unnest($2::bytea[])
			ON CONFLICT (key) DO UPDATE SET value = excluded.value`, put, values)
	}
}
