package service

import (
	"context"
	"errors"
	"strings"
	"unicode/utf8"

	"shorten/internal/api"
	"shorten/internal/visit"
	"shorten/store"
)

func parseFilter(q api.StatsQuery) (filter store.Filter, err error) {
	filter = store.Filter{}
	for _, list := range api.FilterLists() {
		switch name := q.Filters[list.Parameter]; {
		case name == "":
		case name == store.Other || name == store.NotRecorded:
			return nil, store.Invalid(list.Parameter, "%s stands for many names, and cannot be a filter", name)
		case (name == api.NoName || name == list.EmptyName()) && list.Dimension != store.DimCode:
			filter[list.Dimension] = ""
		default:
			if filter[list.Dimension], err = storedName(list, name); err != nil {
				return nil, err
			}
		}
	}
	return filter, nil
}

// storedName spells a filter's name as a click's would have been stored.
func storedName(list api.StatsList, typed string) (string, error) {
	var name, wanted string
	switch list.Dimension {
	case store.DimReferrer:
		name, wanted = visit.ReferrerName(typed), "a host name such as news.example"
	case store.DimCountry:
		name, wanted = visit.CountryName(typed), "an ISO code such as DE or GB"
	case store.DimSource:
		name, wanted = visit.SourceName(typed), "printable text"
	default:
		return typed, nil
	}
	if name == "" {
		return "", store.Invalid(list.Parameter, "the %s must be %s, not %.60q", list.Parameter, wanted, typed)
	}
	return name, nil
}

// resolveVia turns a filter by a code or a short URL into the code under which a visit to it
// is counted. A name that leads to none of the links stays as it is, for it may be a former alias.
func (s *Service) resolveVia(ctx context.Context, q *store.StatsQuery) error {
	typed := q.Filter[store.DimCode]
	if typed == "" || !utf8.ValidString(typed) || strings.ContainsRune(typed, 0) {
		return nil
	}
	domains := s.config.Domains
	domain, path, isShortURL := s.readShortURL(typed)
	if isShortURL {
		domains, typed = store.Domains{domain}, path
	}
	for _, d := range domains {
		l, rest, err := s.store.Resolve(ctx, s.config.Domains.SearchOrder(d), typed)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		if err != nil || !q.Links.Has(l.ID) {
			continue
		}
		code := l.VisitedCode(strings.TrimSuffix(typed, rest))
		q.Filter[store.DimCode] = code
		if isShortURL { // Another domain may have the same code.
			q.Links = store.LinkSet{l.ID}
		}
		if code == typed { // The exact spelling wins over a similar one in another domain.
			break
		}
	}
	return nil
}
