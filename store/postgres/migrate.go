package postgres

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"shorten/store"
)

// migrations run in the order of their names. One that is released never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

// setUpLock is the advisory lock under which nodes that start together take turns.
const setUpLock = 0x73686f7274656e

// setUp brings the tables up to date and calls then, all in one transaction.
func setUp(ctx context.Context, config *pgxpool.Config, codes store.Codes, log *slog.Logger, then func(pgx.Tx) error) error {
	if _, err := codes.Codec(); err != nil {
		return err
	}
	conn, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
	}
	defer hangUp(conn)
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		if err := migrate(ctx, tx, codes, log); err != nil {
			return fmt.Errorf("cannot use the database %s: %w", config.ConnConfig.Database, err)
		}
		return then(tx)
	})
}

func migrate(ctx context.Context, tx pgx.Tx, codes store.Codes, log *slog.Logger) error {
	steps, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(setUpLock)); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `CREATE TABLE IF NOT EXISTS shorten_migrations (version integer PRIMARY KEY)`); err != nil {
		return err
	}
	var version int
	if err := tx.QueryRow(ctx, `SELECT coalesce(max(version), 0) FROM shorten_migrations`).Scan(&version); err != nil {
		return err
	}
	if version > len(steps) {
		return fmt.Errorf("it has schema %d, from a newer version of shorten; this one knows schema %d", version, len(steps))
	}
	if version > 0 && version < searchableTagsSchema { // This is quicker before that schema adds its indexes.
		if err := makeTagsSearchable(ctx, tx); err != nil {
			return err
		}
	}
	for i := version; i < len(steps); i++ {
		if version > 0 {
			log.Warn("migrating the database", "schema", i+1, "of", len(steps))
		}
		script, err := migrations.ReadFile(steps[i])
		if err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, fmt.Sprintf("%s\nINSERT INTO shorten_migrations VALUES (%d)", script, i+1)); err != nil {
			return err
		}
	}
	if version > 0 && version < len(steps) {
		// Lists need statistics of new columns before autovacuum gets to them.
		if _, err := tx.Exec(ctx, `ANALYZE links`); err != nil {
			return err
		}
	}
	if version == 1 {
		return convertDocuments(ctx, tx)
	}
	if version == 0 {
		_, err = tx.Exec(ctx, `INSERT INTO shorten (code_length, code_secret) VALUES ($1, $2)`, codes.Length, codes.Secret)
		if err != nil {
			return err
		}
		_, err = tx.Exec(ctx, resetFloor)
	}
	return err
}

// convertDocuments moves the documents of schema 1 into records.
//
// A node of schema 1 that still runs would never hear of a key that is revoked
// from now on. So the documents are emptied and announced as changed, which makes
// such a node forget every key and session, and a constraint keeps it from adding any.
func convertDocuments(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, `LOCK documents IN ACCESS EXCLUSIVE MODE`); err != nil {
		return err
	}
	documents := map[string][]byte{}
	var name string
	var data []byte
	err := each(ctx, tx, `SELECT name, record FROM documents`, nil, []any{&name, &data}, func() error {
		documents[name] = data
		return nil
	})
	if err != nil {
		return err
	}
	records, err := store.ConvertDocuments(documents)
	if err != nil {
		return err
	}
	var batch pgx.Batch
	queueRecords(&batch, records)
	batch.Queue(`UPDATE documents SET version = version + 1, record = NULL`)
	batch.Queue(`ALTER TABLE documents ADD CONSTRAINT this_node_must_be_upgraded CHECK (record IS NULL)`)
	announce(&batch, allRecords)
	return tx.SendBatch(ctx, &batch).Close()
}
