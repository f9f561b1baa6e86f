package postgres

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"shorten/store"
)

// A modification is one attempt at a store.Modification.
type modification struct {
	store.Modification
	engine   *Engine
	recorder store.Recorder

	refusals  []error
	batch     pgx.Batch
	writes    []store.LinkWrite
	touched   []string // the codes that caches must drop
	tookCodes bool
	records   []store.Record
}

// ModifyAll implements store.Engine.
func (e *Engine) ModifyAll(ctx context.Context, request store.Modification) ([]error, error) {
	var m modification
	recorder := store.RecorderOf(ctx)
	turn := e.editing[request.IDs[0]%uint64(len(e.editing))]
	err := e.writeInTurn(ctx, turn, func(ctx context.Context, tx pgx.Tx) error {
		m = modification{Modification: request, engine: e, recorder: recorder, refusals: make([]error, len(request.IDs))}
		return m.run(ctx, tx)
	})
	if errors.Is(err, store.ErrUnchanged) {
		err = nil
	}
	e.showRecords(m.records)
	e.outdate(m.touched...) // Even a commit that reports an error may have happened.
	if m.tookCodes {
		sleepUntil(e.visibleAt(ctx))
	}
	return m.refusals, err
}

func (m *modification) run(ctx context.Context, tx pgx.Tx) error {
	// Rows are locked in order, so that two nodes do not each wait for the other.
	found, err := readLinks(ctx, tx, `SELECT id, record FROM links WHERE id = ANY($1) ORDER BY id FOR UPDATE`, m.IDs)
	if err != nil {
		return err
	}
	byID := make(map[uint64]*store.Link, len(found))
	for i := range found {
		byID[found[i].ID] = &found[i]
	}
	for i, id := range m.IDs {
		if m.refusals[i], err = m.modify(ctx, tx, i, byID[id]); err != nil {
			return err
		}
	}
	if len(m.writes) == 0 {
		return decided(store.ErrUnchanged) // A rollback needs no sync.
	}
	queueLinkUpdates(&m.batch, column(m.writes, func(w store.LinkWrite) *store.Link { return w.After }))
	queueLinkChanges(&m.batch, m.writes)
	announce(&m.batch, m.touched...)
	if err := tx.SendBatch(ctx, &m.batch).Close(); err != nil {
		return err
	}
	// Only now do the changes have their IDs.
	if err := m.gatherRecords(); err != nil || len(m.records) == 0 {
		return decided(err)
	}
	var recorded pgx.Batch
	queueRecords(&recorded, m.records)
	return tx.SendBatch(ctx, &recorded).Close()
}

// modify edits one link, and queues what concerns it alone. A refusal is about
// this link, and an error about the database.
func (m *modification) modify(ctx context.Context, tx pgx.Tx, i int, old *store.Link) (refusal, err error) {
	if old == nil {
		return store.ErrNotFound, nil
	}
	l := new(old.Clone())
	change, refusal := m.Edit(i, l)
	if refusal != nil {
		return refusal, nil
	}
	codec := m.engine.codec
	added, removed := slices.DeleteFunc(l.Codes(), old.Has), slices.DeleteFunc(old.Codes(), l.Has)
	if len(added) > 0 {
		err := m.engine.eachHolder(ctx, tx, added, nil, func(code string, holder *store.Link, _ []byte) {
			if holder.Domain == l.Domain {
				refusal = &store.Clash{Holder: *holder, Code: code}
			}
		})
		if refusal != nil || err != nil {
			return refusal, err
		}
		queueCodes(&m.batch, codec.appendRows(nil, l, added))
		m.tookCodes = true
	}
	if len(removed) > 0 {
		m.batch.Queue(`DELETE FROM codes WHERE key = ANY($1) AND link = $2`, column(removed, codec.key), l.ID)
	}
	if l.Purged() && !old.Purged() {
		m.batch.Queue(`DELETE FROM changes WHERE link = $1`, l.ID)
		if err := eraseDestinations(ctx, tx, l.ID); err != nil {
			return nil, err
		}
	}
	m.writes = append(m.writes, store.LinkWrite{Before: old, After: l, Change: change})
	m.touched = append(append(m.touched, old.Codes()...), added...)
	return nil, nil
}

func (m *modification) gatherRecords() error {
	if m.recorder != nil {
		for _, write := range m.writes {
			records, err := m.recorder.Writes(write)
			if err != nil {
				return err
			}
			m.records = append(m.records, records...)
		}
	}
	if m.Finish == nil {
		return nil
	}
	records, err := m.Finish()
	m.records = append(m.records, records...)
	return err
}

// queueLinkUpdates stores changed links, which can lose their fingerprints but not gain one.
func queueLinkUpdates(batch *pgx.Batch, links []*store.Link) {
	rows := column(links, func(l *store.Link) linkRow {
		if l.Reusable {
			return linkRow{Link: l, fingerprint: fingerprint(l)}
		}
		return linkRow{Link: l}
	})
	// The last condition makes every plan find the links by their key.
	batch.Queue(`UPDATE links SET (fingerprint, `+linkColumns+`) =
		(CASE given.fingerprint WHEN links.fingerprint THEN given.fingerprint END, given.`+strings.ReplaceAll(linkColumns, ", ", ", given.")+`)
		FROM `+linkSource+` WHERE links.id = given.id AND links.id = ANY($1)`, linkArrays(rows)...)
}

// queueLinkChanges stores the changes of distinct links, and gives each its ID.
func queueLinkChanges(batch *pgx.Batch, writes []store.LinkWrite) {
	byLink := make(map[uint64]*store.Change, len(writes))
	var links []uint64
	var records [][]byte
	for _, w := range writes {
		if c := w.Change; c != nil {
			byLink[c.Link] = c
			links, records = append(links, c.Link), append(records, c.AppendRecord(nil))
		}
	}
	if len(links) == 0 {
		return
	}
	const insert = `INSERT INTO changes (link, record) SELECT unnest($1::int8[]), unnest($2::bytea[]) RETURNING link, id`
	batch.Queue(insert, links, records).Query(func(rows pgx.Rows) error {
		var link, id uint64
		_, err := pgx.ForEachRow(rows, []any{&link, &id}, func() error {
			byLink[link].ID = id
			return nil
		})
		return err
	})
}
