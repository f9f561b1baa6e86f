package postgres

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// lookUpOrigins reads the stored links that have the Origin of one in the plan.
func (p *plan) lookUpOrigins() error {
	const sql = `SELECT id, record FROM links WHERE id = ANY(ARRAY(SELECT link FROM origins WHERE origin = ANY($1)))`
	var origins [][]byte
	for _, l := range p.links {
		if l.Origin != "" {
			origins = append(origins, []byte(l.Origin))
		}
	}
	if len(origins) == 0 {
		return nil
	}
	return p.use(p.ctx, brief, func(ctx context.Context, pool *pgxpool.Pool) error {
		holders, err := readLinks(ctx, pool, sql, origins)
		for i := range holders {
			p.byOrigin[holders[i].Origin] = &holders[i]
		}
		return err
	})
}

// queueOrigins stores the origins of new links. The primary key decides a race.
func queueOrigins(batch *pgx.Batch, rows []linkRow) {
	imported := slices.DeleteFunc(slices.Clone(rows), func(r linkRow) bool { return r.Origin == "" })
	if len(imported) == 0 {
		return
	}
	slices.SortFunc(imported, func(a, b linkRow) int { return strings.Compare(a.Origin, b.Origin) })
	batch.Queue(`INSERT INTO origins (origin, link) SELECT unnest($1::bytea[]), unnest($2::int8[])`,
		column(imported, func(r linkRow) []byte { return []byte(r.Origin) }),
		column(imported, func(r linkRow) int64 { return int64(r.ID) }))
}
