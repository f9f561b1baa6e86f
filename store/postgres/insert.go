package postgres

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"shorten/store"
)

const (
	maxInsert = 2000 // links in one transaction
	maxShared = 100  // links of a call that shares a transaction; more would hold up the others
)

// An insertion is one call of Insert.
type insertion struct {
	links    []*store.Link
	recorder store.Recorder // nil if there is none
	clashes  []*store.Clash
	visible  time.Time // when all nodes will know its slugs
}

// Insert implements store.Engine.
func (e *Engine) Insert(ctx context.Context, links []*store.Link) (_ []*store.Clash, err error) {
	job := &insertion{links: links, recorder: store.RecorderOf(ctx)}
	if len(links) > maxShared {
		err = e.insertAll([]*insertion{job})
	} else if len(links) > 0 {
		err = e.inserts.do(job)
	}
	sleepUntil(job.visible) // The wait is the caller's, so that it holds up no batch.
	return job.clashes, err
}

// Clashes implements store.Engine.
func (e *Engine) Clashes(_ context.Context, links []*store.Link) (clashes []*store.Clash, err error) {
	for part := range slices.Chunk(links, maxInsert) {
		p := e.newPlan(part, false)
		fingerprints, err := p.survey(0)
		if err != nil {
			return nil, err
		}
		for i, l := range part {
			clashes = append(clashes, p.clash(linkRow{l, fingerprints[i]}))
		}
	}
	return clashes, nil
}

func (e *Engine) insertAll(jobs []*insertion) error {
	var links []*store.Link
	recorders := map[*store.Link]store.Recorder{}
	for _, job := range jobs {
		links = append(links, job.links...)
		if job.recorder != nil {
			for _, l := range job.links {
				recorders[l] = job.recorder
			}
		}
	}
	var clashes []*store.Clash
	for part := range slices.Chunk(links, maxInsert) {
		found, err := e.insert(part, recorders)
		if err != nil {
			return err
		}
		clashes = append(clashes, found...)
	}
	visibleAt := sync.OnceValue(func() time.Time { return e.visibleAt(e.ctx) })
	for _, job := range jobs {
		job.clashes, clashes = clashes[:len(job.links)], clashes[len(job.links):]
		if slices.ContainsFunc(job.links, hasSlug) {
			job.visible = visibleAt()
		}
	}
	return nil
}

func hasSlug(l *store.Link) bool { return len(l.Slugs()) > 0 }

// insert reads what stands in the links' way, decides, and writes. If another
// batch got in between, a unique index refuses the write, and it starts over.
// Ordinary links seldom meet anything, so their first attempt skips the read.
func (e *Engine) insert(links []*store.Link, recorders map[*store.Link]store.Recorder) ([]*store.Clash, error) {
	unusual := func(l *store.Link) bool {
		return hasSlug(l) || l.Origin != "" || l.Imported != store.Clicks{} || recorders[l] != nil
	}
	for blind := !slices.ContainsFunc(links, unusual); ; blind = false {
		p := e.newPlan(links, blind)
		clashes, err := p.decide()
		e.numbers.giveBack(column(p.offers, func(o offer) uint64 { return o.number }))
		stored := true
		if err == nil && blind {
			stored, err = p.commitIfFree()
		} else if err == nil {
			err = p.commit(recorders)
		}
		if !lostRace(err) && (stored || err != nil) {
			return clashes, err
		}
		e.numbers.giveBack(column(p.rows, func(r linkRow) uint64 { return r.ID }))
	}
}

// commit takes one round trip, since a batch is a transaction.
func (p *plan) commit(recorders map[*store.Link]store.Recorder) error {
	if len(p.rows) == 0 {
		return nil
	}
	records, err := p.recordedWrites(recorders)
	if err != nil {
		return err
	}
	var batch pgx.Batch
	if len(p.superseded) > 0 {
		batch.Queue(`UPDATE links SET fingerprint = NULL WHERE id = ANY($1)`, p.superseded)
	}
	queueLinks(&batch, p.codec, p.rows)
	var slugs []string
	imported := totals{}
	for _, row := range p.rows {
		slugs = append(slugs, row.Slugs()...)
		imported.add(row.ID, row.Imported)
	}
	imported.queue(&batch)
	announce(&batch, slugs...) // A node may remember them as free.
	queueRecords(&batch, records)
	err = p.use(p.ctx, brief, func(ctx context.Context, pool *pgxpool.Pool) error { return pool.SendBatch(ctx, &batch).Close() })
	p.showRecords(records)
	p.outdate(slugs...)
	return err
}

// recordedWrites returns the records that go with the plan's links, in their order.
func (p *plan) recordedWrites(recorders map[*store.Link]store.Recorder) (records []store.Record, err error) {
	for _, row := range p.rows {
		if recorder := recorders[row.Link]; recorder != nil {
			writes, err := recorder.Writes(store.LinkWrite{After: row.Link})
			if err != nil {
				return nil, err
			}
			records = append(records, writes...)
		}
	}
	return records, nil
}

// commitIfFree stores a blind plan, unless its look-up would have found something.
// Its links have only the codes of their numbers.
func (p *plan) commitIfFree() (stored bool, err error) {
	const sql = `WITH stored AS (` + insertLinks + `
			WHERE NOT EXISTS (SELECT FROM links WHERE fingerprint = ANY($2)) AND NOT EXISTS (SELECT FROM codes WHERE key = ANY($14))
			RETURNING 1)
		INSERT INTO codes (link, key, domain) SELECT unnest($1), unnest($14), unnest($15::int8[]) WHERE EXISTS (SELECT FROM stored)`
	sortLinkRows(p.rows)
	args := append(linkArrays(p.rows),
		column(p.rows, func(r linkRow) []byte { return numberKey(r.ID) }), column(p.rows, func(r linkRow) int64 { return int64(r.Domain) }))
	err = p.use(p.ctx, brief, func(ctx context.Context, pool *pgxpool.Pool) error {
		result, err := pool.Exec(ctx, sql, args...)
		stored = result.RowsAffected() > 0
		return err
	})
	return stored, err
}
