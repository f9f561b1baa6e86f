package store

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"strings"
	"time"
)

// An Interval is the length of one point of a series.
type Interval string

// The intervals of a series.
const (
	Hourly  Interval = "hour"
	Daily   Interval = "day"
	Monthly Interval = "month"
)

// The limits of one answer.
const (
	MaxPoints = 10_000
	MaxYears  = 100
	topLength = 50
)

// A Period is the time from From up to To, cut into intervals in Zone.
type Period struct {
	From, To time.Time
	Zone     *time.Location
	Interval Interval // chosen to fit if empty
}

// Stats are the clicks of a period. All but BotClicks count people only. The
// lists cover the UTC days that the period touches; an empty name is unknown.
type Stats struct {
	Clicks    int64     `json:"clicks"`
	BotClicks int64     `json:"bot_clicks"`
	From      time.Time `json:"from"`
	To        time.Time `json:"to"`
	Interval  Interval  `json:"interval"`
	Series    []Point   `json:"series"`
	Referrers []Share   `json:"referrers"`
	Countries []Share   `json:"countries"`
	Browsers  []Share   `json:"browsers"`
	Systems   []Share   `json:"systems"`
	Devices   []Share   `json:"devices"`
}

// A Point is the clicks of one interval.
type Point struct {
	Start  time.Time `json:"start"`
	Clicks int64     `json:"clicks"`
}

// A Share is the clicks of one referrer, country or the like.
type Share struct {
	Name   string `json:"name"`
	Clicks int64  `json:"clicks"`
}

// Stats returns the clicks of a link, or of AllLinks, the newest included.
func (s *Store) Stats(ctx context.Context, link uint64, p Period) (Stats, error) {
	series, err := p.series()
	if err != nil {
		return Stats{}, err
	}
	first, last := QuarterOf(p.From), QuarterOf(p.To.Add(-time.Nanosecond))
	stats := Stats{From: first.start().In(p.Zone), To: (last + 1).start().In(p.Zone), Interval: p.Interval, Series: series}
	var lists [byDevice + 1]map[string]int64
	for d := range lists {
		lists[d] = map[string]int64{}
	}
	s.FlushClicks(ctx)
	err = s.Engine.Rollups(ctx, link, first.Day(), last.Day(), func(day Day, rollup Rollup) {
		for _, c := range rollup {
			if c.dimension > botsByQuarter {
				lists[c.dimension][c.name] += c.n
			} else if q := Quarter(day)*quartersPerDay + Quarter(c.name[0]); first <= q && q <= last {
				stats.count(q, c)
			}
		}
	})
	stats.Referrers, stats.Countries, stats.Browsers = top(lists[byReferrer]), top(lists[byCountry]), top(lists[byBrowser])
	stats.Systems, stats.Devices = top(lists[bySystem]), top(lists[byDevice])
	return stats, err
}

func (s *Stats) count(q Quarter, c count) {
	if c.dimension == botsByQuarter {
		s.BotClicks += c.n
		return
	}
	next := sort.Search(len(s.Series), func(i int) bool { return s.Series[i].Start.After(q.start()) })
	s.Series[max(next-1, 0)].Clicks += c.n
	s.Clicks += c.n
}

func top(counts map[string]int64) []Share {
	shares := make([]Share, 0, len(counts))
	for name, n := range counts {
		shares = append(shares, Share{name, n})
	}
	slices.SortFunc(shares, func(a, b Share) int {
		return cmp.Or(cmp.Compare(b.Clicks, a.Clicks), strings.Compare(a.Name, b.Name))
	})
	return shares[:min(len(shares), topLength)]
}

// series checks the period, chooses its interval, and returns its empty points.
func (p *Period) series() ([]Point, error) {
	const day = 24 * time.Hour
	switch span := p.To.Sub(p.From); {
	case span <= 0:
		return nil, Invalid("from", "from must be before to")
	case p.From.Unix() < 0 || p.From.Year() > 3000 || span > MaxYears*366*day:
		return nil, Invalid("from", "a period starts between 1970 and 3000, and lasts at most %d years", MaxYears)
	case p.Interval == "" && span <= 2*day:
		p.Interval = Hourly
	case p.Interval == "" && span <= 190*day:
		p.Interval = Daily
	case p.Interval == "":
		p.Interval = Monthly
	case p.Interval != Hourly && p.Interval != Daily && p.Interval != Monthly:
		return nil, Invalid("interval", "interval must be hour, day or month, not %.40q", p.Interval)
	}
	var series []Point
	for start := p.boundary(p.From, 0); start.Before(p.To); start = p.boundary(start, 1) {
		if len(series) == MaxPoints {
			return nil, Invalid("interval", "that is more than %d points; ask for a shorter period or a longer interval", MaxPoints)
		}
		series = append(series, Point{Start: start})
	}
	return series, nil
}

// boundary returns the start of the interval that holds t, or of the one after.
func (p *Period) boundary(t time.Time, later int) time.Time {
	t = t.In(p.Zone)
	switch year, month, day := t.Date(); p.Interval {
	case Monthly:
		return StartOfDay(year, month+time.Month(later), 1, p.Zone)
	case Daily:
		return StartOfDay(year, month, day+later, p.Zone)
	}
	sinceHour := time.Duration(t.Minute())*time.Minute + time.Duration(t.Second())*time.Second + time.Duration(t.Nanosecond())
	return t.Add(time.Duration(later)*time.Hour - sinceHour)
}

// StartOfDay returns the first moment of a day, which is not midnight where
// summer time skips that.
func StartOfDay(year int, month time.Month, day int, zone *time.Location) time.Time {
	start := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if start.Hour() >= 12 || start.Day() != time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Day() {
		if _, change := start.ZoneBounds(); change.After(start) && change.Sub(start) <= 24*time.Hour {
			return change
		}
	}
	return start
}
