package web

import (
	"net/url"
	"strings"

	"shorten/internal/api"
	"shorten/store"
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

// rows returns the rows for some links of a list, whose query is given. Each row leads to
// its link's page, which can lead back to the list. Each tag leads to the list narrowed to
// that tag.
func (c *call) rows(links []api.Link, list url.Values) []row {
	firstPage := with(list, "cursor")
	period := api.StatsQuery{From: c.daysAgo(sparkDays - 1), Zone: c.zone.String(), Interval: string(store.Daily)}
	rows := make([]row, len(links))
	for i, link := range links {
		rows[i] = row{Link: link, Created: c.moment(&link.CreatedAt), Spark: spark(make([]store.Point, sparkDays))}
		rows[i].Page = c.address("/-/link", c.namingIn(list, link))
		rows[i].Base = strings.TrimSuffix(readable(link.ShortURL), link.Code)
		for _, tag := range link.Tags {
			tags := append(without(firstPage["tag"], tag), tag)
			rows[i].TagLinks = append(rows[i].TagLinks, choice{Value: c.address("/-/links", with(firstPage, "tag", tags...)), Label: tag})
		}
		if link.Clicks > 0 {
			// If this fails, the row has no chart rather than a wrong one.
			stats, _ := c.srv.Stats(c.r.Context(), c.who, api.Ref{Domain: link.Domain, Code: link.Code}, period)
			rows[i].Spark = spark(stats.Series)
		}
	}
	return rows
}
