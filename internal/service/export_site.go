package service

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"shorten/internal/static"
	"shorten/store"
)

// Site returns the links that the caller may see and that a visitor of one domain
// can reach, for a static export. status is that of the links that set none.
func (s *Service) Site(ctx context.Context, who Caller, domainName string, status int) (static.Site, error) {
	q, err := s.exportQuery(who)
	if err != nil {
		return static.Site{}, err
	}
	domain, err := s.Domain(domainName)
	if err != nil {
		return static.Site{}, err
	}
	site := static.Site{
		SubPath: s.config.Domains[0].Path(), Status: status, Now: time.Now(), Blocks: s.Blocks,
		Links: s.reachable(ctx, q, s.config.Domains.SearchOrder(domain)),
	}
	for _, other := range s.config.Domains {
		if other.ID != domain.ID {
			site.Notes = append(site.Notes, fmt.Sprintf("this export is for %s; %s needs one of its own", domain.Host, other.Host))
		}
	}
	return site, nil
}

// reachable returns the links of some domains, each without the codes that an earlier domain has too.
func (s *Service) reachable(ctx context.Context, q store.Query, order []store.DomainID) iter.Seq2[*store.Link, error] {
	return func(yield func(*store.Link, error) bool) {
		for l, err := range s.store.All(ctx, q) {
			if err != nil {
				yield(nil, err)
				return
			}
			position := slices.Index(order, l.Domain)
			if position < 0 {
				continue
			}
			if position > 0 {
				l, err = s.withoutCodesOf(ctx, order[:position], *l)
			}
			if !yield(l, err) || err != nil {
				return
			}
		}
	}
}

// withoutCodesOf returns a copy of a link whose aliases are all its codes that the domains lack.
func (s *Service) withoutCodesOf(ctx context.Context, domains []store.DomainID, l store.Link) (*store.Link, error) {
	codes := l.Codes()
	l.Code, l.Aliases = "", nil
	for _, code := range codes {
		_, err := s.store.Get(ctx, domains, code)
		if errors.Is(err, store.ErrNotFound) {
			l.Aliases = append(l.Aliases, code)
		} else if err != nil {
			return nil, err
		}
	}
	return &l, nil
}
