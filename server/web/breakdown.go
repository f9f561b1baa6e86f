package web

import (
	"cmp"

	"shorten/internal/api"
	"shorten/store"
)

// A breakdown is the clicks by referrer, country or the like.
type breakdown struct {
	Name, Title string
	Top, Rest   []share
}

// A share is one entry of a breakdown.
type share struct {
	Name, Country string
	Page          string // with only these clicks; empty if the entry cannot be a filter
	Clicks        int64
	Width         percent
}

// breakdowns returns the lists that are worth showing. Those of the visitors always are.
func (c *call) breakdowns(page statsPage, stats *api.Stats) (all []breakdown) {
	if page.ref.Code == "" {
		filters := with(with(page.query, "tag"), "domain")
		all = append(all, newBreakdown(api.LinkList(), stats, func(name string) string {
			return c.address("/-/link", with(filters, "code", name))
		}))
	}
	for _, list := range api.FilterLists() {
		if list.Dimension <= store.DimDevice || list.Tells(stats) {
			all = append(all, newBreakdown(list, stats, func(name string) string {
				return c.address(page.path, with(page.query, list.Parameter, name))
			}))
		}
	}
	return all
}

func newBreakdown(list api.StatsList, stats *api.Stats, pageOf func(name string) string) breakdown {
	const shown = 5
	counts := list.Of(stats)
	var most int64
	for _, count := range counts {
		most = max(most, count.Clicks)
	}
	shares := make([]share, len(counts))
	for i, count := range counts {
		name := cmp.Or(count.Name, api.NoName)
		shares[i] = share{Name: shareLabel(list, name), Clicks: count.Clicks, Width: percentOf(count.Clicks, most)}
		if name == store.Other || name == store.NotRecorded {
			continue
		}
		shares[i].Page = pageOf(name)
		if list.Dimension == store.DimCountry {
			shares[i].Country = count.Name
		}
	}
	top := min(len(shares), shown)
	return breakdown{list.Name, list.Title, shares[:top], shares[top:]}
}

// shareLabel returns how the pages show the name by which a list is filtered.
func shareLabel(list api.StatsList, name string) string {
	switch {
	case name == api.NoName:
		return sentence(list.Unnamed)
	case list.Dimension == store.DimDevice:
		return sentence(name)
	case list.Dimension == store.DimDestination:
		return readable(name)
	}
	return name
}
