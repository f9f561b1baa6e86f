package storetest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"shorten/store"
)

// A visit is one click, as a test remembers it and no engine does.
type visit struct {
	link    *store.Link
	at      time.Time
	visitor store.Visitor
	route   store.Route
}

func (v visit) name(d store.Dimension) string {
	return []string{
		v.visitor.Referrer, v.visitor.Country, v.visitor.Browser, v.visitor.System, v.visitor.Device,
		v.route.Source, v.route.Destination, cmp.Or(v.route.Code, v.link.Generated), v.route.Domain.Name(),
	}[d]
}

func (v visit) passes(q store.StatsQuery) bool {
	for d, name := range q.Filter {
		if v.name(d) != name || v.visitor.Bot && d <= store.DimDestination {
			return false
		}
	}
	return q.Links.Has(v.link.ID)
}

func listsOf(stats store.Stats) [][]store.Share {
	return [][]store.Share{
		stats.Referrers, stats.Countries, stats.Browsers, stats.Systems, stats.Devices, stats.Sources, stats.Destinations, stats.Codes, stats.Links,
	}
}

func sumOf(shares []store.Share) (sum int64) {
	for _, share := range shares {
		sum += share.Clicks
	}
	return sum
}

// checkAgainstVisits compares random questions with what a count of the single
// visits gives, before, between and after compactions.
func checkAgainstVisits(s *site) {
	random := rand.New(rand.NewPCG(18, 1))
	var links []*store.Link
	for i := range 300 {
		links = append(links, &store.Link{URL: fmt.Sprint(page, i), Aliases: []string{fmt.Sprint("flyer-", i)}})
	}
	_, err := s.store.Create(s.Context(), admin(), links, false)
	s.ok(err)
	start := time.Date(2025, 3, 28, 0, 0, 0, 0, time.UTC)
	moment := func() time.Time { return start.Add(time.Duration(random.Int64N(int64(72 * time.Hour)))) }
	var visits []visit
	for round := range 5 {
		for range 3000 {
			v := visit{link: links[pick(random, 7, 150, random.IntN(20), random.IntN(300), random.IntN(300))], at: moment()}
			v.visitor = store.Visitor{
				Bot: random.IntN(9) == 0, Referrer: pick(random, "", "a.example", fmt.Sprint(random.IntN(70), ".example")),
				Country: pick(random, "", "DE", "JP"), Browser: pick(random, "Safari", "Firefox"), System: "iOS", Device: pick(random, "mobile", "tv"),
			}
			v.route = store.Route{
				Domain: store.DomainID(v.link.ID % 2), Code: pick(random, "", v.link.Aliases[0]),
				Source: pick(random, "", "poster"), Destination: pick(random, "", page+"a", page+"b"),
			}
			s.store.ClickVia(v.link.ID, v.at, v.visitor, v.route)
			visits = append(visits, v)
		}
		s.store.FlushClicks(s.Context())
		if round%2 == 1 || round == 4 {
			s.compact()
		}
		for range 25 {
			zone := time.FixedZone("", pick(random, 0, 23, -14)*15*60)
			from := pick(random, start, moment())
			q := store.StatsQuery{Filter: store.Filter{}, Period: store.Period{
				From: from, To: from.Add(time.Minute + time.Duration(random.IntN(80))*time.Hour), Zone: zone, Interval: pick(random, store.Hourly, store.Daily),
			}}
			example := visits[random.IntN(len(visits))]
			q.Links = pick(random, nil, nil, store.LinkSet{example.link.ID}, idsOf([]store.Link{*links[3], *links[7], *links[200]}), everyThird(links))
			for range random.IntN(3) {
				d := store.Dimension(random.IntN(int(store.DimDomain) + 1))
				q.Filter[d] = example.name(d)
			}
			s.checkAnswer(q, visits)
		}
	}
}

func everyThird(links []*store.Link) (ids store.LinkSet) {
	for i := 1; i < len(links); i += 3 {
		ids = append(ids, links[i].ID)
	}
	return ids
}

