package postgres

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5"

	"shorten/store"
	"shorten/store/bolt"
)

// restoreStep is the most links, records or rows of summaries that are sent at a time.
const restoreStep = 5000

// changesStep is the same for changes. It is small, since a page of them is not
// bounded in bytes, and each holds two links.
const changesStep = 100

// Restore verifies a backup and carries all of it, or nothing, into an empty
// database. It works on a copy in the temporary directory.
func Restore(ctx context.Context, backupPath, address string, log *slog.Logger) (store.Report, error) {
	config, err := configure(address)
	if err != nil {
		return store.Report{}, err
	}
	dir, err := os.MkdirTemp("", "shorten-restore-")
	if err != nil {
		return store.Report{}, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "shorten.db")
	restored, err := bolt.Restore(backupPath, path)
	report := restored.Report
	if err != nil {
		return report, err
	}
	// What befalls the copy, such as a migration, does not concern the user.
	file, err := bolt.Open(path, slog.New(slog.DiscardHandler))
	if err != nil {
		return report, err
	}
	defer file.Close()
	if err := file.Compact(ctx); err != nil {
		return report, err
	}
	return report, setUp(ctx, config, file.Codes(), log, func(tx pgx.Tx) error {
		m := &move{file: file, tx: tx}
		for _, step := range []func(context.Context) error{m.claim, m.records, m.dropIndexes, m.links, m.buildIndexes, m.changes, m.rollups, m.summaries} {
			if err := step(ctx); err != nil {
				return err
			}
			if err := m.send(ctx); err != nil {
				return err
			}
		}
		// Lists need statistics before autovacuum gets to them.
		_, err := tx.Exec(ctx, `ANALYZE links, codes, changes, clicks, rollups, tallies, records`)
		return err
	})
}

// A move copies a file into a transaction.
type move struct {
	file  *bolt.File
	tx    pgx.Tx
	batch pgx.Batch

	indexes []string // the statements that bring the dropped ones back
}

func (m *move) send(ctx context.Context) error {
	defer func() { m.batch = pgx.Batch{} }()
	return m.tx.SendBatch(ctx, &m.batch).Close()
}

// claim makes sure that the database is empty and stays so, and gives it the file's codes.
func (m *move) claim(ctx context.Context) error {
	if _, err := m.tx.Exec(ctx, `SET LOCAL idle_in_transaction_session_timeout = '10min'; LOCK shorten, records IN EXCLUSIVE MODE`); err != nil {
		return err
	}
	var used bool
	err := m.tx.QueryRow(ctx, `SELECT last_number > 0 OR EXISTS (SELECT FROM records) FROM shorten`).Scan(&used)
	if err != nil {
		return err
	}
	if used {
		return store.Refuse(store.ErrConflict, "the database is not empty: it holds links, keys or a server's settings; restore into a new one")
	}
	last, err := m.file.Sequence()
	codes := m.file.Codes()
	m.batch.Queue(`UPDATE shorten SET code_length = $1, code_secret = $2, last_number = $3`, codes.Length, codes.Secret, last)
	m.batch.Queue(resetFloor)
	return err
}

func (m *move) records(ctx context.Context) error {
	for span := (store.RecordRange{Limit: restoreStep}); ; {
		page, err := m.file.Records(ctx, span)
		if err != nil || len(page) == 0 {
			return err
		}
		queueRecords(&m.batch, page)
		if err := m.send(ctx); err != nil {
			return err
		}
		span.After = page[len(page)-1].Key
	}
}

// dropIndexes takes away the indexes of lists, since building one is quicker than filling it.
func (m *move) dropIndexes(ctx context.Context) error {
	const sql = `SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = 'links'::regclass AND NOT indisunique`
	var name, definition string
	return each(ctx, m.tx, sql, nil, []any{&name, &definition}, func() error {
		m.batch.Queue(`DROP INDEX ` + name)
		m.indexes = append(m.indexes, definition)
		return nil
	})
}

func (m *move) buildIndexes(context.Context) error {
	for _, definition := range m.indexes {
		m.batch.Queue(definition)
	}
	return nil
}

func (m *move) links(ctx context.Context) error {
	codec, err := m.file.Codes().Codec()
	if err != nil {
		return err
	}
	q := store.Query{State: store.AnyState, Sort: store.Newest, Limit: restoreStep, Bytes: store.PageBytes}
	taken := map[int64]bool{} // Of links with one fingerprint, the newest answers.
	for {
		page, err := m.file.List(ctx, q)
		if err != nil {
			return err
		}
		if len(page) == 0 {
			all, err := m.file.Total(ctx, store.AllLinks)
			sums := totals{}
			sums.add(store.AllLinks, all)
			sums.queue(&m.batch)
			return err
		}
		rows, sums := make([]linkRow, len(page)), totals{}
		for i := range page {
			l := &page[i]
			rows[i].Link = l
			if l.Reusable && !taken[fingerprint(l)] {
				rows[i].fingerprint = fingerprint(l)
				taken[rows[i].fingerprint] = true
			}
			sums.add(l.ID, l.Total)
		}
		queueLinks(&m.batch, codeKeys{codec}, rows)
		sums.queue(&m.batch)
		if err := m.send(ctx); err != nil {
			return err
		}
		q.After = new(page[len(page)-1].Position(q.Sort))
	}
}

// changes keep their IDs, by which an undo names one.
func (m *move) changes(ctx context.Context) error {
	for before := uint64(0); ; {
		page, err := m.file.Changes(ctx, 0, before, changesStep)
		if err != nil || len(page) == 0 {
			m.batch.Queue(`SELECT setval(pg_get_serial_sequence('changes', 'id'), max(id)) FROM changes`)
			return err
		}
		for _, c := range page {
			m.batch.Queue(`INSERT INTO changes (id, link, record) VALUES ($1, $2, $3)`, c.ID, c.Link, c.AppendRecord(nil))
			before = c.ID
		}
		if err := m.send(ctx); err != nil {
			return err
		}
	}
}
