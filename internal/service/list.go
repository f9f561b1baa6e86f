package service

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"shorten/internal/api"
	"shorten/internal/target"
	"shorten/store"
)

// Links returns a page of the links that the caller may see. If the search is
// a short URL, its link comes first in every order.
func (s *Service) Links(ctx context.Context, who Caller, request api.LinkQuery) (api.LinkPage, error) {
	list, err := s.listing(ctx, who, request)
	if err != nil {
		return api.LinkPage{}, err
	}
	if request.Cursor == "" {
		return list.firstPage(ctx)
	}
	var cursor linkCursor
	if !readCursor(request.Cursor, &cursor) || cursor.Sort != list.query.Sort || cursor.Reverse != list.query.Reverse {
		return api.LinkPage{}, errBadCursor
	}
	if cursor.Backward {
		return list.pageBefore(ctx, cursor.Position)
	}
	return list.pageAfter(ctx, cursor.Position)
}

// AllLinks calls send with the page that Links returns, and then with each that follows
// it. That takes time in step with the links, in any order.
func (s *Service) AllLinks(ctx context.Context, who Caller, request api.LinkQuery, send func(api.LinkPage) error) error {
	first, err := s.Links(ctx, who, request)
	if err == nil {
		err = send(first)
	}
	var cursor linkCursor
	if err != nil || !readCursor(first.Next, &cursor) {
		return err
	}
	list, err := s.listing(ctx, who, request)
	if err != nil {
		return err
	}
	list.query.After = cursor.Position
	var held []store.Link // A page is sent once it is known whether another follows.
	for links, err := range s.store.Pages(ctx, list.query) {
		if err == nil && len(held) > 0 {
			err = send(list.page(held, true, true))
		}
		if err != nil {
			return err
		}
		held = links
	}
	return send(list.page(held, true, false))
}

// CountLinks counts the links that Links would list on all its pages. It reads no more
// than the largest page. If exact is false, there are more links than count.
func (s *Service) CountLinks(ctx context.Context, who Caller, request api.LinkQuery) (count int, exact bool, err error) {
	list, err := s.listing(ctx, who, request)
	if err != nil {
		return 0, false, err
	}
	list.query.Sort = store.Newest
	list.query.Reverse = false
	list.query.Limit = api.MaxLimit
	links, more, err := list.firstLinks(ctx)
	return len(links), !more, err
}

// query validates a request, and turns it into a query for the links that the caller may
// see.
func (s *Service) query(who Caller, request api.LinkQuery) (q store.Query, err error) {
	if err := who.Need(store.RoleCreate, store.RoleRead); err != nil {
		return q, err
	}
	if request.Sort == "oldest" {
		request.Sort = "-" + string(store.Newest)
	}
	sort, reverse := strings.CutPrefix(cmp.Or(request.Sort, string(store.Newest)), "-")
	q = store.Query{
		Search:  s.searchWords(request.Search),
		Tags:    slices.DeleteFunc(slices.Clone(request.Tags), func(t string) bool { return t == "" }),
		State:   store.State(request.State),
		Sort:    store.Sort(sort),
		Reverse: reverse,
	}
	if !who.Role.May(store.SeeAllLinks) {
		q.Owner = &who.Owner
	}
	text := request.Search + strings.Join(q.Tags, "")
	switch {
	case len(text) > target.MaxLength || len(q.Tags) > store.MaxTags:
		return q, store.Invalid("q", "the search is longer than any link")
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return q, store.Invalid("q", "the search is not valid text")
	case !slices.Contains(store.Sorts(), q.Sort):
		return q, store.Invalid("sort", "unknown sort %.40q; use oldest or one of %v, with a minus to reverse it", request.Sort, store.Sorts())
	case q.State != "" && q.State != store.AnyState && !slices.Contains(store.States(), q.State):
		return q, store.Invalid("state", "unknown state %.40q; use all or one of %v", q.State, store.States())
	}
	q.Limit, err = pageSize(request.Limit)
	return q, err
}
