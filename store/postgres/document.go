package postgres

import (
	"bytes"
	"context"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"shorten/store"
)

// documents is a node's copy of every document.
type documents struct {
	editing turns

	mu     sync.RWMutex
	byName map[string]document
}

type document struct {
	version int64
	record  []byte
}

func (d *documents) get(name string) document {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.byName[name]
}

// put keeps the newer version, in whichever order reads and writes end.
func (d *documents) put(name string, doc document) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if doc.version > d.byName[name].version {
		d.byName[name] = doc
	}
}

func (d *documents) forget() {
	d.mu.Lock()
	defer d.mu.Unlock()
	clear(d.byName)
}

// load reads the documents that are newer than the copy.
func (d *documents) load(ctx context.Context, db querier) error {
	const sql = `SELECT name, version, record FROM documents WHERE (name, version) NOT IN (SELECT unnest($1::text[]), unnest($2::int8[]))`
	var names []string
	var versions []int64
	d.mu.RLock()
	for name, doc := range d.byName {
		names, versions = append(names, name), append(versions, doc.version)
	}
	d.mu.RUnlock()
	var name string
	var doc document
	return each(ctx, db, sql, []any{names, versions}, []any{&name, &doc.version, &doc.record}, func() error {
		d.put(name, doc)
		return nil
	})
}

// Document implements store.Engine.
func (e *Engine) Document(ctx context.Context, name string, fresh bool) ([]byte, error) {
	if fresh {
		if err := e.use(ctx, quick, func(ctx context.Context, pool *pgxpool.Pool) error { return e.documents.load(ctx, pool) }); err != nil {
			return nil, err
		}
	}
	return e.documents.get(name).record, nil
}

// ModifyDocument implements store.Engine.
func (e *Engine) ModifyDocument(ctx context.Context, name string, edit func([]byte) ([]byte, *store.Change, error)) error {
	var doc document
	err := e.writeInTurn(ctx, e.documents.editing, func(ctx context.Context, tx pgx.Tx) error {
		// A new document has no row to lock. Of two who make it, one loses the race.
		var old document
		err := each(ctx, tx, `SELECT version, record FROM documents WHERE name = $1 FOR UPDATE`,
			[]any{name}, []any{&old.version, &old.record}, func() error { return nil })
		if err != nil {
			return err
		}
		e.documents.put(name, old)
		record, change, err := edit(old.record)
		if doc = old; err != nil || change == nil && bytes.Equal(record, old.record) {
			return decided(err)
		}
		doc = document{old.version + 1, record}
		sql := `UPDATE documents SET version = $2, record = $3 WHERE name = $1`
		if old.version == 0 {
			sql = `INSERT INTO documents (name, version, record) VALUES ($1, $2, $3)`
		}
		var batch pgx.Batch
		batch.Queue(sql, name, doc.version, doc.record)
		queueChange(&batch, change)
		announce(&batch, allDocuments)
		return tx.SendBatch(ctx, &batch).Close()
	})
	if err == nil {
		e.documents.put(name, doc)
	}
	return err
}
