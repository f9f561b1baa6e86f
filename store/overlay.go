package store

import (
	"context"
	"errors"
	"slices"
)

// A snapshot is a finder that remembers an engine's answers, so that repeated look-ups
// agree and cost nothing. It bypasses the engine's own cache.
type snapshot struct {
	engine  Engine
	exact   map[lookupKey]*Link // nil for a code that is free
	similar map[lookupKey][]Link
}

// A lookupKey is a code in a domain. For similar links, the code is case-folded.
type lookupKey struct {
	domain DomainID
	code   string
}

func newSnapshot(engine Engine) *snapshot {
	return &snapshot{engine, map[lookupKey]*Link{}, map[lookupKey][]Link{}}
}

func (s *snapshot) Resolve(ctx context.Context, domain DomainID, code string) (Link, error) {
	q := lookupKey{domain, code}
	if _, asked := s.exact[q]; !asked {
		l, err := s.engine.Find(ctx, domain, code)
		switch {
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
	q := lookupKey{domain, Fold(code)}
	if _, asked := s.similar[q]; !asked {
		links, err := s.engine.Similar(ctx, domain, code)
		if err != nil {
			return nil, err
		}
		s.similar[q] = links
	}
	return slices.Clone(s.similar[q]), nil
}

// An overlay is a finder that answers as if link had been stored, in place of any stored
// version of it.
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
