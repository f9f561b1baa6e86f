package service

import (
	"cmp"
	"context"
	"strings"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

// Stats returns the clicks of a link. If ref has no code, they are those of all
// links that the caller may see, or of those with q's tag or in ref's domain. With
// no start, the period reaches back to the arrival of the first of the links.
func (s *Service) Stats(ctx context.Context, who Caller, ref api.Ref, q api.StatsQuery) (api.Stats, error) {
	subject, err := s.statsSubject(ctx, who, ref, q.Tag)
	if err != nil {
		return api.Stats{}, err
	}
	period, err := parsePeriod(q, subject.since)
	if err != nil {
		return api.Stats{}, err
	}
	filter, err := parseFilter(q)
	if err != nil {
		return api.Stats{}, err
	}
	if subject.domain != nil {
		filter[store.DimDomain] = subject.domain.Name()
	}
	query := store.StatsQuery{Period: period, Links: subject.links, Filter: filter, Domains: s.config.Domains}
	if err := s.resolveVia(ctx, &query); err != nil {
		return api.Stats{}, err
	}
	stats, err := s.store.QueryStats(ctx, query)
	return api.Stats{Stats: stats, ImportedClicks: subject.imported}, err
}

func parsePeriod(q api.StatsQuery, beginning time.Time) (p store.Period, err error) {
	now := time.Now()
	ago := func(span time.Duration) time.Time { return now.Add(-span) }
	p = store.Period{To: now.Add(time.Nanosecond), Interval: store.Interval(q.Interval)}
	if p.Zone, err = ParseZone(q.Zone); err != nil {
		return p, err
	}
	if date, notDate := time.Parse(time.DateOnly, q.To); notDate == nil {
		p.To = store.StartOfDay(date.Year(), date.Month(), date.Day()+1, p.Zone)
	} else if q.To != "" {
		if p.To, err = api.ParseTime("to", q.To, p.Zone, ago); err != nil {
			return p, err
		}
	}
	if q.From != "" {
		p.From, err = api.ParseTime("from", q.From, p.Zone, ago)
		if err == nil && q.To == "" && p.From.After(now) {
			err = store.Invalid("from", "from is in the future, where there are no clicks yet")
		}
		return p, err
	}
	p.From = p.To.Add(-24 * time.Hour)
	if beginning.Before(p.To) {
		p.From = beginning
	}
	return p, nil
}

// ParseZone reads an IANA name or an offset such as +05:30. Empty is UTC.
func ParseZone(name string) (*time.Location, error) {
	// A query turns a plus into a space.
	if t, err := time.Parse("-07:00", strings.Replace(name, " ", "+", 1)); err == nil {
		if _, offset := t.Zone(); offset%(15*60) == 0 {
			return time.FixedZone("", offset), nil
		}
	}
	zone, err := time.LoadLocation(cmp.Or(name, "UTC"))
	if err != nil || name == "Local" {
		return nil, store.Invalid("tz", "unknown time zone %.60q; use a name such as Europe/Berlin, or an offset such as +05:30", name)
	}
	return zone, nil
}
