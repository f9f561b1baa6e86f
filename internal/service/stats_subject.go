package service

import (
	"context"
	"slices"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

// A statsSubject is the links whose clicks are asked for.
type statsSubject struct {
	links    store.LinkSet
	domain   *store.DomainID // if set, only its links count
	since    time.Time       // when the first of them arrived
	imported int64
}

func (subject *statsSubject) include(l *store.Link) {
	subject.links = append(subject.links, l.ID)
	subject.imported += l.Imported.People
	if l.AddedAt.Before(subject.since) {
		subject.since = l.AddedAt
	}
}

// statsSubject returns the link that ref names. If ref has no code, it returns all
// that the caller may see, or those of them with a tag or in ref's domain.
func (s *Service) statsSubject(ctx context.Context, who Caller, ref api.Ref, tag string) (statsSubject, error) {
	subject := statsSubject{links: store.LinkSet{}, since: time.Now()}
	if ref.Code != "" {
		l, err := s.find(ctx, who, ref)
		if err == nil && tag != "" {
			err = store.Invalid("tag", "ask for the clicks of a link or of a tag, not both")
		}
		subject.include(&l)
		return subject, err
	}
	request := api.LinkQuery{Tags: []string{tag}}
	if tag == "" {
		request.State = string(store.AnyState)
	}
	q, err := s.query(who, request)
	if err != nil {
		return subject, err
	}
	if ref.Domain != "" {
		domain, err := s.Domain(ref.Domain)
		if err != nil {
			return subject, err
		}
		if len(s.config.Domains) > 1 {
			subject.domain = &domain.ID
		}
	}
	if tag == "" && q.Owner == nil {
		all, enough, err := s.allLinks(ctx, subject.domain)
		if err != nil || enough {
			return all, err
		}
	}
	for l, err := range s.store.All(ctx, q) {
		if err != nil {
			return subject, err
		}
		if subject.domain == nil || l.Domain == *subject.domain {
			subject.include(l)
		}
	}
	slices.Sort(subject.links)
	subject.domain = nil
	return subject, nil
}

// allLinks returns every link, or those of a domain, without reading them. That is
// not enough for a domain while there are clicks that do not say which is theirs.
func (s *Service) allLinks(ctx context.Context, domain *store.DomainID) (all statsSubject, enough bool, err error) {
	imported, err := s.store.Imported(ctx)
	if err != nil {
		return all, false, err
	}
	if domain != nil {
		old, err := s.store.HasSummaries(ctx)
		if err != nil || old || imported.People > 0 {
			return all, false, err
		}
	}
	all = statsSubject{domain: domain, since: time.Now(), imported: imported.People}
	first, err := s.store.List(ctx, store.Query{State: store.AnyState, Sort: store.Newest, Reverse: true, Limit: 1})
	if len(first) > 0 {
		all.since = first[0].AddedAt
	}
	return all, true, err
}
