package postgres

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"shorten/store"
)

// Modify implements store.Engine.
func (e *Engine) Modify(ctx context.Context, id uint64, edit func(*store.Link) (*store.Change, error)) (l store.Link, err error) {
	var touched []string
	var records []store.Record
	recorder := store.RecorderOf(ctx)
	turn := e.editing[id%uint64(len(e.editing))]
	err = e.writeInTurn(ctx, turn, func(ctx context.Context, tx pgx.Tx) error {
		found, err := readLinks(ctx, tx, `SELECT id, record FROM links WHERE id = $1 FOR UPDATE`, id)
		if err != nil || len(found) == 0 {
			return cmp.Or(err, decided(store.ErrNotFound))
		}
		old := &found[0]
		l = old.Clone()
		change, err := edit(&l)
		if err != nil {
			return decided(err)
		}
		added, removed := slices.DeleteFunc(l.Codes(), old.Has), slices.DeleteFunc(old.Codes(), l.Has)
		if err := e.checkFree(ctx, tx, l.Domain, added); err != nil {
			return err
		}
		var batch pgx.Batch
		queueLinkUpdate(&batch, &l)
		queueCodes(&batch, e.codec.appendRows(nil, &l, added))
		if len(removed) > 0 {
			batch.Queue(`DELETE FROM codes WHERE key = ANY($1) AND link = $2`, column(removed, e.codec.key), id)
		}
		if l.Purged() && !old.Purged() {
			batch.Queue(`DELETE FROM changes WHERE link = $1`, id)
		}
		queueChange(&batch, change)
		touched = append(old.Codes(), added...)
		announce(&batch, touched...)
		if err := tx.SendBatch(ctx, &batch).Close(); err != nil || recorder == nil {
			return err
		}
		// Only now does the change have its ID.
		if records, err = recorder.Writes(store.LinkWrite{Before: old, After: &l, Change: change}); err != nil {
			return decided(err)
		}
		var recorded pgx.Batch
		queueRecords(&recorded, records)
		return tx.SendBatch(ctx, &recorded).Close()
	})
	e.showRecords(records)
	for _, code := range touched { // Even a commit that reports an error may have happened.
		e.cache.drop(code)
	}
	return l, err
}

func (e *Engine) checkFree(ctx context.Context, tx pgx.Tx, domain store.DomainID, codes []string) error {
	if len(codes) == 0 {
		return nil
	}
	var clash error
	err := e.eachHolder(ctx, tx, codes, nil, func(code string, holder *store.Link, _ []byte) {
		if holder.Domain == domain {
			clash = &store.Clash{Holder: *holder, Code: code}
		}
	})
	return cmp.Or(err, decided(clash))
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
