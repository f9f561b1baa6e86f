package service

import (
	"context"
	"slices"

	"shorten/internal/api"
	"shorten/store"
)

// A linkCursor leads to the page beside a position. It remembers its order,
// since a position means nothing in another. With no position it leads to the
// start of the order, or backward to its end.
type linkCursor struct {
	Sort     store.Sort `json:"s"`
	Reverse  bool       `json:"r,omitempty"`
	Backward bool       `json:"b,omitempty"`
	*store.Position
}

// A listing is a list of links that can be paged through in both directions.
type listing struct {
	service *Service
	pasted  *store.Link // the link whose short URL was searched for, if any; it comes first, and query leaves it out
	query   store.Query
}

func (s *Service) listing(ctx context.Context, who Caller, request api.LinkQuery) (listing, error) {
	q, err := s.query(who, request)
	if err != nil {
		return listing{}, err
	}
	if q.Within, err = s.linksInCheckState(ctx, request.Check); err != nil {
		return listing{}, err
	}
	if request.Owner != "" {
		if q.Owner, err = s.ownerFilter(ctx, who, request.Owner); err != nil {
			return listing{}, err
		}
	}
	pasted, err := s.pastedLink(ctx, request.Search, q)
	if pasted != nil {
		q.Except = pasted.ID
	}
	return listing{service: s, pasted: pasted, query: q}, err
}

func (l listing) firstLinks(ctx context.Context) (links []store.Link, more bool, err error) {
	q := l.query
	if l.pasted != nil {
		links = append(links, *l.pasted)
		q.Limit--
	}
	rest, more, err := l.service.store.Page(ctx, q)
	return append(links, rest...), more, err
}

func (l listing) firstPage(ctx context.Context) (api.LinkPage, error) {
	links, more, err := l.firstLinks(ctx)
	return l.page(links, false, more), err
}

func (l listing) pageAfter(ctx context.Context, start *store.Position) (api.LinkPage, error) {
	q := l.query
	q.After = start
	links, more, err := l.service.store.Page(ctx, q)
	return l.page(links, true, more), err
}

func (l listing) pageBefore(ctx context.Context, end *store.Position) (api.LinkPage, error) {
	q := l.query
	q.Reverse, q.After = !q.Reverse, end
	links, more, err := l.service.store.Page(ctx, q)
	if err != nil {
		return api.LinkPage{}, err
	}
	// The first page is the same, and full, however it is reached.
	pastedRemains := l.pasted != nil && len(links) == q.Limit
	if !more && !pastedRemains {
		return l.firstPage(ctx)
	}
	slices.Reverse(links)
	return l.page(links, true, end != nil), nil
}

// page returns links as a page, with the cursors of its neighbours. A page whose links
// have all gone lies beyond the end of the list, so it leads back to the last page.
func (l listing) page(links []store.Link, hasPrevious, hasNext bool) api.LinkPage {
	page := api.LinkPage{Links: make([]api.Link, len(links))}
	for i := range links {
		page.Links[i] = l.service.show(&links[i])
	}
	previous := linkCursor{Sort: l.query.Sort, Reverse: l.query.Reverse, Backward: true}
	next := linkCursor{Sort: l.query.Sort, Reverse: l.query.Reverse}
	if last := len(links) - 1; last >= 0 && links[last].ID != l.query.Except {
		previous.Position = new(links[0].Position(l.query.Sort))
		next.Position = new(links[last].Position(l.query.Sort))
	}
	if hasPrevious {
		page.Previous = writeCursor(previous)
	}
	if hasNext {
		page.Next = writeCursor(next)
	}
	return page
}
