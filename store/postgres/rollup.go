package postgres

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"shorten/internal/sorting"
	"shorten/store"
)

// partLinks is how many neighbouring links may share a row of rollups. With fewer,
// the overview would read more rows; with more, one link's stats would read longer ones.
const partLinks = 8192

func partOf(link uint64) uint64 { return link / partLinks }

// A rollupRow is a row of the table rollups.
type rollupRow struct {
	day store.Day
	store.RollupRecord
}

// appendRollupRows appends records whose links are all of one part.
func appendRollupRows(rows []rollupRow, day store.Day, records []store.RollupRecord) []rollupRow {
	for _, record := range records {
		rows = append(rows, rollupRow{day, record})
	}
	return rows
}

// insertRollups takes rollupArrays as its first parameters.
const insertRollups = `INSERT INTO rollups (part, day, first_link, last_link, record, fresh)
	SELECT unnest($1::int8[]), unnest($2::int4[]), unnest($3::int8[]), unnest($4::int8[]), unnest($5::bytea[]), $6::boolean`

func rollupArrays(rows []rollupRow, fresh bool) []any {
	return []any{
		column(rows, func(r rollupRow) uint64 { return partOf(r.First) }),
		column(rows, func(r rollupRow) int32 { return int32(r.day) }),
		column(rows, func(r rollupRow) uint64 { return r.First }),
		column(rows, func(r rollupRow) uint64 { return r.Last }),
		column(rows, func(r rollupRow) []byte { return r.Data }),
		fresh,
	}
}

// rollUp returns a batch's clicks as rows, for each part and day.
func rollUp(batch *store.ClickBatch) (rows []rollupRow) {
	days := map[store.Day]*store.Rollup{}
	for i, row := range batch.Rows {
		if row.Link == store.AllLinks {
			continue
		}
		kind := &batch.Kinds[row.Kind]
		day := kind.Quarter.Day()
		if days[day] == nil {
			days[day] = new(store.Rollup)
		}
		days[day].Count(row.Link, kind, row.Code, int64(row.N))
		if i+1 == len(batch.Rows) || partOf(batch.Rows[i+1].Link) != partOf(row.Link) {
			for day, rollup := range days {
				rows = appendRollupRows(rows, day, rollup.UntrimmedRecords(day))
			}
		}
	}
	return rows
}

// Rollups implements store.Engine.
func (e *Engine) Rollups(ctx context.Context, links store.LinkSet, first, last store.Day, visit func(store.Day, []byte) error) error {
	sql, args := `SELECT day, record FROM rollups WHERE day BETWEEN $1 AND $2`, []any{first, last}
	if links != nil {
		if len(links) == 0 {
			return nil
		}
		sql += ` AND part = ANY($3) AND last_link >= $4 AND first_link <= $5`
		args = append(args, slices.Compact(column(links, partOf)), links[0], links[len(links)-1])
	}
	var day store.Day
	var record pgtype.DriverBytes
	return e.read(ctx, long, sql, args, []any{&day, &record}, func() error { return visit(day, record) })
}

type partDay struct {
	part int64
	day  store.Day
}

// compactRollups merges the rows of the first part and day beyond after that has
// fresh ones. It returns which that was, or nil if none is left.
func compactRollups(ctx context.Context, tx pgx.Tx, after partDay) (*partDay, error) {
	const next = `SELECT part, day FROM rollups WHERE fresh AND (part, day) > ($1, $2) ORDER BY part, day LIMIT 1`
	const take = `DELETE FROM rollups WHERE part = $1 AND day = $2 RETURNING first_link, last_link, fresh, record`
	var key *partDay
	err := each(ctx, tx, next, []any{after.part, after.day}, []any{&after.part, &after.day}, func() error {
		key = &after
		return nil
	})
	if err != nil || key == nil {
		return nil, err
	}
	if _, err := tx.Exec(ctx, shareErasureLock); err != nil {
		return nil, err
	}
	var all, merged []store.RollupRecord
	var record store.RollupRecord
	var fresh bool
	err = each(ctx, tx, take, []any{key.part, key.day}, []any{&record.First, &record.Last, &fresh, &record.Data}, func() error {
		all = append(all, record)
		if !fresh {
			merged = append(merged, record)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	rows, err := mergeRollups(key.day, all, windowEnds(merged))
	if err != nil {
		return nil, decided(err)
	}
	_, err = tx.Exec(ctx, insertRollups, rollupArrays(rows, false)...)
	return key, err
}

// windowEnds cuts all links into ranges whose clicks fit in memory, judging by
// the records that were merged before. It returns the last link of each.
func windowEnds(merged []store.RollupRecord) (ends []uint64) {
	const windowBytes = 256 << 10
	sorting.Stable(merged, func(a, b store.RollupRecord) int { return cmp.Compare(a.Last, b.Last) })
	size := 0
	for _, record := range merged {
		size += len(record.Data)
		if size >= windowBytes {
			ends, size = append(ends, record.Last), 0
		}
	}
	return append(ends, math.MaxInt64)
}

func mergeRollups(day store.Day, records []store.RollupRecord, ends []uint64) (rows []rollupRow, err error) {
	var rollup store.Rollup
	first := uint64(0)
	for _, last := range ends {
		for _, record := range records {
			if record.Last < first || record.First > last {
				continue
			}
			if err := rollup.AddLinks(day, record.Data, first, last); err != nil {
				return nil, err
			}
		}
		rows, first = appendRollupRows(rows, day, rollup.Records(day)), last+1
	}
	return rows, nil
}

// A rollupCopier queues the rollups of a data file, which are not cut into parts.
type rollupCopier struct {
	batch  *pgx.Batch
	rollup store.Rollup
}

func (c *rollupCopier) copy(day store.Day, data []byte) error {
	links, err := store.LinksOfRollup(day, data)
	if err != nil {
		return err
	}
	var rows []rollupRow
	for _, part := range slices.Compact(column(links, partOf)) {
		if err := c.rollup.AddLinks(day, data, part*partLinks, (part+1)*partLinks-1); err != nil {
			return err
		}
		rows = appendRollupRows(rows, day, c.rollup.Records(day))
	}
	c.batch.Queue(insertRollups, rollupArrays(rows, false)...)
	return nil
}

// LinksByID implements store.Engine.
func (e *Engine) LinksByID(ctx context.Context, ids []uint64) (links []store.Link, err error) {
	var id uint64
	var record pgtype.DriverBytes
	err = e.read(ctx, brief, `SELECT id, record FROM links WHERE id = ANY($1)`, []any{ids}, []any{&id, &record}, func() error {
		links = append(links, store.Link{})
		return links[len(links)-1].ReadRecord(id, record)
	})
	return links, err
}
