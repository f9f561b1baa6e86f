package shlink

import (
	"math"
	"slices"
	"time"

	"shorten/internal/service"
	"shorten/store"
)

// allItems is the size of a page that holds everything.
const allItems = -1

// A page is the part of a list that a client asks for. Its number starts at 1, and its
// size may be allItems.
type page struct{ number, size int }

func (p *parameters) page(size int) page {
	pg := page{p.number("page", 1), p.number("itemsPerPage", size)}
	if pg.number < 1 {
		p.refuse("page", "must be at least 1")
	}
	if pg.size < 1 && pg.size != allItems {
		p.refuse("itemsPerPage", "must be at least 1, or -1 for all")
	}
	return pg
}

func (pg page) limit() int {
	if pg.size == allItems {
		return math.MaxInt32
	}
	return pg.size
}

func (pg page) skip() int { return int(min(int64(pg.number-1)*int64(pg.limit()), math.MaxInt32)) }

// paged shows one page out of total items.
func paged[T, U any](pg page, items []T, total int, show func(T) U) object {
	data := make([]U, len(items))
	for i, item := range items {
		data[i] = show(item)
	}
	if pg.size == allItems {
		pg.size = max(total, 1)
	}
	return object{"data": data, "pagination": object{
		"currentPage": pg.number, "pagesCount": max(total-1, 0)/pg.size + 1, "itemsPerPage": pg.size,
		"itemsInCurrentPage": len(items), "totalItems": total,
	}}
}

func (t translator) listLinks(c *call) (any, error) {
	pg := c.query.page(10)
	q := linkOrder(c.query)
	q.Search = c.query.text("searchTerm")
	tags, allTags := tagSet(c.query, "tags")
	q.Keep = t.filter(c.query, tags, allTags)
	// The store finds the links of one tag much quicker than Keep does.
	if needsFirst := len(tags) == 1 || len(tags) > 1 && allTags; needsFirst && store.ValidateTag(tags[0]) == nil {
		q.Tags = tags[:1]
	}
	q.Skip = pg.skip()
	q.Limit = pg.limit()
	if err := c.query.done(); err != nil {
		return nil, err
	}
	slice, err := t.srv.Slice(c.Context(), c.who, q)
	return object{"shortUrls": paged(pg, slice.Links, slice.Total, t.show)}, err
}

func linkOrder(p *parameters) (q service.SliceQuery) {
	field, descending := p.order("DESC", "dateCreated", "visits", "nonBotVisits", "shortCode", "longUrl", "title")
	sort, isText := map[string]store.Sort{"shortCode": store.ByCode, "longUrl": store.ByURL, "title": store.ByTitle}[field]
	if field == "visits" || field == "nonBotVisits" {
		sort = store.ByClicks
	} else if !isText {
		sort = store.ByCreated
	}
	// Our orders take numbers from high to low, and text from A to Z.
	q.Sort = string(sort)
	if descending == isText {
		q.Sort = "-" + q.Sort
	}
	q.WithBots = field == "visits"
	return q
}

// filter returns the test for a list's filter parameters, or nil if there are none.
func (t translator) filter(p *parameters, tags []string, allTags bool) func(*store.Link) bool {
	excluded, allExcluded := tagSet(p, "excludeTags")
	start := p.instant("startDate")
	end := p.instant("endDate")
	now := time.Now()
	noUsedUp := p.flag("excludeMaxVisitsReached")
	noExpired := p.flag("excludePastValidUntil")
	author := p.text("apiKeyName")
	host := t.domain(p)
	if len(tags)+len(excluded) == 0 && start.IsZero() && end.IsZero() && !noUsedUp && !noExpired && author+host == "" {
		return nil
	}
	domain, domainErr := t.srv.Domain(host)
	return func(l *store.Link) bool {
		switch {
		case len(tags) > 0 && !carries(l, tags, allTags),
			len(excluded) > 0 && carries(l, excluded, allExcluded),
			l.CreatedAt.Before(start), !end.IsZero() && l.CreatedAt.After(end),
			noUsedUp && l.MaxClicks > 0 && l.Spent >= l.MaxClicks,
			noExpired && l.State(now) == store.Expired,
			author != "" && l.CreatedBy != author,
			host != "" && (domainErr != nil || l.Domain != domain.ID):
			return false
		}
		return true
	}
}

// tagSet reads a list of tags, sorted and distinct, and whether a link must have all of
// them.
func tagSet(p *parameters, name string) (tags []string, all bool) {
	tags = slices.Compact(slices.Sorted(slices.Values(p.list(name))))
	all = p.choice(name+"Mode", "any", "all") == "all"
	return tags, all
}

// carries reports whether a link has any of the sorted tags or, if all is set, every one.
func carries(l *store.Link, tags []string, all bool) bool {
	found := 0
	for _, tag := range l.Tags {
		if _, ok := slices.BinarySearch(tags, tag); ok {
			found++
		}
	}
	return found == len(tags) || found > 0 && !all
}
