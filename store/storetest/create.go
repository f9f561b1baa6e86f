package storetest

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"shorten/store"
	"shorten/store/bolt"
)

func inHours(n time.Duration) time.Time {
	return time.Now().Add(n * time.Hour).Truncate(time.Second).UTC()
}

func testCreate(s *site) {
	plain := s.add(store.Link{URL: page})
	s.equal("the first code", plain.Code, "1")
	s.equal("the plain link", s.get("1"), plain)

	full := s.add(store.Link{
		Code: strings.Repeat("🦊", store.MaxSlug), Aliases: []string{"a/b", "é"}, URL: page + strings.Repeat("x", 32000),
		Title: "Füchse", Tags: []string{"b", "a"}, CreatedAt: inHours(-900), Imported: store.Clicks{People: 7, Bots: 2},
		Options: store.Options{
			StartsAt: inHours(-1), ExpiresAt: inHours(1), MaxClicks: 9, PasswordHash: store.Locked, RedirectStatus: 307,
			ForwardQuery: true, ForwardPath: true, Rules: []store.Rule{{OS: []string{"ios"}, URL: page}, {Country: []string{"DE"}, Deny: true}},
			Extras: store.Extras{Split: []store.Split{{URL: page, Percent: 5}}, Card: &store.Card{Title: "Füchse"}, FallbackURL: page},
		},
	})
	for _, code := range full.Codes() {
		s.equal("the full link", s.get(code), full)
		visited := s.visit(code)
		visited.Total = full.Total
		s.equal("the full link, visited", visited, full)
	}
	for _, code := range []string{"2", "nothing", "\x00", "\xff", ""} {
		_, err := s.store.Get(s.Context(), home(), code)
		s.fails(strconv.Quote(code), err, store.ErrNotFound)
	}
	_, err := s.store.Get(s.Context(), []store.DomainID{1}, "1")
	s.fails("another domain", err, store.ErrNotFound)
	_, err = s.tryEdit(99, func(l *store.Link) { l.Title = "x" })
	s.fails("editing no link", err, store.ErrNotFound)
}

func testBatch(s *site) {
	links := []*store.Link{
		{URL: page, Reusable: true}, {URL: page, Code: "bad slug"}, {URL: page, Reusable: true},
		{URL: page, Code: "3"}, {URL: page, Aliases: []string{"3"}}, {URL: page, Code: "1"}, {URL: page},
	}
	const mixed = 7
	for i := range 3000 {
		links = append(links, &store.Link{URL: page + strconv.Itoa(i), Reusable: true})
	}
	outcomes, err := s.store.Create(s.Context(), admin(), links, false)
	s.ok(err)
	for i, want := range [mixed]error{1: store.ErrInvalid, 4: store.ErrConflict, 5: store.ErrConflict} {
		s.fails(fmt.Sprint("link ", i), outcomes[i].Err, want)
	}
	s.equal("the repeat", []any{outcomes[2].Created, links[2].Code}, []any{false, "1"})
	s.equal("the code after the slug", links[mixed-1].Code, "4")
	for i := mixed; i < len(links); i += 97 {
		s.equal("a link of the batch", s.get(links[i].Code), *links[i])
	}
	s.equal("links stored", len(s.walk(store.Query{Sort: store.Newest, Limit: 1000})), 3003)
}

func testReuse(s *site) {
	base := store.Link{URL: page, Title: "t", Tags: []string{"a", "b"}, Reusable: true}
	first := s.add(base)
	for _, c := range []struct {
		name   string
		who    store.Actor
		vary   func(*store.Link)
		reused bool
	}{
		{"the same", admin(), func(*store.Link) {}, true},
		{"tags in another order", admin(), func(l *store.Link) { l.Tags = []string{"b", "a"} }, true},
		{"another owner", creator(1), func(*store.Link) {}, false},
		{"another domain", admin(), func(l *store.Link) { l.Domain = 1 }, false},
		{"another URL", admin(), func(l *store.Link) { l.URL += "x" }, false},
		{"another title", admin(), func(l *store.Link) { l.Title = "T" }, false},
		{"other tags", admin(), func(l *store.Link) { l.Tags = []string{"a"} }, false},
		{"no reuse", admin(), func(l *store.Link) { l.Reusable = false }, false},
		{"the same, after all those", admin(), func(*store.Link) {}, true},
	} {
		l := base.Clone()
		c.vary(&l)
		l, outcome := s.try(c.who, l, false)
		s.ok(outcome.Err)
		s.equal(c.name, []bool{l.ID == first.ID, !outcome.Created}, []bool{c.reused, c.reused})
	}

	s.edit(first.ID, func(l *store.Link) { l.Title = "edited" })
	s.must(s.undo(first.Code))
	second := s.add(base)
	s.equal("an edited link is reused", second.ID == first.ID, false)
	s.equal("its successor", s.add(base).ID, second.ID)
	s.remove(second.ID)
	s.equal("a deleted link is reused", s.add(base).ID == second.ID, false)
}