func (s *site) checkAnswer(q store.StatsQuery, visits []visit) {
	stats, err := s.store.QueryStats(s.Context(), q)
	s.ok(err)
	var people, bots, previous int64
	points := make([]int64, len(stats.Series))
	counts := make([]map[string]int64, store.DimCode+2)
	for i := range counts {
		counts[i] = map[string]int64{}
	}
	for _, v := range visits {
		switch {
		case !v.passes(q) || !v.at.Before(stats.To) || v.at.Before(stats.From.Add(-stats.To.Sub(stats.From))):
		case v.at.Before(stats.From) && v.visitor.Bot:
		case v.at.Before(stats.From):
			previous++
		case v.visitor.Bot:
			bots++
		default:
			people++
			next := slices.IndexFunc(stats.Series, func(p store.Point) bool { return p.Start.After(v.at) })
			if next < 0 {
				next = len(points)
			}
			points[next-1]++
			for d := range store.DimCode + 1 {
				counts[d][v.name(d)]++
			}
			counts[store.DimCode+1][v.link.Code]++
		}
	}
	what := fmt.Sprintf("%+v", q)
	s.equal("the totals of "+what, []int64{stats.Clicks, stats.BotClicks, stats.PreviousClicks}, []int64{people, bots, previous})
	s.equal("the series of "+what, series(stats), points)
	for i, list := range listsOf(stats) {
		s.equal(fmt.Sprint("the sum of list ", i, " of ", what), sumOf(list), people)
		least := people
		for place, share := range list {
			if share.Name == store.Other && place == len(list)-1 {
				break
			}
			s.equal(fmt.Sprint(share.Name, " in ", what), share.Clicks, min(counts[i][share.Name], least))
			least = share.Clicks
			delete(counts[i], share.Name)
		}
		for name, clicks := range counts[i] {
			if clicks > least {
				s.Errorf("%s has %d clicks, but is missing from %v of %s", name, clicks, list, what)
			}
		}
	}
}

// checkErasure purges a link whose destinations are in rollups, in the log and in
// memory, while another link has one of them too.
func checkErasure(s *site) {
	purged, other := s.add(store.Link{URL: page + "purged"}), s.add(store.Link{URL: page + "other"})
	at := time.Date(2024, 5, 1, 12, 0, 0, 0, time.UTC)
	click := func() {
		for day := range 2 {
			s.store.ClickVia(purged.ID, at.AddDate(0, 0, day), store.Visitor{Country: "DE"}, store.Route{Destination: page + "secret"})
			s.store.ClickVia(purged.ID, at.AddDate(0, 0, day), store.Visitor{Country: "DE"}, store.Route{Destination: page + "shared"})
			s.store.ClickVia(other.ID, at.AddDate(0, 0, day), store.Visitor{Country: "DE"}, store.Route{Destination: page + "shared"})
		}
	}
	click()
	s.store.FlushClicks(s.Context())
	s.compact()
	click()
	s.store.FlushClicks(s.Context())
	s.must(s.store.Purge(s.Context(), admin(), purged.ID))
	click() // These visitors were on their way.
	period := store.Period{From: at, To: at.AddDate(0, 0, 3), Zone: time.UTC}
	for _, when := range []string{"at once", "compacted"} {
		stats := s.stats(store.AllLinks, period)
		s.equal("destinations, "+when, stats.Destinations, []store.Share{{Clicks: 12}, {Name: page + "shared", Clicks: 6}})
		s.equal("countries, "+when, stats.Countries, []store.Share{{Name: "DE", Clicks: 18}})
		s.compact()
	}
}

// checkFlood invents referrers and sources, beside some real ones.
func checkFlood(s *site) {
	const flood, real = 20_000, 40
	l, at := s.add(store.Link{URL: page + "flooded"}), time.Date(2023, 5, 1, 0, 0, 0, 0, time.UTC)
	for i := range flood {
		if i%(flood/real) == 0 {
			s.store.ClickVia(l.ID, at, store.Visitor{Referrer: "real.example", Country: "DE"}, store.Route{Source: "flyer"})
			s.store.FlushClicks(s.Context())
		}
		s.store.ClickVia(l.ID, at, store.Visitor{Referrer: fmt.Sprintf("%0200d.example", i)}, store.Route{Source: fmt.Sprintf("%0100d", i)})
	}
	s.store.FlushClicks(s.Context())
	s.compact()
	stored, day := 0, store.QuarterOf(at).Day()
	s.ok(s.engine.Rollups(s.Context(), store.LinkSet{l.ID}, day, day, func(_ store.Day, record []byte) error {
		stored += len(record)
		return nil
	}))
	if stored > 350*store.MaxNames {
		s.Errorf("a flood takes %d bytes", stored)
	}
	stats := s.stats(l.ID, store.Period{From: at, To: at.Add(time.Hour), Zone: time.UTC})
	s.equal("the real ones", []store.Share{stats.Referrers[0], stats.Sources[0]}, []store.Share{{Name: "real.example", Clicks: real}, {Name: "flyer", Clicks: real}})
	for _, list := range listsOf(stats) {
		s.equal("a flooded list's sum", sumOf(list), int64(flood+real))
	}
}
