package store

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"time"
)

// A StatsQuery asks for the clicks of some links in a period.
type StatsQuery struct {
	Period
	Links   LinkSet
	Filter  Filter
	Domains Domains // A link outside the first is named by its short URL.
}

// Stats are the clicks of a period. All but BotClicks count people only. The
// series adds up to Clicks, and so does each list unless there are CutDays. In a
// list an empty name is unknown, and a last entry Other stands for all that
// have no entry of their own.
type Stats struct {
	Clicks    int64 `json:"clicks"`
	BotClicks int64 `json:"bot_clicks"`
	// PreviousClicks are those of the equally long period that ends at From.
	PreviousClicks int64     `json:"previous_clicks"`
	From           time.Time `json:"from"`
	To             time.Time `json:"to"`
	Interval       Interval  `json:"interval"`
	Series         []Point   `json:"series"`
	Links          []Share   `json:"links"`
	Codes          []Share   `json:"codes"`
	Sources        []Share   `json:"sources"`
	Destinations   []Share   `json:"destinations"`
	Referrers      []Share   `json:"referrers"`
	Countries      []Share   `json:"countries"`
	Browsers       []Share   `json:"browsers"`
	Systems        []Share   `json:"systems"`
	Devices        []Share   `json:"devices"`
	// CutDays are the UTC dates, stored by format 1, that have clicks both in and
	// outside the period. The lists from Referrers on count all of those.
	CutDays []string `json:"cut_days,omitempty"`
	// SkippedDays are the UTC dates, stored by format 1, with clicks that are left
	// out of this period or the previous, because the filter cannot be applied to them.
	SkippedDays []string `json:"skipped_days,omitempty"`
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

// Stats returns all the clicks in a period of a link, or of AllLinks.
func (s *Store) Stats(ctx context.Context, link uint64, p Period) (Stats, error) {
	q := StatsQuery{Period: p}
	if link != AllLinks {
		q.Links = LinkSet{link}
	}
	return s.QueryStats(ctx, q)
}

// QueryStats returns the clicks that a query selects, the newest included.
func (s *Store) QueryStats(ctx context.Context, q StatsQuery) (Stats, error) {
	series, err := q.series()
	if err != nil {
		return Stats{}, err
	}
	if err := s.resolveCodeFilter(ctx, &q); err != nil {
		return Stats{}, err
	}
	s.FlushClicks(ctx)
	c := newCounter(&q, series)
	if err := c.read(ctx, s.engine); err != nil {
		return Stats{}, err
	}
	stats := Stats{
		Clicks: c.total.People, BotClicks: c.total.Bots, PreviousClicks: c.previousPeople,
		From: c.first.start().In(q.Zone), To: (c.last + 1).start().In(q.Zone), Interval: q.Interval, Series: series,
		Sources: c.lists[DimSource].top(), Destinations: c.lists[DimDestination].top(),
		Referrers: c.lists[DimReferrer].top(), Countries: c.lists[DimCountry].top(),
		Browsers: c.lists[DimBrowser].top(), Systems: c.lists[DimSystem].top(), Devices: c.lists[DimDevice].top(),
		CutDays: dates(c.cutDays), SkippedDays: dates(c.skippedDays),
	}
	return stats, s.listLinks(ctx, &q, c, &stats)
}

// resolveCodeFilter rewrites a filter by a generated code, which rollups store
// as the empty code of its link.
func (s *Store) resolveCodeFilter(ctx context.Context, q *StatsQuery) error {
	code := q.Filter[DimCode]
	id, wellFormed := s.codec.Number(code)
	if !wellFormed || !q.Links.Has(id) {
		return nil
	}
	links, err := s.engine.LinksByID(ctx, LinkSet{id})
	if err != nil || len(links) == 0 || links[0].Generated != code {
		return err
	}
	q.Links, q.Filter = LinkSet{id}, maps.Clone(q.Filter)
	q.Filter[DimCode] = ""
	return nil
}

// listLinks fills in the top links and the top codes.
func (s *Store) listLinks(ctx context.Context, q *StatsQuery, c *counter, stats *Stats) error {
	top, runnerUp := c.byLink.top()
	ids := LinkSet(slices.Sorted(maps.Keys(top)))
	if len(ids) == 0 {
		stats.Links, stats.Codes = []Share{}, []Share{}
		return nil
	}
	links, err := s.engine.LinksByID(ctx, ids)
	if err != nil {
		return err
	}
	byCode, err := s.codesOfTop(ctx, q, c, top)
	if err != nil {
		return err
	}
	linkList, codeList := nameCounts{}, nameCounts{}
	for i := range links {
		l := &links[i]
		linkList.add(q.nameOf(l), top[l.ID])
		left := top[l.ID] // The second reading may have seen newer clicks.
		for code, clicks := range byCode[l.ID] {
			counted := min(*clicks, left)
			left -= counted
			if code == "" {
				code = l.Generated
			}
			if counted >= runnerUp { // A code of a link that was not read may have more.
				codeList.add(code, counted)
			}
		}
	}
	codeList.add(NotRecorded, c.summarized)
	linkList.fillUp(stats.Clicks)
	codeList.fillUp(stats.Clicks)
	stats.Links, stats.Codes = linkList.top(), codeList.top()
	return nil
}

// codesOfTop returns the clicks by code of the top links. No code has more
// clicks than its link, so the top codes are among those.
func (s *Store) codesOfTop(ctx context.Context, q *StatsQuery, c *counter, top map[uint64]int64) (map[uint64]nameCounts, error) {
	if c.byCode != nil {
		return c.byCode, nil
	}
	codes := newCodeCounter(q, slices.Sorted(maps.Keys(top)))
	if !c.onlyGenerated || c.summarized > 0 {
		return codes.byCode, codes.readRollups(ctx, s.engine)
	}
	for link, clicks := range top {
		codes.codesOf(link).add("", clicks)
	}
	return codes.byCode, nil
}

func (q *StatsQuery) nameOf(l *Link) string {
	if len(q.Domains) == 0 || l.Domain == q.Domains[0].ID {
		return l.Code
	}
	return q.Domains.ByID(l.Domain).ShortURL(l.Code)
}

func dates(days map[Day]bool) (list []string) {
	for _, day := range slices.Sorted(maps.Keys(days)) {
		list = append(list, day.date())
	}
	return list
}

// HasSummaries reports whether any clicks were stored by format 1, which did not record their domain.
func (s *Store) HasSummaries(ctx context.Context) (bool, error) {
	found := errors.New("found")
	err := s.engine.Summaries(ctx, LinkSet{AllLinks}, 0, math.MaxInt32-1, func(uint64, Day, Summary) error { return found })
	if errors.Is(err, found) {
		return true, nil
	}
	return false, err
}
