package storetest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"shorten/store"
)

// walk reads every page of a query.
func (s *site) walk(q store.Query) (all []store.Link) {
	s.Helper()
	for {
		links, err := s.store.List(s.Context(), q)
		s.ok(err)
		if len(links) > q.Limit {
			s.Fatalf("a page of %d links, for a limit of %d", len(links), q.Limit)
		}
		if n := len(links) - 1; n > 0 && q.Full(n, store.SizeOf(links[:n])) {
			s.Fatalf("a page goes on beyond %d bytes", q.Bytes)
		}
		all = append(all, links...)
		if !q.Full(len(links), store.SizeOf(links)) {
			return all
		}
		q.After = new(links[len(links)-1].Position(q.Sort))
	}
}

func (s *site) allPages(q store.Query) (all []store.Link) {
	s.Helper()
	for page, err := range s.store.Pages(s.Context(), q) {
		s.ok(err)
		all = append(all, page...)
	}
	return all
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// populate stores links of every sort, with many ties, and returns them.
func (s *site) populate(r *rand.Rand, n int) []store.Link {
	var links []*store.Link
	for owner := range store.Owner(3) {
		batch := make([]*store.Link, n/3)
		for i := range batch {
			batch[i] = &store.Link{
				URL:       page + pick(r, "a", "B", "50%25_off", "50x25yoff", `back\slash`, strings.Repeat("long", 40)) + strconv.Itoa(r.IntN(9)),
				Title:     pick(r, "", "", "Zebra", "apple", "Äpfel", "İstanbul", "\u212Aelvin"),
				Tags:      pick(r, nil, nil, []string{"work"}, []string{"Work", "é"}, []string{"é", "work", "workshop"}),
				CreatedAt: pick(r, time.Time{}, time.Unix(r.Int64N(5), 0).UTC()),
				Imported:  store.Clicks{People: pick[int64](r, 0, 0, 0, 1, 300), Bots: pick[int64](r, 0, 0, 2, 400)},
				Deleted:   r.IntN(10) == 0,
				Options:   pick(r, store.Options{}, store.Options{}, store.Options{ExpiresAt: inHours(-1)}, store.Options{StartsAt: inHours(1)}, store.Options{MaxClicks: 1}),
			}
			if r.IntN(4) == 0 {
				batch[i].Code = fmt.Sprint(pick(r, "Slug-", "slug-", "ü-"), len(links)+i)
			}
		}
		who := admin()
		who.Owner = owner
		_, err := s.store.Create(s.Context(), who, batch, false)
		s.ok(err)
		links = append(links, batch...)
	}
	all := make([]store.Link, len(links))
	for i, l := range links {
		for range pick(r, 0, 0, 1, 2, 5) {
			s.store.Click(l.ID, time.Now(), store.Visitor{})
			l.Total.People++
		}
		if all[i] = *l; i%100 == 0 && !l.Deleted {
			all[i] = s.edit(l.ID, func(l *store.Link) {
				l.Rename(fmt.Sprint("renamed-", i))
				l.URL, l.Title, l.Tags, l.Options = page+"moved", "Moved", []string{"work"}, store.Options{ExpiresAt: inHours(-1)}
			})
			all[i].Total = l.Total // An edit does not wait for the newest clicks.
		}
	}
	return all
}

func testList(s *site) {
	r := rand.New(rand.NewPCG(1, 2))
	all := s.populate(r, 1200)
	filters := []store.Query{
		{}, {Tagged: true}, {Owner: new(store.Admins)}, {Owner: new(store.Strangers), Search: "apple", Tags: []string{"work"}},
		{Tags: []string{"work", "é"}}, {Tags: []string{"wor"}}, {Tags: []string{"\x00"}},
	}
	scattered := &store.IDSet{IDs: []uint64{all[3].ID, all[4].ID, all[510].ID, all[1100].ID, all[1199].ID + 700}}
	filters = append(filters, store.Query{Within: scattered, State: store.AnyState}, store.Query{Within: scattered, Owner: new(store.Owner(2))})
	for _, state := range append(store.States(), store.AnyState) {
		filters = append(filters, store.Query{State: state})
	}
	for _, text := range []string{"%25_", `\`, "äpfel", "kelvin", "slug-1", "moved", "nowhere", "long7", "1\nzebra", "\x00\xff", "work zebra", "é shop apple"} {
		filters = append(filters, store.Query{Search: text})
	}
	for _, q := range filters {
		q.Now = time.Now()
		want := slices.DeleteFunc(slices.Clone(all), func(l store.Link) bool { return !q.Matches(&l) })
		for _, q.Sort = range allSorts() {
			for _, q.Reverse = range []bool{false, true} {
				q.Limit, q.Bytes = 1+len(want)/(2+r.IntN(6)), pick(r, 0, 0, 100*len(want))
				slices.SortFunc(want, func(a, b store.Link) int { return q.Compare(a.Position(q.Sort), b.Position(q.Sort)) })
				for _, got := range [][]store.Link{s.walk(q), s.allPages(q)} {
					if !slices.EqualFunc(got, want, func(a, b store.Link) bool { return a.ID == b.ID && a.Total == b.Total }) {
						s.Errorf("%+v: %d links, want %d, or another order, or other totals", q, len(got), len(want))
					}
				}
			}
		}
	}
	var kept int
	var clicks store.Clicks
	for _, l := range all {
		if !l.Deleted {
			kept, clicks = kept+1, clicks.Plus(l.Total)
		}
	}
	counted, summed, err := s.store.Count(s.Context())
	s.ok(err)
	s.equal("the count", []any{counted, summed}, []any{kept, clicks})
	s.equal("whole links", s.walk(store.Query{State: store.AnyState, Sort: store.Newest, Reverse: true, Limit: 500}), all)
	s.Run("Search", func(t *testing.T) { testSearch(&site{T: t, store: s.store}) })
	s.Run("Large", func(t *testing.T) { testLargeLinks(&site{T: t, store: s.store}) })
}
