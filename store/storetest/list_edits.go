package storetest

import (
	"maps"
	"math/rand/v2"
	"slices"

	"shorten/store"
)

// checkTags compares the counts of tags with those of all the links, oldest first.
func (s *site) checkTags(all []store.Link) {
	s.Helper()
	for _, owner := range []*store.Owner{nil, new(store.Admins), new(store.Owner(2)), new(store.Owner(9))} {
		const sample = 20
		want, newest, tagged := store.TagCounts{}, store.TagCounts{}, 0
		for _, l := range slices.Backward(all) {
			if l.Deleted || len(l.Tags) == 0 || owner != nil && l.Owner != *owner {
				continue
			}
			for _, tag := range l.Tags {
				want.Of(tag).Add(l.Total)
				if tagged < sample {
					newest.Of(tag).Add(store.Clicks{})
				}
			}
			tagged++
		}
		got, err := s.store.Tags(s.Context(), store.TagQuery{Owner: owner})
		s.ok(err)
		s.equal("the tags", got, want)

		got, err = s.store.Tags(s.Context(), store.TagQuery{Owner: owner, Newest: sample})
		s.ok(err)
		for _, tag := range slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(newest))) {
			if count := got.Of(tag); count.Links < newest.Of(tag).Links || count.Links > want.Of(tag).Links || count.Clicks != (store.Clicks{}) {
				s.Errorf("a sample has %+v for the tag %q, of which the newest links have %d", *count, tag, newest.Of(tag).Links)
			}
		}
	}
}

// checkFirstPages compares the first page of every order with the sorted links.
func (s *site) checkFirstPages(all []store.Link) {
	s.Helper()
	q := store.Query{State: store.AnyState, Limit: 3}
	all = slices.Clone(all)
	for _, q.Sort = range allSorts() {
		for _, q.Reverse = range []bool{false, true} {
			slices.SortFunc(all, func(a, b store.Link) int { return q.Compare(a.Position(q.Sort), b.Position(q.Sort)) })
			got, err := s.store.List(s.Context(), q)
			s.ok(err)
			s.equal("the first page by "+string(q.Sort), idsOf(got), idsOf(all[:q.Limit]))
		}
	}
}

func allSorts() []store.Sort { return append(store.Sorts(), store.ByVisits) }

// Whatever an engine keeps to make lists quick must follow every kind of change.
func testListsFollowEdits(s *site) {
	r := rand.New(rand.NewPCG(3, 4))
	all := s.populate(r, 2100)
	for round := range 30 {
		l := &all[r.IntN(len(all))]
		total := l.Total
		// Each text lies beyond all earlier ones, at one end of the order.
		extreme := pick(r, string(rune('9'-round%10))+"0"[:round/10%2], string(rune('Я'+round*8)))
		switch {
		case l.Purged():
		case l.Deleted:
			*l = s.must(s.store.Purge(s.Context(), admin(), l.ID))
		case round%5 == 0:
			*l = s.remove(l.ID)
		default:
			*l = s.edit(l.ID, pick(r,
				func(l *store.Link) { l.Title, l.URL = extreme, pick(r, "http://", "https://z")+l.URL[len("https://"):] },
				func(l *store.Link) { l.Rename(extreme + "-" + string(rune('a'+round%26))) },
				func(l *store.Link) { l.Tags = pick(r, nil, []string{extreme}, []string{"work", extreme}) },
				func(l *store.Link) { l.Owner = store.Admins },
			))
		}
		l.Total = total
		s.checkTags(all)
		if round%3 == 2 {
			s.checkFirstPages(all)
		}
	}
}
