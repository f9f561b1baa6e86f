//go:build unix

package postgres

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"shorten/internal/testbed"
	"shorten/store"
	"shorten/store/postgres/pgtest"
)

func testExact(t *testing.T, server *pgtest.Server) {
	address := server.Database(t)
	nodes := []*node{serve(t, address), serve(t, address), serve(t, address)}
	limited := nodes[0].add(store.Link{URL: page, Options: store.Options{MaxClicks: 40}})
	var answers sync.Map // from a code to its URL
	var spent atomic.Int64
	answers.Store(limited.Code, page)
	const rounds = 60
	together(12, func(caller int) {
		n := nodes[caller%len(nodes)]
		for i := range rounds {
			// The slugs run ahead through the codes that the nodes generate.
			slug, _ := n.engine.codec.Code(uint64(i*5 + caller%2*2))
			for _, l := range []store.Link{
				{URL: fmt.Sprint(page, "shared/", i), Reusable: true},
				{URL: fmt.Sprint(page, "slug/", caller, "/", i), Code: slug},
			} {
				got, err := n.try(l)
				if l.Code != "" && errors.Is(err, store.ErrConflict) {
					continue
				}
				if url, _ := answers.LoadOrStore(got.Code, l.URL); err != nil || url != l.URL {
					t.Errorf("%s got the code %q of %s: %v", l.URL, got.Code, url, err)
				}
				equal(t, "a new link on the next node", nodes[(caller+1)%len(nodes)].follow(got.Code), l.URL)
			}
			if n.Spend(t.Context(), limited.ID) == nil {
				spent.Add(1)
			}
		}
	})
	equal(t, "clicks spent", spent.Load(), limited.MaxClicks)
	reusable := 0
	for _, l := range nodes[0].all(store.Newest) {
		url, _ := answers.LoadAndDelete(l.Code)
		if equal(t, "the link "+l.Code, l.URL, url); l.Reusable {
			reusable++
		}
	}
	equal(t, "links for the shared URLs", reusable, rounds)
}

func testSpreading(t *testing.T, server *pgtest.Server) {
	address := server.Database(t)
	a, b := serve(t, address), serve(t, address)
	equal(t, "before the link", b.follow("docs"), notFound)
	l := a.add(store.Link{URL: page, Code: "docs", Aliases: []string{"old"}})
	equal(t, "the new link", []string{b.follow("docs"), b.follow("old"), b.visit("docs")}, []string{page, page, page})
	a.add(store.Link{URL: page + "second", Code: "docs", Domain: 1})
	equal(t, "a new link before a cached one", b.visit("docs"), page+"second")
	_, err := a.Edit(t.Context(), admin(), l.ID, func(l *store.Link) error {
		l.URL, l.Aliases = page+"edited", nil
		return nil
	})
	ok(t, err)
	testbed.Eventually(t, "the edit arrives", func() bool { return b.follow("docs") == page+"edited" && b.follow("old") == notFound })

	_, secret, err := a.AddKey(t.Context(), admin(), "laptop", store.RoleRead)
	ok(t, err)
	_, err = b.Authenticate(t.Context(), secret)
	ok(t, err)
	ok(t, a.RevokeKey(t.Context(), admin(), "laptop"))
	testbed.Eventually(t, "the revocation arrives", func() bool {
		_, err = b.Authenticate(t.Context(), secret)
		return errors.Is(err, store.ErrNotFound)
	})

	// Visitors keep loads in flight, whose results must not outlive an edit.
	var done atomic.Bool
	together(5, func(i int) {
		for i > 0 && !done.Load() {
			a.follow("docs")
			time.Sleep(50 * time.Microsecond)
		}
		defer done.Store(true)
		for version := 0; i == 0 && version < 200; version++ {
			a.point(l.ID, page+strconv.Itoa(version))
			equal(t, "the very next visit", a.follow("docs"), page+strconv.Itoa(version))
		}
	})
}

