package postgres

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"shorten/store"
)

// Summaries implements store.Engine.
func (e *Engine) Summaries(ctx context.Context, links store.LinkSet, first, last store.Day, visit func(uint64, store.Day, store.Summary) error) error {
	stored := `SELECT band, day, records, NULL FROM tallies WHERE day BETWEEN $1 AND $2`
	waiting := `SELECT block, 0, NULL, details FROM clicks WHERE details IS NOT NULL AND details <> ''`
	args := []any{first, last}
	if links != nil {
		stored += ` AND band = ANY($3)`
		waiting += ` AND block = ANY($4)`
		args = append(args, groupsOf(links, groupLinks), groupsOf(links, blockLinks))
	}
	var summary store.Summary
	visitRecord := func(link uint64, day store.Day, record []byte) error {
		if record == nil || day < first || day > last || !links.Has(link) {
			return nil
		}
		summary = summary[:0]
		if err := summary.MergeRecord(record); err != nil {
			return err
		}
		return visit(link, day, summary)
	}
	var group uint64
	var day store.Day
	var records pgtype.FlatArray[[]byte]
	var details pgtype.DriverBytes
	// In one statement, no compaction can move clicks from one table to the other.
	return e.read(ctx, long, stored+` UNION ALL `+waiting, args, []any{&group, &day, &records, &details}, func() error {
		for offset, record := range records {
			if err := visitRecord(linkAt(group, uint64(offset), groupLinks), day, record); err != nil {
				return err
			}
		}
		return eachDetail(group, details, visitRecord)
	})
}

// groupsOf returns the groups of a size that hold some links, which are in order.
func groupsOf(links []uint64, size uint64) []uint64 {
	return slices.Compact(column(links, func(link uint64) uint64 {
		group, _ := place(link, size)
		return group
	}))
}

type groupDay struct {
	group uint64
	day   store.Day
}

// summaryRows are summaries by the row of the table tallies that they go to.
type summaryRows map[groupDay]*[groupLinks]store.Summary

func (s summaryRows) add(link uint64, day store.Day, record []byte) error {
	group, offset := place(link, groupLinks)
	key := groupDay{group, day}
	if s[key] == nil {
		s[key] = new([groupLinks]store.Summary)
	}
	return s[key][offset].MergeRecord(record)
}

// queue stores the summaries beside those that are there, and empties s.
func (s summaryRows) queue(batch *pgx.Batch) {
	for key, summaries := range s {
		records := make([][]byte, groupLinks)
		for offset := range summaries {
			if len(summaries[offset]) > 0 {
				records[offset] = summaries[offset].AppendRecord(nil)
			}
		}
		batch.Queue(`INSERT INTO tallies (band, day, records) VALUES ($1, $2, $3)`, key.group, int32(key.day), records)
	}
	clear(s)
}
