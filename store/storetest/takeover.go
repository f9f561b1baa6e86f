package storetest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"testing"

	"shorten/store"
)

// twoDomains makes the store serve a default domain and a second one, and
// returns the search order of each.
func (s *site) twoDomains() (orders [][]store.DomainID) {
	settings, err := s.store.Remember(s.Context(), func(settings *store.Settings) {
		settings.Domains = settings.Domains.Serving([]*url.URL{{Scheme: "https", Host: "a.example"}, {Scheme: "https", Host: "b.example"}})
	})
	s.ok(err)
	for _, d := range settings.Domains {
		orders = append(orders, settings.Domains.SearchOrder(d))
	}
	return orders
}

func testTakeovers(s *site) {
	s.twoDomains()
	generated := s.add(store.Link{URL: page}).Code
	forwards := store.Options{ForwardPath: true}
	for _, l := range []store.Link{{Code: "docs"}, {Code: "team/docs"}, {Code: "gh", Options: forwards}, {Code: "jobs", Domain: 1}} {
		l.URL = page
		s.add(l)
	}
	for _, c := range []struct {
		link store.Link
		want error
	}{
		{store.Link{Code: "docs", Domain: 1}, store.ErrConflict},
		{store.Link{Code: generated, Domain: 1}, store.ErrConflict},
		{store.Link{Code: "free", Aliases: []string{"DOCS"}}, store.ErrConflict},
		{store.Link{Code: "docs."}, store.ErrConflict},
		{store.Link{Code: "team", Options: forwards}, store.ErrConflict},
		{store.Link{Code: "gh/mine"}, store.ErrConflict},
		{store.Link{Code: "JOBS"}, store.ErrConflict},
		{store.Link{Code: "jobs"}, nil},
		{store.Link{Code: "team"}, nil},
		{store.Link{Code: "team/mine"}, nil},
		{store.Link{Code: "Promo", Aliases: []string{"sale"}}, nil},
	} {
		c.link.URL = page + "mine"
		_, outcome := s.try(creator(1), c.link, true)
		s.fails(fmt.Sprint(c.link.Codes(), " on domain ", c.link.Domain), outcome.Err, c.want)
	}
	edit := func(code string, edit func(*store.Link)) error {
		_, err := s.store.Edit(s.Context(), creator(1), s.get(code).ID, func(l *store.Link) error { edit(l); return nil })
		return err
	}
	s.fails("forwarding by an edit", edit("team", func(l *store.Link) { l.ForwardPath = true }), store.ErrConflict)

	s.ok(edit("sale", func(l *store.Link) { l.Code, l.Aliases, l.Title = "sale", nil, "edited" }))
	promo := s.add(store.Link{URL: page, Code: "promo"})
	undone, err := s.store.Undo(s.Context(), creator(1), new(s.get("sale")))
	s.ok(err)
	s.equal("the undo", []any{undone.Codes(), undone.LostCodes, undone.Title}, []any{[]string{"sale"}, []string{"Promo"}, ""})
	s.equal("the other spelling", s.visit("Promo").ID, promo.ID)
}

// RunTakeoverProperty makes random changes as several owners. None but
// an admin's may alter where an address of another owner's link leads.
func RunTakeoverProperty(t *testing.T, harness Harness, seed uint64) {
	t.Run(fmt.Sprint("TakeoverStory", seed), func(t *testing.T) {
		testTakeoverProperty(newSite(t, harness, store.Codes{}), rand.New(rand.NewPCG(seed, 0)))
	})
}

