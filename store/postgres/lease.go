package postgres

import (
	"context"
	"time"
)

// TakeLease implements store.Cluster. Only the database's clock counts. An advisory
// lock would not do, since a node that hangs keeps it for as long as its connection lasts.
func (e *Engine) TakeLease(ctx context.Context, name string, term time.Duration) (taken bool, err error) {
	// A lease that ends far ahead was written before the clock was set back, and is void too.
	const sql = `
		INSERT INTO job_leases AS held (name, node, expires) VALUES ($1, $2, now() + $3::interval)
		ON CONFLICT (name) DO UPDATE SET node = excluded.node, expires = excluded.expires
		WHERE held.node = excluded.node OR held.expires NOT BETWEEN now() AND now() + 2 * $3::interval
		RETURNING true`
	err = e.read(ctx, brief, sql, []any{name, e.node, term}, []any{&taken}, func() error { return nil })
	return taken && err == nil, err
}

// ReleaseLease implements store.Cluster.
func (e *Engine) ReleaseLease(ctx context.Context, name string) error {
	return e.exec(ctx, `DELETE FROM job_leases WHERE name = $1 AND node = $2`, name, e.node)
}
