package postgres

import (
	"context"
	"io/fs"

	"github.com/jackc/pgx/v5"
)

// IsCurrent reports whether a database answers and has this version's schema, so that
// Open would neither create nor migrate anything.
func IsCurrent(ctx context.Context, address string) bool {
	config, err := configure(address)
	if err != nil {
		return false
	}
	conn, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return false
	}
	defer hangUp(conn)
	var version int
	err = conn.QueryRow(ctx, `SELECT max(version) FROM shorten_migrations`).Scan(&version)
	steps, _ := fs.Glob(migrations, "migrations/*.sql") // The pattern is well formed.
	return err == nil && version == len(steps)
}
