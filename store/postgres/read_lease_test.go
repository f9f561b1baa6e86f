//go:build unix

package postgres

import (
	"fmt"
	"testing"
	"time"

	"shorten/internal/testbed"
	"shorten/store"
	"shorten/store/postgres/pgtest"
)

// flood asks for unknown codes until the node answers them from memory.
func (n *node) flood() {
	n.t.Helper()
	testbed.Eventually(n.t, "the node believes its polls", func() bool {
		for i := range readLeaseDemand {
			n.follow(fmt.Sprint("flood-", i))
		}
		return n.engine.view.Load().current() && n.engine.slugs.Load() != nil
	})
}

func testFloodAsksNothing(t *testing.T, server *pgtest.Server) {
	address := server.Database(t)
	other := serveScrambled(t, address)
	plain := other.add(store.Link{URL: page + "plain"})
	other.add(store.Link{URL: page + "gh", Code: "gh", Options: store.Options{ForwardPath: true}})
	other.add(store.Link{URL: page + "docs", Code: "Docs"})
	_, err := other.Delete(t.Context(), admin(), other.add(store.Link{URL: page + "gone", Code: "gone"}).ID)
	ok(t, err)

	// This node runs no jobs, so that every query is a visitor's.
	e, err := Open(t.Context(), address, Options{})
	ok(t, err)
	s, err := store.New(e, quiet())
	ok(t, err)
	defer s.Close()
	n := &node{Store: s, t: t, engine: e}
	queries := func(visits int64) int64 {
		pool := e.connection.Load().pool
		before := pool.Stat().AcquireCount()
		for i := range visits {
			unissued, err := e.codec.Code(uint64(1<<30 + i))
			ok(t, err)
			for path, want := range map[string]string{
				unissued: notFound, fmt.Sprint("wp-admin/", i, ".php."): notFound,
				fmt.Sprint("gh/owner/", i): page + "gh", plain.Code: plain.URL, "Docs).": page + "docs", "gone": page + "gone",
			} {
				equal(t, path, n.visit(path), want)
			}
		}
		return pool.Stat().AcquireCount() - before
	}
	if got := queries(readLeaseDemand); got < readLeaseDemand {
		t.Errorf("without a lease, only %d queries", got)
	}
	ok(t, e.renewReadLease(t.Context()))
	ok(t, e.follower.poll(t.Context(), time.Minute))
	// However slow the machine is, the poll stays current.
	e.view.Store(&view{e.view.Load().lastNumber, time.Now().Add(time.Hour)})
	equal(t, "queries in a flood", queries(2000), int64(0))
	equal(t, "a slug in another case", n.visit("DOCS."), page+"docs")
}

func testNewCodesInAFlood(t *testing.T, server *pgtest.Server) {
	address := server.Database(t)
	a, b := serve(t, address), serve(t, address)
	a.add(store.Link{URL: page + "gh", Code: "gh", Options: store.Options{ForwardPath: true}})
	for round := range 10 {
		writer := []*node{a, b}[round%2]
		slug, alias, below := fmt.Sprint("slug-", round), fmt.Sprint("alias-", round), fmt.Sprint("gh/", round)
		create := func(path string, l store.Link) store.Link {
			b.flood()
			b.visit(path)
			l.URL = fmt.Sprint(page, path, "/", l.Domain)
			l = writer.add(l)
			equal(t, "the very next visit to "+path, b.visit(path), l.URL)
			return l
		}
		create(below, store.Link{Code: below})
		create(fmt.Sprint("CASE-", round), store.Link{Code: fmt.Sprint("case-", round)})
		create(slug, store.Link{Code: slug})
		l := create(slug, store.Link{Code: slug, Domain: 1})

		b.flood()
		_, err := writer.Edit(t.Context(), admin(), l.ID, func(l *store.Link) error {
			l.Aliases = []string{alias}
			return nil
		})
		ok(t, err)
		equal(t, "a new alias", b.visit(alias), l.URL)

		b.flood()
		writer.engine.numbers.drop()
		l = writer.add(store.Link{URL: page + "numbered"})
		equal(t, "a number from a new lease", b.visit(l.Code), l.URL)
	}
}

func testOutageInAFlood(t *testing.T, server *pgtest.Server) {
	address := server.Database(t)
	p := newProxy(t, server.Host, address)
	other, n := serve(t, address), serve(t, p.address)
	other.add(store.Link{URL: page + "gh", Code: "gh", Options: store.Options{ForwardPath: true}})
	other.add(store.Link{URL: page, Code: "gh/taken"})
	n.flood()
	n.follow("gh/seen")
	p.set(hang)
	other.add(store.Link{URL: page + "new", Code: "new"})
	for path, want := range map[string]string{"new": unavailable, "missing": unavailable, "gh/taken": unavailable, "gh/seen": page + "gh"} {
		equal(t, path, n.follow(path), want)
	}
	p.set(pass)
	testbed.Eventually(t, "the node recovers", func() bool { return !n.engine.down() })
	n.flood()
	equal(t, "afterwards", []string{n.follow("new"), n.follow("missing")}, []string{page + "new", notFound})
}

func TestASlugFilterLacksOnlyFreeCodes(t *testing.T) {
	const slugs = 500_000
	f := newSlugFilter(slugs)
	for i := range slugs {
		f.add(fmt.Sprint("slug-", i))
	}
	equal(t, "it rules a code out while it loads", f.lacks("free"), false)
	f.loaded.Store(true)
	passed := 0
	for i := range slugs {
		if !f.lacks(fmt.Sprint("free-", i)) {
			passed++
		}
	}
	equal(t, "few free codes pass", passed < slugs/500, true)
	for i := 0; !f.outgrown(); i++ {
		f.add(fmt.Sprint("more-", i))
		if f.lacks(fmt.Sprint("MORE-", i)) {
			t.Fatal("it lacks slug ", i)
		}
	}
}