func testConcurrentReuse(s *site) {
	const urls, callers = 8, 16
	answers := together(urls*callers, func(i int) string {
		l, outcome := s.try(admin(), store.Link{URL: page + strconv.Itoa(i%urls), Reusable: true}, false)
		return fmt.Sprint(l.URL, " ", l.Code, " ", outcome)
	})
	want := map[string]int{}
	for _, l := range s.walk(store.Query{Sort: store.Newest, Limit: 100}) {
		want[fmt.Sprint(l.URL, " ", l.Code, " ", store.Outcome{Created: true})] = 1
		want[fmt.Sprint(l.URL, " ", l.Code, " ", store.Outcome{})] = callers - 1
	}
	s.equal("answers", answers, want)
	s.equal("links", len(want)/2, urls)
}

func testDefaultExpiry(s *site) {
	expiring := func(url string, at time.Time) store.Link {
		return s.add(store.Link{URL: url, Reusable: true, Renews: !at.IsZero(), Options: store.Options{ExpiresAt: at}})
	}
	sooner, later := inHours(1), inHours(2)
	first := expiring(page, sooner)
	s.equal("the renewed link", expiring(page, later).ID, first.ID)
	s.equal("its expiry", s.visit(first.Code).ExpiresAt, later)
	s.equal("its expiry after a shorter default", expiring(page, sooner).ExpiresAt, later)
	s.equal("its history", actions(s.history(first.Code)), []store.Action{store.ActionRenew, store.ActionCreate})
	s.equal("the link with no default", expiring(page, time.Time{}).ID, first.ID)
	s.equal("its expiry after that", expiring(page, later).ExpiresAt, time.Time{})

	lapsed := expiring(page+"old", inHours(-1))
	successors := together(8, func(int) uint64 {
		l, _ := s.try(admin(), store.Link{URL: lapsed.URL, Reusable: true, Renews: true, Options: store.Options{ExpiresAt: later}}, false)
		return l.ID
	})
	s.equal("successors of a lapsed link", successors, map[uint64]int{expiring(lapsed.URL, later).ID: 8})
	s.equal("answers with the lapsed link", successors[lapsed.ID], 0)
	s.equal("the lapsed link", s.get(lapsed.Code), lapsed)
}

func testSlugsAndGeneratedCodes(s *site) {
	s.add(store.Link{URL: page, Code: "4", Aliases: []string{"5"}})
	s.add(store.Link{URL: page, Code: "6", Domain: 1})
	s.equal("the code before the slugs", s.add(store.Link{URL: page}).Code, "3")
	seventh := s.add(store.Link{URL: page})
	s.equal("the code after the slugs", seventh.Code, "7")
	s.equal("the code after its own alias", s.add(store.Link{URL: page, Aliases: []string{"8"}}).Code, "9")
	s.edit(seventh.ID, func(l *store.Link) { l.Aliases = []string{"a"} })
	s.equal("the code after an added alias", s.add(store.Link{URL: page}).Code, "b")

	_, outcome := s.try(admin(), store.Link{URL: page, Code: "3"}, true)
	clash, ok := errors.AsType[*store.Clash](outcome.Err)
	if !ok || clash.Code != "3" || clash.Holder.Code != "3" {
		s.Errorf("a slug that is a generated code: %v", outcome)
	}
	_, err := s.tryEdit(seventh.ID, func(l *store.Link) { l.Rename("3") })
	s.fails("renaming to a generated code", err, store.ErrConflict)
	s.add(store.Link{URL: page, Code: "3", Domain: 1})
	// The link with the number 1 has a slug, so the code is free.
	s.equal("a code that was never given", s.add(store.Link{URL: page, Code: "1"}).ID, s.visit("1").ID)
}

func testConcurrentSlugs(s *site) {
	codes := together(120, func(i int) string {
		l := store.Link{URL: page}
		if i%3 != 0 {
			l.Code = strconv.FormatInt(int64(i%35+1), 36)
		}
		l, outcome := s.try(admin(), l, false)
		if outcome.Err != nil {
			s.fails("a contested slug", outcome.Err, store.ErrConflict)
			return ""
		}
		return l.Code
	})
	delete(codes, "")
	stored := map[string]int{}
	for _, l := range s.walk(store.Query{Sort: store.Newest, Limit: 200}) {
		stored[l.Code] = 1
		s.equal("the holder of "+l.Code, s.visit(l.Code).ID, l.ID)
	}
	s.equal("codes answered", codes, stored)
}

func testDryRun(s *site) {
	s.add(store.Link{Code: "taken", URL: page})
	s.add(store.Link{URL: page, Reusable: true})
	run := func(create func(context.Context, store.Actor, []*store.Link, bool) ([]store.Outcome, error)) (said []string) {
		outcomes, err := create(s.Context(), admin(), []*store.Link{
			{Code: "new", URL: page}, {Code: "new", URL: page}, {Code: "free", Aliases: []string{"taken"}, URL: page},
			{URL: page, Reusable: true}, {URL: page + "x", Reusable: true}, {URL: page + "x", Reusable: true}, {Code: "a\x00", URL: page},
		}, false)
		s.ok(err)
		for _, outcome := range outcomes {
			said = append(said, fmt.Sprint(outcome.Created, outcome.Err))
		}
		return said
	}
	dryRun, err := s.store.StartDryRun(bolt.NewScratch)
	s.ok(err)
	predicted := run(dryRun.Create)
	s.ok(dryRun.Close())
	_, err = s.store.Get(s.Context(), home(), "new")
	s.fails("a link of the dry run", err, store.ErrNotFound)
	s.equal("the dry run", predicted, run(s.store.Create))
}
