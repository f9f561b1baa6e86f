package api

import (
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"

	"shorten/store"
)

// NoName selects, in a filter, the entry of a list whose name is empty.
const NoName = "(none)"

// A StatsQuery selects clicks. From and To are instants, dates, of which To
// includes the whole day, or spans before now.
type StatsQuery struct {
	From, To string
	Zone     string // an IANA name or an offset; UTC if empty
	Interval string
	Tag      string
	Filters  map[string]string // by the Parameter of a StatsList; an empty value is no filter
}

// ReadStatsQuery is the inverse of Values.
func ReadStatsQuery(v url.Values) StatsQuery {
	q := StatsQuery{
		From: v.Get("from"), To: v.Get("to"), Zone: v.Get("tz"), Interval: v.Get("interval"), Tag: v.Get("tag"),
		Filters: map[string]string{},
	}
	for _, list := range FilterLists() {
		q.Filters[list.Parameter] = v.Get(list.Parameter)
	}
	return q
}

// Values returns the query's parameters.
func (q StatsQuery) Values() url.Values {
	pairs := []string{"from", q.From, "to", q.To, "tz", q.Zone, "interval", q.Interval, "tag", q.Tag}
	for parameter, name := range q.Filters {
		pairs = append(pairs, parameter, name)
	}
	return values(pairs...)
}

// Stats are the clicks of a period.
type Stats struct {
	store.Stats
	// ImportedClicks have no dates and no visitors, so they are in no period and pass no filter.
	ImportedClicks int64 `json:"imported_clicks"`
}

// Trend compares the total with that of the period before, which must not be 0.
func (s Stats) Trend() string {
	percent := math.Round(100 * float64(s.Clicks-s.PreviousClicks) / float64(s.PreviousClicks))
	switch {
	case percent > 0:
		return fmt.Sprintf("up %.0f%%", percent)
	case percent < 0:
		return fmt.Sprintf("down %.0f%%", -percent)
	}
	return "level"
}

// A StatsList describes one of the lists in Stats.
type StatsList struct {
	Name      string // in JSON and CSV
	Title     string
	Unnamed   string // what the entry with the empty name stands for
	Parameter string // that filters by an entry
	Dimension store.Dimension
	Of        func(*Stats) []store.Share
}

// LinkList describes the list of the top links. It has no filter, since each link has stats of its own.
func LinkList() StatsList {
	return StatsList{Name: "links", Title: "Top links", Of: func(s *Stats) []store.Share { return s.Links }}
}

// StatsLists returns all lists, in the order in which they are shown.
func StatsLists() []StatsList { return append([]StatsList{LinkList()}, FilterLists()...) }

// FilterLists returns the lists by whose entries clicks can be filtered.
func FilterLists() []StatsList {
	return []StatsList{
		{"codes", "Codes", "unknown", "via", store.DimCode, func(s *Stats) []store.Share { return s.Codes }},
		{"sources", "Sources", "none", "source", store.DimSource, func(s *Stats) []store.Share { return s.Sources }},
		{"destinations", "Destinations", "no rule or split", "destination", store.DimDestination, func(s *Stats) []store.Share { return s.Destinations }},
		{"referrers", "Referrers", "direct", "referrer", store.DimReferrer, func(s *Stats) []store.Share { return s.Referrers }},
		{"countries", "Countries", "unknown", "country", store.DimCountry, func(s *Stats) []store.Share { return s.Countries }},
		{"browsers", "Browsers", "unknown", "browser", store.DimBrowser, func(s *Stats) []store.Share { return s.Browsers }},
		{"systems", "Systems", "unknown", "system", store.DimSystem, func(s *Stats) []store.Share { return s.Systems }},
		{"devices", "Devices", "unknown", "device", store.DimDevice, func(s *Stats) []store.Share { return s.Devices }},
	}
}

// EmptyName is how the entry with the empty name is printed, such as (direct). A filter takes it like NoName.
func (l StatsList) EmptyName() string { return "(" + l.Unnamed + ")" }

// Tells reports whether the list says more than the total and the list of links do.
func (l StatsList) Tells(s *Stats) bool {
	return slices.ContainsFunc(l.Of(s), func(share store.Share) bool {
		if share.Name == "" || share.Name == store.NotRecorded {
			return false
		}
		repeatsLink := slices.ContainsFunc(s.Links, func(link store.Share) bool { return link.Name == share.Name })
		return l.Dimension != store.DimCode || !repeatsLink
	})
}

// Caveats says in sentences where days that an older version stored make the figures inexact.
func (s Stats) Caveats() (sentences []string) {
	if len(s.CutDays) > 0 {
		sentences = append(sentences, "The lists count the clicks of all of "+someDays(s.CutDays)+
			", even those outside this period: an older version kept them by whole days.")
	}
	if len(s.SkippedDays) > 0 {
		sentences = append(sentences, "Clicks of "+someDays(s.SkippedDays)+
			" are left out: an older version kept too little of them for this filter.")
	}
	return sentences
}

func someDays(dates []string) string {
	if len(dates) <= 2 {
		return strings.Join(dates, " and ") + " (UTC)"
	}
	return fmt.Sprintf("%d days from %s to %s (UTC)", len(dates), dates[0], dates[len(dates)-1])
}