// editByHand begins an edit, and leaves it to the caller to commit.
func editByHand(t *testing.T, address string, l store.Link, url string) pgx.Tx {
	conn, err := pgx.Connect(t.Context(), address)
	ok(t, err)
	t.Cleanup(func() { hangUp(conn) })
	tx, err := conn.Begin(t.Context())
	ok(t, err)
	var batch pgx.Batch
	l.URL = url
	queueLinkUpdates(&batch, []*store.Link{&l})
	announce(&batch, l.Codes()...)
	ok(t, tx.SendBatch(t.Context(), &batch).Close())
	return tx
}

func testOutOfOrder(t *testing.T, server *pgtest.Server) {
	address := server.Database(t)
	a, b := serve(t, address), serve(t, address)
	slow, fast := a.add(store.Link{URL: page}), a.add(store.Link{URL: page})
	b.follow(fast.Code)
	tx := editByHand(t, address, slow, page+"slow")
	a.point(fast.ID, page+"fast")
	testbed.Eventually(t, "the later edit arrives", func() bool { return b.follow(fast.Code) == page+"fast" })
	equal(t, "before the commit", b.follow(slow.Code), page)
	ok(t, tx.Commit(t.Context()))
	testbed.Eventually(t, "the earlier edit arrives", func() bool { return b.follow(slow.Code) == page+"slow" })
}

// After a crash, a new transaction can have a number that a node has seen end.
func testReusedTransactions(t *testing.T, server *pgtest.Server) {
	address := server.Database(t)
	p := newProxy(t, server.Host, address)
	n := serve(t, p.address)
	l := n.add(store.Link{URL: page})
	n.follow(l.Code)
	p.set(cut)
	tx := editByHand(t, address, l, page+"edited")
	_, err := tx.Exec(t.Context(), `UPDATE notices SET xid = '3'`)
	ok(t, errors.Join(err, tx.Commit(t.Context())))
	p.set(pass)
	testbed.Eventually(t, "the edit arrives", func() bool { return n.follow(l.Code) == page+"edited" })
}

// The links lie in many windows, with gaps between them.
func testRanking(t *testing.T, server *pgtest.Server) {
	address, r := server.Database(t), rand.New(rand.NewPCG(3, 4))
	e, err := Open(t.Context(), address, Options{})
	ok(t, err)
	n := newNode(t, e)
	var want []store.Link
	for _, last := range []int{0, windowBlocks*blockLinks - 10, 3*windowBlocks*blockLinks - 1, 1 << 33} {
		ok(t, pgtest.Exec(address, fmt.Sprint(`UPDATE shorten SET last_number = `, last)))
		for range 20 {
			want = append(want, n.add(store.Link{URL: page, Imported: store.Clicks{People: r.Int64N(4)}}))
		}
	}
	for _, reverse := range []bool{false, true} {
		q := store.Query{Sort: store.ByClicks, Reverse: reverse, Limit: 9}
		slices.SortFunc(want, func(a, b store.Link) int { return q.Compare(a.Position(q.Sort), b.Position(q.Sort)) })
		for part := range slices.Chunk(want, q.Limit) {
			got, err := n.List(t.Context(), q)
			ok(t, err)
			equal(t, "a page", got, part)
			q.After = new(part[len(part)-1].Position(q.Sort))
		}
	}
}

func testCompaction(t *testing.T, server *pgtest.Server) {
	address := server.Database(t)
	nodes := []*node{serve(t, address), serve(t, address)}
	const rounds, links = 10, 300
	at := time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC)
	together(len(nodes), func(i int) {
		for range rounds {
			for link := range uint64(links) {
				nodes[i].Click(1+link*link*7, at, store.Visitor{})
			}
			nodes[i].all(store.Newest) // It stores the clicks.
			if err := nodes[i].engine.tidy(t.Context()); err != nil {
				t.Error(err)
			}
		}
	})
	for link, want := range map[uint64]int64{store.AllLinks: 2 * rounds * links, 1: 2 * rounds, 2: 0, 1 + 299*299*7: 2 * rounds} {
		total, err := nodes[0].engine.Total(t.Context(), link)
		ok(t, err)
		stats, err := nodes[1].Stats(t.Context(), link, store.Period{From: at, To: at.Add(time.Hour), Zone: time.UTC})
		ok(t, err)
		equal(t, fmt.Sprint("the clicks of link ", link), []int64{total.People, stats.Clicks}, []int64{want, want})
	}
}
