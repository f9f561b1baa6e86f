package web

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"shorten/internal/api"
	"shorten/server"
	"shorten/store"
)

// A statsView is the clicks of a period, and the means to ask for others.
type statsView struct {
	form
	api.Stats
	Subject    url.Values // what the form of dates must send along
	Ranges     []choice
	Filters    []choice // each leads to the page without it
	Custom     bool
	Compared   bool // false for all time, which has no period before it
	Zone       string
	Chart      chart
	Breakdowns []breakdown
	CSV        string
}

// A statsPage is the page that shows some stats.
type statsPage struct {
	path  string
	query url.Values // with the period and the filters
	ref   api.Ref
}

// statsPage returns the page at path, whose subject names its link or links.
func (c *call) statsPage(path string, subject url.Values, ref api.Ref) statsPage {
	kept := []string{"range", "from", "to"}
	for _, list := range api.FilterLists() {
		kept = append(kept, list.Parameter)
	}
	for _, name := range kept {
		if value := c.query.Get(name); value != "" {
			subject = with(subject, name, value)
		}
	}
	return statsPage{path, subject, ref}
}

// statsQuery returns what a page asks for, and the name of its range if it has no dates.
func (c *call) statsQuery(page statsPage) (q api.StatsQuery, chosen string) {
	q = api.ReadStatsQuery(page.query)
	q.Zone = c.zone.String()
	if q.From != "" || q.To != "" {
		return q, ""
	}
	chosen = cmp.Or(page.query.Get("range"), "30d")
	now := time.Now().In(c.zone)
	q.From = map[string]string{
		"24h": "24h", "7d": c.daysAgo(6), "30d": c.daysAgo(29), "90d": c.daysAgo(89),
		"1y": time.Date(now.Year(), now.Month()-11, 1, 0, 0, 0, 0, time.UTC).Format(time.DateOnly),
	}[chosen]
	return q, chosen
}

func (c *call) stats(page statsPage) (statsView, error) {
	return c.statsFrom(page, func(ctx context.Context, q api.StatsQuery) (api.Stats, error) {
		return c.srv.Stats(ctx, c.who, page.ref, q)
	})
}

func (c *call) statsFrom(page statsPage, load func(context.Context, api.StatsQuery) (api.Stats, error)) (statsView, error) {
	q, chosen := c.statsQuery(page)
	stats, err := load(c.r.Context(), q)
	if err != nil && !errors.Is(err, store.ErrInvalid) {
		return statsView{}, err
	}
	view := statsView{
		form: c.form(c.query, err, "from", "to"), Stats: stats, Chart: newChart(stats.Series, stats.Interval),
		Subject: with(with(with(page.query, "range"), "from"), "to"), Zone: q.Zone, Custom: chosen == "", Compared: q.From != "",
		Ranges: choices(chosen, "24h", "24h", "7d", "7d", "30d", "30d", "90d", "90d", "1y", "1y", "all", "All"),
		CSV:    c.address(page.path, with(page.query, "format", "csv")),
	}
	view.Action = c.address(page.path, nil)
	for i, r := range view.Ranges {
		view.Ranges[i].Value = c.address(page.path, with(view.Subject, "range", r.Value))
	}
	for _, list := range api.FilterLists() {
		if name := q.Filters[list.Parameter]; name != "" {
			label := sentence(list.Parameter) + ": " + shareLabel(list, name)
			view.Filters = append(view.Filters, choice{Value: c.address(page.path, with(page.query, list.Parameter)), Label: label})
		}
	}
	view.Breakdowns = c.breakdowns(page, &stats)
	return view, nil
}

// wantsCSV reports whether the page's stats are asked for as a file.
func (c *call) wantsCSV() bool { return c.query.Get("format") == "csv" }

func (c *call) sendCSV(page statsPage) error {
	q, _ := c.statsQuery(page)
	stats, err := c.srv.Stats(c.r.Context(), c.who, page.ref, q)
	if err == nil {
		server.SendStatsCSV(c.w, &stats)
	}
	return err
}

// An overviewView is the data of the page with the clicks of many links.
type overviewView struct {
	Care    careView
	Stats   statsView
	Tag     string
	Domains []choice   // empty if there is only one
	Kept    url.Values // what the form of tag and domain must send along
}

func (c *call) overview() error {
	subject := url.Values{}
	for _, name := range []string{"tag", "domain"} {
		if value := strings.TrimSpace(c.query.Get(name)); value != "" {
			subject.Set(name, value)
		}
	}
	page := c.statsPage("/-/overview", subject, api.Ref{Domain: subject.Get("domain")})
	if c.wantsCSV() {
		return c.sendCSV(page)
	}
	stats, err := c.stats(page)
	if err != nil {
		return err
	}
	view := overviewView{Stats: stats, Tag: subject.Get("tag"), Kept: with(with(page.query, "tag"), "domain")}
	if domains := c.srv.Config().Domains; len(domains) > 1 {
		pairs := []string{"", "All domains"}
		for _, domain := range domains {
			pairs = append(pairs, domain.Host, domain.Host)
		}
		view.Domains = choices(page.ref.Domain, pairs...)
	}
	if view.Care, err = c.care(); err != nil {
		return err
	}
	c.render(stats.status(), "overview", "Overview", view)
	return nil
}
