package storetest

import (
	"fmt"
	"time"

	"shorten/store"
)

func testOrigins(s *site) {
	row := func(origin string) store.Link { return store.Link{URL: page, Reusable: true, Origin: origin} }
	first, second := s.add(row("a\x00\xff")), s.add(row("b"))
	s.equal("two origins share a link", first.ID == second.ID, false)
	s.equal("the link that a request with no origin gets", s.add(row("")).ID, first.ID)

	again := func(when string) {
		s.Helper()
		for _, old := range []store.Link{first, second} {
			l := row(old.Origin)
			l.Code = old.Code // The origin counts before a code that is taken.
			clashes, err := s.engine.Clashes(s.Context(), []*store.Link{new(l)})
			s.ok(err)
			if clashes[0] == nil {
				s.Fatalf("no clash is foreseen %s", when)
			}
			s.equal("the clash "+when, []any{clashes[0].Code, clashes[0].Holder.ID}, []any{"", old.ID})
			l, outcome := s.try(admin(), l, false)
			s.equal("the answer "+when, []any{outcome, l.ID, l.Origin}, []any{store.Outcome{}, old.ID, old.Origin})
		}
	}
	again("at once")
	s.edit(first.ID, func(l *store.Link) { l.URL += "edited" })
	again("after an edit")
	s.must(s.undo(first.Code))
	again("after an undo")
	s.remove(first.ID)
	again("after a deletion")
	s.must(s.store.Purge(s.Context(), admin(), second.ID))
	again("after a purge")
	s.reopen()
	again("after a restart")

	byHand := s.add(store.Link{URL: page + "by-hand", Reusable: true})
	s.equal("a row that repeats a link with no origin", s.add(store.Link{URL: byHand.URL, Reusable: true, Origin: "c"}).ID, byHand.ID)

	outcomes, err := s.store.Create(s.Context(), admin(), []*store.Link{new(row("d")), new(row("e")), new(row("d")), new(row("e"))}, false)
	s.ok(err)
	s.equal("one batch", outcomes, []store.Outcome{{Created: true}, {Created: true}, {}, {}})
}

func testImportedClicks(s *site) {
	l := s.add(store.Link{URL: page, Imported: store.Clicks{People: 100, Bots: 3}})
	s.add(store.Link{URL: page, Imported: store.Clicks{People: 20}})
	for _, when := range []string{"at once", "compacted"} {
		s.store.Click(l.ID, time.Now(), store.Visitor{})
		s.store.Click(l.ID, time.Now(), store.Visitor{Bot: true})
		s.get(l.Code) // It stores the clicks.
		imported, err := s.store.Imported(s.Context())
		s.ok(err)
		s.equal("the imported clicks, "+when, imported, store.Clicks{People: 120, Bots: 3})
		s.compact()
	}
}

func testConcurrentOrigins(s *site) {
	const origins, callers, batchSize = 4, 6, 150 // A large batch has a transaction of its own.
	created := together(origins*callers, func(i int) int {
		links := make([]*store.Link, batchSize)
		for n := range links {
			links[n] = &store.Link{URL: fmt.Sprint(page, n%7), Reusable: n%2 == 0, Origin: fmt.Sprint(i%origins, "/", n)}
		}
		outcomes, err := s.store.Create(s.Context(), admin(), links, false)
		s.fails("a batch", err, nil)
		count := 0
		for _, outcome := range outcomes {
			s.fails("a link", outcome.Err, nil)
			if outcome.Created {
				count++
			}
		}
		return count
	})
	total := 0
	for count, batches := range created {
		total += count * batches
	}
	s.equal("links said to be new", total, origins*batchSize)
	s.equal("links stored", len(s.walk(store.Query{Sort: store.Newest, Limit: 1000})), origins*batchSize)
}
