package web

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

const (
	pageLength = 25
	sparkDays  = 14
)

// A row is a link in a list.
type row struct {
	api.Link
	Page       string // its address
	Base       string // what stands before the code
	Created    moment
	TagLinks   []choice
	Spark      string // an SVG path
	Selectable bool
	Ticked     bool
}

// A choice is an option of a select, or a link that picks something.
type choice struct {
	Value, Label string
	Chosen       bool
}

// choices takes values and labels in turn.
func choices(chosen string, pairs ...string) (all []choice) {
	for pair := range slices.Chunk(pairs, 2) {
		all = append(all, choice{pair[0], pair[1], pair[0] == chosen})
	}
	return all
}

// rows returns the rows of the list that a query selects. Each leads to its link's
// page and from there back, and each tag to the list narrowed to that tag.
func (c *call) rows(links []api.Link, list url.Values) []row {
	filter := with(list, "cursor")
	period := api.StatsQuery{From: c.daysAgo(sparkDays - 1), Zone: c.zone.String(), Interval: string(store.Daily)}
	rows := make([]row, len(links))
	for i, link := range links {
		rows[i] = row{Link: link, Created: c.moment(&link.CreatedAt), Spark: spark(make([]store.Point, sparkDays))}
		rows[i].Page = c.address("/-/link", c.namingIn(list, link))
		rows[i].Base = strings.TrimSuffix(readable(link.ShortURL), link.Code)
		for _, tag := range link.Tags {
			tags := append(without(filter["tag"], tag), tag)
			rows[i].TagLinks = append(rows[i].TagLinks, choice{Value: c.address("/-/links", with(filter, "tag", tags...)), Label: tag})
		}
		if link.Clicks > 0 {
			// If this fails, the row has no chart rather than a wrong one.
			stats, _ := c.srv.Stats(c.r.Context(), c.who, api.Ref{Domain: link.Domain, Code: link.Code}, period)
			rows[i].Spark = spark(stats.Series)
		}
	}
	return rows
}

func (c *call) daysAgo(days int) string {
	year, month, day := time.Now().In(c.zone).Date()
	return time.Date(year, month, day-days, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

func without(list []string, items ...string) []string {
	unwanted := map[string]bool{}
	for _, item := range items {
		unwanted[item] = true
	}
	return slices.DeleteFunc(slices.Clone(list), func(item string) bool { return unwanted[item] })
}

type listView struct {
	form
	Search                string
	States, Sorts         []choice
	Tags                  []choice // each leads to the list without it
	Rows                  []row
	Filtered              bool
	Deleted               bool
	Count                 string
	First, Previous, Next string
}

func (c *call) linkQuery() api.LinkQuery {
	q := api.LinkQuery{Search: c.query.Get("q"), State: c.query.Get("state"), Sort: c.query.Get("sort"), Cursor: c.query.Get("cursor")}
	for _, tag := range c.query["tag"] {
		if tag = strings.TrimSpace(tag); tag != "" && !slices.Contains(q.Tags, tag) {
			q.Tags = append(q.Tags, tag)
		}
	}
	return q
}

func (c *call) list() error { return c.showList(nil, nil) }

func (c *call) showList(values url.Values, problem error) error {
	q := c.linkQuery()
	here := q.Values()
	filter := with(here, "cursor")
	q.Limit = pageLength
	found, err := c.srv.Links(c.r.Context(), c.who, q)
	if err == nil && len(found.Links) == 0 && q.Cursor != "" {
		// The rows of the last page are gone, so the one before it is shown.
		q.Cursor = found.Previous
		here.Set("cursor", q.Cursor)
		found, err = c.srv.Links(c.r.Context(), c.who, q)
	}
	if err != nil {
		return err
	}
	total, err := c.countLinks(q, found)
	if err != nil {
		return err
	}
	view := listView{
		form: c.form(values, problem), Search: q.Search, Rows: c.rows(found.Links, here), Count: total,
		Filtered: q.Search != "" || q.State != "" || len(q.Tags) > 0, Deleted: q.State == string(store.Deleted),
		States: choices(q.State, "", "Any state", "active", "Active", "scheduled", "Scheduled", "expired", "Expired",
			"used_up", "Used up", "deleted", "Deleted"),
		Sorts: choices(q.Sort, "", "Newest", "oldest", "Oldest", "clicks", "Most clicks", "created", "Date created",
			"code", "Slug", "title", "Title", "url", "Destination"),
	}
	view.Action = c.address("/-/links", here)
	for i := range view.Rows {
		view.Rows[i].Selectable = c.who.MayCreate()
		view.Rows[i].Ticked = slices.Contains(values["link"], shownValue(view.Rows[i].Link))
	}
	for _, tag := range q.Tags {
		view.Tags = append(view.Tags, choice{Value: c.address("/-/links", with(filter, "tag", without(q.Tags, tag)...)), Label: tag})
	}
	if found.Previous != "" {
		view.First = c.address("/-/links", filter)
		view.Previous = c.address("/-/links", with(filter, "cursor", found.Previous))
	}
	if found.Next != "" {
		view.Next = c.address("/-/links", with(filter, "cursor", found.Next))
	}
	c.render(view.status(), "links", "Links", view)
	return nil
}

// countLinks words how many links a query selects. That takes a second search
// only if they do not fit one page.
func (c *call) countLinks(q api.LinkQuery, found api.LinkPage) (string, error) {
	if found.Previous == "" && found.Next == "" {
		return count(int64(len(found.Links)), "link"), nil
	}
	links, exact, err := c.srv.CountLinks(c.r.Context(), c.who, q)
	if !exact {
		return "More than " + count(int64(links), "link"), err
	}
	return count(int64(links), "link"), err
}
