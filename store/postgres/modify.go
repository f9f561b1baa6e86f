package postgres

import (
	"cmp"
	"context"
	"math"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"shorten/store"
)

// Modify implements store.Engine.
func (e *Engine) Modify(ctx context.Context, id uint64, edit func(*store.Link) (*store.Change, error)) (store.Link, error) {
	return store.ModifyOne(ctx, e.ModifyAll, id, edit)
}

func queueChange(batch *pgx.Batch, c *store.Change) {
	if c != nil {
		batch.Queue(`INSERT INTO changes (link, record) VALUES ($1, $2) RETURNING id`, c.Link, c.AppendRecord(nil)).
			QueryRow(func(row pgx.Row) error { return row.Scan(&c.ID) })
	}
}

// Changes implements store.Engine.
func (e *Engine) Changes(ctx context.Context, link, before uint64, limit int) (found []store.Change, err error) {
	filter, args := `id < $1 ORDER BY id DESC`, []any{min(cmp.Or(before, math.MaxInt64), math.MaxInt64), limit}
	if link != 0 {
		// Only the index by link can serve this, whatever the statistics say.
		filter, args = `link >= $3 AND (link, id) < ($3, $1) ORDER BY link DESC, id DESC`, append(args, link)
	}
	var id uint64
	var record pgtype.DriverBytes
	err = e.read(ctx, brief, `SELECT id, record FROM changes WHERE `+filter+` LIMIT $2`, args, []any{&id, &record}, func() error {
		found = append(found, store.Change{})
		return found[len(found)-1].ReadRecord(id, record)
	})
	return found, err
}
