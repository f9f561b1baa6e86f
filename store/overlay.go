package store

import (
	"context"
	"errors"
	"slices"
)

// A snapshot is a finder that asks an engine each question once, and never takes
// an answer from its cache.
type snapshot struct {
	engine  Engine
	exact   map[question]*Link // nil for a code that is free
	similar map[question][]Link
}

type question struct {
	domain DomainID
	code   string
}

func newSnapshot(engine Engine) *snapshot {
	return &snapshot{engine, map[question]*Link{}, map[question][]Link{}}
}

func (s *snapshot) Resolve(ctx context.Context, domain DomainID, code string) (Link, error) {
	q := question{domain, code}
	if _, asked := s.exact[q]; !asked {
		switch l, err := s.engine.Find(ctx, domain, code); {
		case err == nil:
			s.exact[q] = &l
		case errors.Is(err, ErrNotFound):
			s.exact[q] = nil
		default:
			return Link{}, err
		}
	}
	if s.exact[q] == nil {
		return Link{}, ErrNotFound
	}
	return *s.exact[q], nil
}

func (s *snapshot) Similar(ctx context.Context, domain DomainID, code string) ([]Link, error) {
	q := question{domain, Fold(code)}
	if _, asked := s.similar[q]; !asked {
		links, err := s.engine.Similar(ctx, domain, code)
		if err != nil {
			return nil, err
		}
		s.similar[q] = links
	}
	return slices.Clone(s.similar[q]), nil
}

// An overlay is a finder that answers as if one link were stored as it is given.
type overlay struct {
	stored finder
	link   *Link
}

func (o overlay) Resolve(ctx context.Context, domain DomainID, code string) (Link, error) {
	if domain == o.link.Domain && o.link.Has(code) {
		return *o.link, nil
	}
	l, err := o.stored.Resolve(ctx, domain, code)
	if err == nil && l.ID == o.link.ID {
		return Link{}, ErrNotFound
	}
	return l, err
}

func (o overlay) Similar(ctx context.Context, domain DomainID, code string) ([]Link, error) {
	links, err := o.stored.Similar(ctx, domain, code)
	if err != nil || domain != o.link.Domain {
		return links, err
	}
	links = slices.DeleteFunc(links, func(l Link) bool { return l.ID == o.link.ID })
	if o.link.HasSlugLike(code) {
		links = append(links, *o.link)
	}
	return links, nil
}

// HasSlugLike reports whether one of the link's slugs is code, apart from case and Unicode form.
func (l *Link) HasSlugLike(code string) bool {
	folded := Fold(code)
	return slices.ContainsFunc(l.Slugs(), func(slug string) bool { return Fold(slug) == folded })
}
