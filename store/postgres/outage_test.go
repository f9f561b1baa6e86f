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

func testOutages(t *testing.T, server *pgtest.Server) {
	for name, fate := range map[string]fate{"cut": cut, "hang": hang} {
		t.Run(name, func(t *testing.T) { testOutage(t, server, fate) })
	}
}

func testOutage(t *testing.T, server *pgtest.Server, f fate) {
	address, ctx := server.Database(t), t.Context()
	other := serve(t, address)
	cached, uncached := other.add(store.Link{URL: page + "cached"}), other.add(store.Link{URL: page})
	other.add(store.Link{URL: page + "gh", Code: "gh", Options: store.Options{ForwardPath: true}})
	_, secret, err := other.AddKey(ctx, admin(), "laptop", store.RoleRead)
	ok(t, err)
	p := newProxy(t, server.Host, address)
	n := serve(t, p.address)
	for _, path := range []string{"gh/seen", "gh/taken", "missing", cached.Code} {
		n.visit(path)
	}
	other.add(store.Link{URL: page + "taken", Code: "gh/taken"})
	testbed.Eventually(t, "the new slug is announced", func() bool {
		_, known := n.engine.cache.get("gh/taken")
		return !known
	})
	n.visit("gh/seen")

	p.set(f)
	equal(t, "the first miss", n.follow(uncached.Code), unavailable)
	testbed.Eventually(t, "the node notices", n.engine.down)
	for path, want := range map[string]string{
		cached.Code: cached.URL, "gh/seen": page + "gh", "gh/unseen": unavailable, "gh/taken": unavailable, "missing": unavailable,
	} {
		equal(t, path, []string{n.follow(path), n.visit(path)}, []string{want, want})
	}
	_, err = n.Authenticate(ctx, secret)
	ok(t, err)
	_, err = n.Authenticate(ctx, "unknown")
	fails(t, "an unknown key", err, store.ErrUnavailable)
	_, err = n.try(store.Link{URL: page})
	fails(t, "a create", err, store.ErrUnavailable)
	fails(t, "a limited click", n.Spend(ctx, cached.ID), store.ErrUnavailable)
	for range 5 {
		n.Click(cached.ID, time.Now(), store.Visitor{})
		_, err = n.List(ctx, store.Query{Limit: 1})
		fails(t, "a list", err, store.ErrUnavailable)
	}

	other.point(cached.ID, page+"edited")
	ok(t, other.RevokeKey(ctx, admin(), "laptop"))
	p.set(pass)
	testbed.Eventually(t, "the node recovers", func() bool { return n.follow(uncached.Code) == page })
	equal(t, "the missed edit", n.follow(cached.Code), page+"edited")
	_, err = n.Authenticate(ctx, secret)
	fails(t, "the revoked key", err, store.ErrNotFound)
	ok(t, n.close())
	total, err := other.engine.Total(ctx, cached.ID)
	ok(t, err)
	equal(t, "the clicks that waited", total, store.Clicks{People: 5})
}

func testLostAnswer(t *testing.T, server *pgtest.Server) {
	address, ctx := server.Database(t), t.Context()
	p := newProxy(t, server.Host, address)
	direct := serve(t, address)
	e, err := Open(ctx, p.address+"&pool_max_conns=1", Options{})
	ok(t, err)
	newNode(t, e)
	add := func(serial uint64) error {
		return e.AddClicks(ctx, &store.ClickBatch{Serial: serial, Kinds: make([]store.ClickKind, 1), Rows: []store.ClickRow{{Link: 1, N: 1}}})
	}
	stored := func() int64 {
		total, err := direct.engine.Total(ctx, 1)
		ok(t, err)
		return total.People
	}
	ok(t, add(1))
	p.set(deaf)
	fails(t, "a batch whose answer is lost", add(2), store.ErrUnavailable)
	t.Log("stored without an answer:", stored()-1)
	p.set(pass)
	for _, serial := range []uint64{2, 2, 3} {
		testbed.Eventually(t, "the batch is taken", func() bool { return add(serial) == nil })
		equal(t, fmt.Sprint("clicks after batch ", serial), stored(), int64(serial))
	}
}

func testFullDisk(t *testing.T, server *pgtest.Server) {
	address := server.Database(t)
	n := serve(t, address)
	l := n.add(store.Link{URL: page})
	ok(t, pgtest.Exec(address, `
		CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
		CREATE TRIGGER no_room BEFORE INSERT ON codes EXECUTE FUNCTION no_room()`))
	_, err := n.try(store.Link{URL: page})
	fails(t, "a create", err, store.ErrFull)
	equal(t, "a visit", n.follow(l.Code), page)
	ok(t, pgtest.Exec(address, `DROP TRIGGER no_room ON codes`))
	n.add(store.Link{URL: page})
	equal(t, "links", len(n.all(store.Newest)), 2)
}

func testDamage(t *testing.T, server *pgtest.Server) {
	address := server.Database(t)
	n := serve(t, address)
	bad, good := n.add(store.Link{URL: page}), n.add(store.Link{URL: page})
	ok(t, pgtest.Exec(address, `UPDATE links SET record = set_byte(record, 12, 0) WHERE id = 1`))
	misses := []*miss{{code: bad.Code}, {code: good.Code}}
	ok(t, n.engine.loadMisses(misses))
	fails(t, "the damaged link", misses[0].err, store.ErrDamaged)
	equal(t, "its neighbour is found", misses[1].found.in(0, new(store.Link)), true)
	_, err := n.engine.Resolve(t.Context(), 0, bad.Code)
	fails(t, "a visit", err, store.ErrDamaged)
}
