//go:build unix

package postgres

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"shorten/store"
	"shorten/store/postgres/pgtest"
)

func explain(t *testing.T, n *node, sql string, args ...any) string {
	t.Helper()
	rows, err := n.engine.connection.Load().pool.Query(t.Context(), "EXPLAIN "+sql, args...)
	ok(t, err)
	lines, err := pgx.CollectRows(rows, pgx.RowTo[string])
	ok(t, err)
	return strings.Join(lines, "\n")
}

func testPlans(t *testing.T, server *pgtest.Server) {
	address := server.Database(t)
	n := serve(t, address)
	uses := func(index, sql string, args ...any) {
		t.Helper()
		if plan := explain(t, n, sql, args...); !strings.Contains(plan, " "+index+" ") {
			t.Errorf("%s does not use %s:\n%s", sql, index, plan)
		}
	}
	// A connection keeps the plans that it made while the table was small.
	for range 4 {
		uses("links_pkey", `SELECT record FROM links WHERE id = 1`)
		uses("links_pkey", `SELECT record FROM links WHERE id = ANY($1)`, []int64{1, 2})
		ok(t, pgtest.Exec(address, `ANALYZE`))
		n.add(store.Link{URL: page})
	}

	ok(t, pgtest.Exec(address, `INSERT INTO links (id, owner, added, created, deleted, guarded, tags, by_code, by_title, by_url, record)
		SELECT n, 0, n, n, false, false, (',tag-' || n || ',')::bytea, '', n::text::bytea, '', '' FROM generate_series(100, 5000) n; ANALYZE`))
	for sort, index := range map[store.Sort]string{store.Newest: "links_newest", store.ByCreated: "links_by_created", store.ByTitle: "links_by_title"} {
		for _, q := range []store.Query{{Sort: sort}, {Sort: sort, Reverse: true, After: &store.Position{Number: 200, Text: "4", ID: 200}}} {
			f := coarseFilter(&q)
			order := f.order(&q)
			uses(index, fmt.Sprintf(`SELECT record FROM links WHERE %s ORDER BY %s LIMIT 50`, f.sql, order.sql), f.args...)
		}
	}
}
