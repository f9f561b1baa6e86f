package postgres

import (
	"context"
	"math"

	"shorten/store"
)

func (m *move) rollups(ctx context.Context) error {
	const step = 100 // records, of some 20 KB each
	copier := rollupCopier{batch: &m.batch}
	return m.file.EachRollup(func(day store.Day, record []byte) error {
		if err := copier.copy(day, record); err != nil || m.batch.Len() < step {
			return err
		}
		return m.send(ctx)
	})
}

func (m *move) summaries(ctx context.Context) error {
	rows := summaryRows{}
	err := m.file.Summaries(ctx, nil, 0, math.MaxInt32-1, func(link uint64, day store.Day, summary store.Summary) error {
		if err := rows.add(link, day, summary.AppendRecord(nil)); err != nil || len(rows) < restoreStep {
			return err
		}
		rows.queue(&m.batch)
		return m.send(ctx)
	})
	rows.queue(&m.batch)
	return err
}
