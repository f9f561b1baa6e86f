package service

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"shorten/internal/api"
	"shorten/store"
)

// Codes returns codes and aliases that start with a prefix, in order, for a shell to
// complete. If many links hold that text, it returns those of the newest, and the first and
// the last by code. With both ends, a shell cannot take the codes to share more than they do.
func (s *Service) Codes(ctx context.Context, who Caller, request api.CodeQuery) (api.CodeList, error) {
	const linksAtEachEnd = 100
	q, err := s.query(who, api.LinkQuery{Search: request.Prefix, State: request.State, Limit: linksAtEachEnd})
	if err != nil {
		return api.CodeList{}, err
	}
	domains, _, err := s.locate(api.Ref{Domain: request.Domain})
	if err != nil {
		return api.CodeList{}, err
	}
	links, more, err := s.store.Page(ctx, q)
	if err == nil && more {
		var ends []store.Link
		ends, err = s.firstAndLastByCode(ctx, q, request.Prefix)
		links = append(links, ends...)
	}
	destinations := map[string]string{}
	for _, l := range links {
		for _, code := range l.Codes() {
			if strings.HasPrefix(code, request.Prefix) && slices.Contains(domains, l.Domain) {
				destinations[code] = l.URL
			}
		}
	}
	list := api.CodeList{Codes: []api.Code{}}
	for _, code := range slices.Sorted(maps.Keys(destinations)) {
		list.Codes = append(list.Codes, api.Code{Code: code, URL: destinations[code]})
	}
	return list, err
}

// firstAndLastByCode returns a page of q from each end of the codes that start with prefix.
// Where those are few, the pages go on beyond them.
func (s *Service) firstAndLastByCode(ctx context.Context, q store.Query, prefix string) ([]store.Link, error) {
	q.Sort = store.ByCode
	q.After = new((&store.Link{ID: math.MaxInt64, Code: prefix}).Position(q.Sort))
	first, more, err := s.store.Page(ctx, q)
	if err != nil || !more || !strings.HasPrefix(first[len(first)-1].Position(q.Sort).Text, q.After.Text) {
		return first, err
	}
	q.Reverse = true
	q.After.Text += string(utf8.MaxRune)
	last, _, err := s.store.Page(ctx, q)
	return append(first, last...), err
}

// Hosts returns the hosts that a request may name as its domain.
func (s *Service) Hosts(who Caller) (list api.DomainList, err error) {
	if err := who.Need(store.RoleCreate, store.RoleRead); err != nil {
		return list, err
	}
	for _, d := range s.config.Domains {
		if d.Served {
			list.Domains = append(list.Domains, d.Host)
		}
	}
	return list, nil
}
