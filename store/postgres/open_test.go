//go:build unix

package postgres

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"shorten/internal/testbed"
	"shorten/store"
	"shorten/store/postgres/pgtest"
)

func testStartTogether(t *testing.T, server *pgtest.Server) {
	address, codes := server.Database(t), make([]store.Codes, 6)
	together(len(codes), func(i int) {
		e, err := Open(t.Context(), address, Options{Codes: store.NewCodes(6)})
		if err != nil {
			t.Error(err)
			return
		}
		defer e.Close()
		codes[i] = e.Codes()
	})
	for _, c := range codes {
		equal(t, "the codes", c, store.Codes{Length: 6, Secret: codes[0].Secret})
	}
}

func testNewerSchema(t *testing.T, server *pgtest.Server) {
	address := server.Database(t)
	serve(t, address)
	ok(t, pgtest.Exec(address, `INSERT INTO shorten_migrations VALUES (999)`))
	if _, err := Open(t.Context(), address, Options{}); err == nil || !strings.Contains(err.Error(), "newer version") {
		t.Errorf("got %v", err)
	}
}

func testLeases(t *testing.T, server *pgtest.Server) {
	address := server.Database(t)
	for i, serving := range []bool{false, true, false} {
		e, err := Open(t.Context(), address, Options{Serve: serving})
		ok(t, err)
		n := newNode(t, e)
		n.add(store.Link{URL: fmt.Sprint(page, i), Reusable: true})
		equal(t, "the code after a clean stop", n.add(store.Link{URL: fmt.Sprint(page, i), Reusable: true}).Code, fmt.Sprint(i+1))
		ok(t, n.close())
	}
	a, b := serve(t, address), serve(t, address)
	equal(t, "two ranges", []uint64{a.add(store.Link{URL: page}).ID, b.add(store.Link{URL: page}).ID}, []uint64{4, 4 + firstLease})
	ok(t, a.close())
	equal(t, "after a range that cannot be returned", serve(t, address).add(store.Link{URL: page}).ID, uint64(4+2*firstLease))
}

func testWarming(t *testing.T, server *pgtest.Server) {
	address := server.Database(t)
	first := serve(t, address)
	for _, code := range []string{"idle", "busy", "busiest"} {
		l := first.add(store.Link{URL: page + code, Code: code, Aliases: []string{code + "2"}})
		for range l.ID - 1 {
			first.Click(l.ID, time.Now(), store.Visitor{})
		}
	}
	ok(t, first.close())
	p := newProxy(t, server.Host, address)
	n := serve(t, p.address)
	top, err := n.engine.mostClicked(t.Context(), 1)
	ok(t, err)
	equal(t, "the most clicked", top, []uint64{3})
	p.set(cut)
	equal(t, "visits", []string{n.follow("busy"), n.follow("busiest2"), n.follow("idle")}, []string{page + "busy", page + "busiest", unavailable})
}

func testPasswords(t *testing.T, server *pgtest.Server) {
	for _, form := range []string{
		"postgres://shorten:hunter2@%s/postgres", "postgres://shorten@%s/postgres?password=hunter2",
		"postgres://shorten:hunter2@%s/postgres?sslmode=odd", "postgres://shorten:hunter2%%zz@%s/postgres",
		"postgres://shorten:x@hunter2@%s/postgres", "postgres://shorten:1/hunter2@%s/postgres",
		"postgres://shorten:hunter2#@%s/postgres", "postgres://shorten:1?hunter2@%s/postgres",
		"postgres://shorten:hunter2@%s/postgres?pool_max_conns=0",
		"postgres://shorten:hunter2@%s/postgres?sslmode=verify-full&sslrootcert=missing.pem",
	} {
		for _, host := range []string{server.Host, testbed.FreeAddress(t)} {
			if _, err := Open(t.Context(), fmt.Sprintf(form, host), Options{}); err == nil || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%s: %v", form, err)
			}
		}
	}
}
