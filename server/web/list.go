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

// A choice is an option of a select, or a link that picks something.
type choice struct {
	Value, Label string
	Chosen       bool
}

// choices returns options from alternating values and labels, and marks the one whose
// value is chosen.
func choices(chosen string, pairs ...string) (all []choice) {
	for pair := range slices.Chunk(pairs, 2) {
		all = append(all, choice{pair[0], pair[1], pair[0] == chosen})
	}
	return all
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

// A listView is the data of the page that lists links.
type listView struct {
	form
	Search                string
	Checks                []choice // empty until a check has run
	Owners                []choice // empty until there are users
	States, Sorts         []choice
	Tags                  []choice // each leads to the list without it
	Rows                  []row
	Filtered              bool
	Deleted               bool
	Count                 string
	First, Previous, Next string
	ReplacePage           string
	LastBulk              string // the ID of the bulk change that led here, if one did
}

func (c *call) linkQuery() api.LinkQuery {
	q := api.LinkQuery{Search: c.query.Get("q"), State: c.query.Get("state"), Sort: c.query.Get("sort"), Cursor: c.query.Get("cursor")}
	q.Check, q.Owner = c.query.Get("check"), c.query.Get("owner")
	for _, tag := range c.query["tag"] {
		tag = strings.TrimSpace(tag)
		if tag != "" && !slices.Contains(q.Tags, tag) {
			q.Tags = append(q.Tags, tag)
		}
	}
	return q
}

func (c *call) list() error { return c.showList(nil, nil) }

func (c *call) showList(values url.Values, problem error) error {
	q := c.linkQuery()
	here := q.Values()
	firstPage := with(here, "cursor")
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
		form:     c.form(values, problem),
		Search:   q.Search,
		Rows:     c.rows(found.Links, here),
		Count:    total,
		Owners:   c.ownerChoices(q.Owner, found.Links),
		Filtered: q.Search != "" || q.State != "" || q.Check != "" || q.Owner != "" || len(q.Tags) > 0,
		Deleted:  q.State == string(store.Deleted),
		States: choices(q.State, "", "Any state", "active", "Active", "scheduled", "Scheduled", "expired", "Expired",
			"used_up", "Used up", "deleted", "Deleted"),
		Sorts: choices(q.Sort, "", "Newest", "oldest", "Oldest", "clicks", "Most clicks", "created", "Date created",
			"code", "Slug", "title", "Title", "url", "Destination"),
	}
	if q.Check != "" || c.srv.HasChecks(c.r.Context()) {
		view.Checks = choices(q.Check, "", "Any result", "dead", "Dead", "failing", "Failing", "moved", "Moved",
			"unknown", "Unknown", "ok", "Ok", "unchecked", "Unchecked")
	}
	view.Action = c.address("/-/links", here)
	view.ReplacePage, view.LastBulk = c.address("/-/replace", firstPage), c.query.Get("bulk")
	for i := range view.Rows {
		view.Rows[i].Selectable = c.who.ControlsLinksOf(view.Rows[i].OwnerID)
		view.Rows[i].Ticked = slices.Contains(values["link"], shownValue(view.Rows[i].Link))
	}
	for _, tag := range q.Tags {
		view.Tags = append(view.Tags, choice{Value: c.address("/-/links", with(firstPage, "tag", without(q.Tags, tag)...)), Label: tag})
	}
	if found.Previous != "" {
		view.First = c.address("/-/links", firstPage)
		view.Previous = c.address("/-/links", with(firstPage, "cursor", found.Previous))
	}
	if found.Next != "" {
		view.Next = c.address("/-/links", with(firstPage, "cursor", found.Next))
	}
	c.render(view.status(), "links", "Links", view)
	return nil
}

// countLinks returns the text that says how many links a query selects. That takes a
// second search only if they do not fit on one page.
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
