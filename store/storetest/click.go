package storetest

import (
	"context"
	"time"
	_ "time/tzdata" // The zones must not depend on the machine.

	"shorten/store"
)

// compact makes an engine do now what it may put off about clicks.
func (s *site) compact() {
	if engine, ok := s.engine.(interface{ Compact(context.Context) error }); ok {
		s.ok(engine.Compact(s.Context()))
	}
}

func (s *site) stats(link uint64, p store.Period) store.Stats {
	s.Helper()
	stats, err := s.store.Stats(s.Context(), link, p)
	s.ok(err)
	return stats
}

func series(stats store.Stats) (clicks []int64) {
	for _, p := range stats.Series {
		clicks = append(clicks, p.Clicks)
	}
	return clicks
}

func testClicks(s *site) {
	l, other := s.add(store.Link{URL: page, Imported: store.Clicks{People: 100}}), s.add(store.Link{URL: page})
	start := time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC)
	period := store.Period{From: start, To: start.AddDate(0, 0, 3), Zone: time.UTC, Interval: store.Daily}
	phone := store.Visitor{Referrer: "example.org", Country: "DE", Browser: "Safari", System: "iOS", Device: "mobile"}
	for n := int64(1); n <= 3; n++ {
		together(20, func(int) bool {
			s.store.Click(l.ID, start, phone)
			return true
		})
		s.store.Click(l.ID, period.To.Add(-time.Second), store.Visitor{})
		s.store.Click(l.ID, period.To, phone)
		s.store.Click(l.ID, start, store.Visitor{Bot: true, Referrer: "bots.example"})
		s.store.Click(other.ID, start.AddDate(0, 0, 1), phone)
		for _, when := range []string{"at once", "compacted"} {
			stats := s.stats(l.ID, period)
			s.equal("the total, "+when, s.get(l.Code).Total, store.Clicks{People: 100 + 22*n, Bots: n})
			s.equal("the sums, "+when, []int64{stats.Clicks, stats.BotClicks}, []int64{21 * n, n})
			s.equal("the series, "+when, series(stats), []int64{20 * n, 0, n})
			s.equal("all links, "+when, series(s.stats(store.AllLinks, period)), []int64{20 * n, n, n})
			for name, list := range map[string][]store.Share{
				"example.org": stats.Referrers, "DE": stats.Countries, "Safari": stats.Browsers, "iOS": stats.Systems, "mobile": stats.Devices,
			} {
				s.equal("a list, "+when, list, []store.Share{{Name: name, Clicks: 20 * n}, {Clicks: n}})
			}
			s.compact()
		}
	}
	checkErasure(s)
	checkFlood(s)
	checkAgainstVisits(s)
}

func testZones(s *site) {
	for _, c := range []struct {
		zone  string
		month time.Month
		day   int
		hours []int64 // of three days from that one
	}{
		{"Europe/Berlin", time.March, 28, []int64{24, 23, 24}},
		{"America/New_York", time.October, 31, []int64{24, 25, 24}},
		{"America/Havana", time.March, 7, []int64{24, 23, 24}},
		{"Asia/Kolkata", time.June, 1, []int64{24, 24, 24}},
		{"Asia/Kathmandu", time.June, 1, []int64{24, 24, 24}},
	} {
		zone, err := time.LoadLocation(c.zone)
		s.ok(err)
		l := s.add(store.Link{URL: page})
		p := store.Period{From: store.StartOfDay(2026, c.month, c.day, zone), To: store.StartOfDay(2026, c.month, c.day+3, zone), Zone: zone}
		for at := p.From.Add(-5 * time.Hour); at.Before(p.To.Add(5 * time.Hour)); at = at.Add(time.Hour) {
			s.store.Click(l.ID, at, store.Visitor{})
		}
		p.Interval = store.Daily
		s.equal("days in "+c.zone, series(s.stats(l.ID, p)), c.hours)
		s.compact()
		p.Interval = store.Hourly
		hours := map[int64]int64{}
		for _, clicks := range series(s.stats(l.ID, p)) {
			hours[clicks]++
		}
		s.equal("hours in "+c.zone, hours, map[int64]int64{1: c.hours[0] + c.hours[1] + c.hours[2]})
	}
}
