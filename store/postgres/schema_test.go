//go:build unix

package postgres

import (
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"shorten/internal/testbed"
	"shorten/store"
	"shorten/store/postgres/pgtest"
)

func serveScrambled(t *testing.T, address string) *node {
	t.Helper()
	e, err := Open(t.Context(), address, Options{Codes: store.NewCodes(6), Serve: true})
	ok(t, err)
	return newNode(t, e)
}

// The row of shorten is put back in place, as point-in-time recovery leaves it.
func testPhysicalCopy(t *testing.T, server *pgtest.Server) {
	address := server.Database(t)
	p := newProxy(t, server.Host, address)
	n := serveScrambled(t, p.address)
	kept := n.add(store.Link{URL: page})
	ok(t, n.close())
	ok(t, pgtest.Exec(address, `CREATE TABLE saved AS TABLE shorten`))
	const goBack = `DELETE FROM codes WHERE link > %[1]d; DELETE FROM links WHERE id > %[1]d;
		UPDATE saved SET floor_time = floor_time - interval '1 hour'; -- An hour passes.
		UPDATE shorten SET (last_number, floor_number, floor_time) = (SELECT last_number, floor_number, floor_time FROM saved)`

	n = serveScrambled(t, p.address)
	lost := n.add(store.Link{URL: page})
	ok(t, n.close())
	ok(t, pgtest.Exec(address, fmt.Sprintf(goBack, kept.ID)))
	n = serveScrambled(t, p.address)
	next := n.add(store.Link{URL: page})
	equal(t, "after a restart", []any{next.ID > lost.ID, len(next.Code)}, []any{true, 6})

	p.set(cut)
	testbed.Eventually(t, "the outage is noticed", n.engine.down)
	ok(t, pgtest.Exec(address, fmt.Sprintf(goBack, kept.ID)))
	p.set(pass)
	testbed.Eventually(t, "the outage ends", func() bool { return !n.engine.down() })
	leased, err := n.engine.numbers.lease(1)
	ok(t, err)
	equal(t, "with no restart", leased[0] > next.ID+firstLease, true)
}

func testPublication(t *testing.T, server *pgtest.Server) {
	address := server.Database(t)
	n := serve(t, address)
	ok(t, pgtest.Exec(address, `CREATE PUBLICATION everything FOR ALL TABLES`))
	l := n.add(store.Link{URL: page, Code: "docs"})
	for range 2 {
		n.Click(l.ID, time.Now(), store.Visitor{})
		n.all(store.Newest) // It stores the clicks.
		ok(t, n.engine.tidy(t.Context()))
	}
	// This covers tables that are added later, too.
	ok(t, pgtest.Exec(address, `DO $$ DECLARE name text; BEGIN
		FOR name IN SELECT tablename FROM pg_publication_tables LOOP EXECUTE format('DELETE FROM %I WHERE false', name); END LOOP; END $$`))
}

func testReclaimedSlug(t *testing.T, server *pgtest.Server) {
	address := server.Database(t)
	p := newProxy(t, server.Host, address)
	a, b := serve(t, address), serve(t, p.address)
	deleted := func(slug string) {
		_, err := a.Delete(t.Context(), admin(), a.add(store.Link{URL: page, Code: slug}).ID)
		ok(t, err)
		testbed.Eventually(t, "the deleted link is cached", func() bool {
			l, err := b.engine.Resolve(t.Context(), 0, slug)
			_, cached := b.engine.cache.get(slug)
			return err == nil && l.Deleted && cached
		})
	}
	for i := range 5 {
		slug := fmt.Sprint("slug-", i)
		deleted(slug)
		outcomes, err := a.Create(t.Context(), admin(), []*store.Link{{URL: page + "new", Code: slug}}, true)
		ok(t, err)
		ok(t, outcomes[0].Err)
		equal(t, "the very next visit to another node", b.follow(slug), page+"new")
	}

	deleted("gone")
	// Once a later edit has arrived, no notice is left that would drop the link.
	later := a.add(store.Link{URL: page})
	b.follow(later.Code)
	a.point(later.ID, page+"edited")
	testbed.Eventually(t, "the edit arrives", func() bool { return b.follow(later.Code) == page+"edited" })
	b.follow("gone")
	p.set(cut)
	l, err := b.engine.Resolve(t.Context(), 0, "gone")
	equal(t, "a deleted link in an outage", []any{l.Deleted, err}, []any{true, nil})
}

func testSchema1(t *testing.T, server *pgtest.Server) {
	address, ctx := server.Database(t), t.Context()
	script, err := migrations.ReadFile("migrations/001_start.sql")
	ok(t, err)
	conn, err := pgx.Connect(ctx, address)
	ok(t, err)
	defer hangUp(conn)
	_, err = conn.Exec(ctx, string(script)+`CREATE TABLE shorten_migrations (version integer PRIMARY KEY); INSERT INTO shorten_migrations VALUES (1)`)
	ok(t, err)
	old := store.Link{ID: 7, Code: "the-docs", URL: page, Tags: []string{"Ärger", `a\b`}}
	var batch pgx.Batch
	batch.Queue(`INSERT INTO shorten (code_length, code_secret, last_number) VALUES (6, $1, 7)`, store.NewCodes(6).Secret)
	queueLinks(&batch, codeKeys{}, []linkRow{{Link: &old}})
	batch.Queue(`UPDATE links SET search = NULL`)
	ok(t, conn.SendBatch(ctx, &batch).Close())

	n := serve(t, address)
	for _, q := range []store.Query{{Search: "ärger", Limit: 9}, {Tags: old.Tags, Limit: 9}} {
		found, err := n.List(ctx, q)
		ok(t, err)
		equal(t, fmt.Sprint("links with ", q.Search, q.Tags), len(found), 1)
	}
	imported := n.add(store.Link{URL: page, Origin: "row"})
	equal(t, "after the migration", []any{n.follow(old.Code), imported.ID > 1<<28, len(imported.Code)}, []any{page, true, 6})
}
