package postgres

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"shorten/store"
)

// Whoever writes destinations into rollups shares an advisory lock, which a purge
// takes for itself. So the purge sees all that was written before it, and later
// writers see the purge. The key is "clicks" in ASCII.
const (
	shareErasureLock = `SELECT pg_advisory_xact_lock_shared(x'636c69636b73'::int8)`
	takeErasureLock  = `SELECT pg_advisory_xact_lock(x'636c69636b73'::int8)`
)

// eraseDestinations erases a link's destinations from the rollups, in the transaction that purges it.
func eraseDestinations(ctx context.Context, tx pgx.Tx, link uint64) error {
	const find = `SELECT ctid, day, record FROM rollups WHERE part = $1 AND $2 BETWEEN first_link AND last_link`
	if _, err := tx.Exec(ctx, takeErasureLock); err != nil {
		return err
	}
	var places []pgtype.TID
	var rows []rollupRow
	var place pgtype.TID
	var day store.Day
	var record pgtype.DriverBytes
	var rollup store.Rollup
	err := each(ctx, tx, find, []any{partOf(link), link}, []any{&place, &day, &record}, func() error {
		named, err := store.NamesDestination(day, record, link)
		if err != nil || !named {
			return err
		}
		err = rollup.AddRecord(day, record)
		rollup.EraseDestinations(link)
		places, rows = append(places, place), appendRollupRows(rows, day, rollup.UntrimmedRecords(day))
		return err
	})
	if err != nil || len(rows) == 0 {
		return err
	}
	var batch pgx.Batch
	batch.Queue(`DELETE FROM rollups WHERE ctid = ANY($1)`, places)
	batch.Queue(insertRollups, rollupArrays(rows, true)...)
	return tx.SendBatch(ctx, &batch).Close()
}

// purgedAmong returns those of some links that are purged. No other is until tx ends.
func purgedAmong(ctx context.Context, tx pgx.Tx, ids []uint64) ([]uint64, error) {
	if _, err := tx.Exec(ctx, shareErasureLock); err != nil {
		return nil, err
	}
	links, err := readLinks(ctx, tx, `SELECT id, record FROM links WHERE deleted AND id = ANY($1)`, ids)
	links = slices.DeleteFunc(links, func(l store.Link) bool { return !l.Purged() })
	return column(links, func(l store.Link) uint64 { return l.ID }), err
}
