package service

import (
	"cmp"
	"context"
	"strings"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

// Stats returns the clicks of a link, or of all links if ref has no code. With
// no start, the period reaches back to the link's arrival or the first link's.
func (s *Service) Stats(ctx context.Context, who Caller, ref api.Ref, q api.StatsQuery) (api.Stats, error) {
	l, err := s.statsSubject(ctx, who, ref)
	if err != nil {
		return api.Stats{}, err
	}
	period, err := parsePeriod(q, l.AddedAt)
	if err != nil {
		return api.Stats{}, err
	}
	stats, err := s.store.Stats(ctx, l.ID, period)
	return api.Stats{Stats: stats, ImportedClicks: l.Imported.People}, err
}

func (s *Service) statsSubject(ctx context.Context, who Caller, ref api.Ref) (store.Link, error) {
	if ref.Code != "" {
		return s.find(ctx, who, ref)
	}
	if err := who.Need(store.RoleRead); err != nil {
		return store.Link{}, err
	}
	all := store.Link{ID: store.AllLinks, AddedAt: time.Now()}
	var err error
	if all.Imported, err = s.store.Imported(ctx); err != nil {
		return store.Link{}, err
	}
	first, err := s.store.List(ctx, store.Query{State: store.AnyState, Sort: store.Newest, Reverse: true, Limit: 1})
	if len(first) > 0 {
		all.AddedAt = first[0].AddedAt
	}
	return all, err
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
		return p, err
	}
	if p.From = p.To.Add(-24 * time.Hour); beginning.Before(p.To) {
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