func testTakeoverProperty(s *site, random *rand.Rand) {
	// Few words in many spellings make the links meet often. "1" is a generated code.
	family := [][]string{
		{"team", "Team", "TEAM", "teAm"}, {"gh", "GH", "1"}, {"café", "CAFÉ", "cafe\u0301", "cafE\u0301"}, {"é", "e\u0301", "É", "é\uFE0F"},
	}[random.IntN(4)]
	var slugs, addresses []string
	for _, word := range family {
		for _, ending := range []string{"", ".", "/docs", "/Docs", "/docs/a"} {
			slugs = append(slugs, word+ending)
		}
		for _, ending := range []string{"", ".", "..", "/", "+", "/x", "/docs", "/Docs", "/DOCS", "/docs.", "/Docs/x", "/docs/a", "/docs/A"} {
			addresses = append(addresses, word+ending)
		}
	}
	orders := s.twoDomains()
	leads := func() map[string]store.Link {
		found := map[string]store.Link{}
		for host, order := range orders {
			for _, address := range addresses {
				l, _, err := s.store.Resolve(s.Context(), order, address)
				if !errors.Is(err, store.ErrNotFound) {
					s.ok(err)
					found[fmt.Sprintf("%+q on host %d", address, host)] = l
				}
			}
		}
		return found
	}
	var story []string
	owners := []store.Actor{admin(), creator(1), creator(1), creator(2)}
	links := []store.Link{s.add(store.Link{URL: page, Options: store.Options{ForwardPath: random.IntN(2) == 0}})}
	before, accepted := leads(), 0
	for range 40 {
		who := owners[random.IntN(len(owners))]
		step, err := s.randomChange(random, who, &links, slugs[random.IntN(len(slugs))])
		if errors.Is(err, store.ErrConflict) || errors.Is(err, store.ErrInvalid) {
			continue
		}
		s.ok(err)
		story = append(story, fmt.Sprintf("\nowner %d: %s", who.Owner, step))
		after := leads()
		for address, old := range before {
			if who.Owner != store.Admins && old.Owner != who.Owner && after[address].ID != old.ID {
				s.Fatalf("%s led to link %d and now leads to link %d, after:%s", address, old.ID, after[address].ID, story)
			}
		}
		before = after
		if who.Owner != store.Admins {
			accepted++
		}
	}
	if accepted == 0 {
		s.Error("every change by a key was refused")
	}
}

// randomChange creates a link, or changes one of the actor's, and describes that.
func (s *site) randomChange(random *rand.Rand, who store.Actor, links *[]store.Link, slug string) (step string, err error) {
	l := &(*links)[random.IntN(len(*links))]
	if l.Owner != who.Owner {
		wanted := store.Link{URL: page, Domain: store.DomainID(random.IntN(2)), Options: store.Options{ForwardPath: random.IntN(2) == 0}}
		if random.IntN(5) > 0 {
			wanted.Code = slug
		}
		made, outcome := s.try(who, wanted, true)
		if outcome.Err == nil {
			*links = append(*links, made)
		}
		return describe("create", made), outcome.Err
	}
	edit := func(edit func(*store.Link)) (store.Link, error) {
		return s.store.Edit(s.Context(), who, l.ID, func(l *store.Link) error { edit(l); return nil })
	}
	var changed store.Link
	switch step = []string{"alias", "rename", "drop", "forward", "delete", "undo", "undo"}[random.IntN(7)]; step {
	case "alias":
		changed, err = edit(func(l *store.Link) { l.Aliases = append(l.Aliases, slug) })
	case "rename":
		changed, err = edit(func(l *store.Link) { l.Rename(slug) })
	case "drop":
		changed, err = edit(func(l *store.Link) { l.Aliases = nil })
	case "forward":
		changed, err = edit(func(l *store.Link) { l.ForwardPath = !l.ForwardPath })
	case "delete":
		changed, err = s.store.Delete(s.Context(), who, l.ID)
	case "undo":
		var undone store.Undone
		undone, err = s.store.Undo(s.Context(), who, l)
		changed = undone.Link
	}
	return describe(step, changed), err
}

func describe(step string, l store.Link) string {
	return fmt.Sprintf("%s gives link %d on domain %d the codes %+q, forwarding %t", step, l.ID, l.Domain, l.Codes(), l.ForwardPath)
}
