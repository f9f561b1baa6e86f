package service

import (
	"cmp"
	"context"
	"errors"

	"shorten/internal/api"
	"shorten/store"
)

// Put makes the link with a code, or changes the given fields of the one that has
// it. A deleted link gives up its slug, as it does to any new link. The
// precondition sees the link that is there, or nil, and may refuse; the link is
// stored only if it is still as the precondition saw it.
func (s *Service) Put(ctx context.Context, who Caller, ref api.Ref, f api.Fields,
	precondition func(existing *api.Link) error,
) (link api.Link, created bool, err error) {
	ref.Domain = cmp.Or(ref.Domain, f.Domain.Value)
	ref.IsSlug = true
	domain, err := s.Domain(ref.Domain)
	switch {
	case err != nil:
		return link, false, err
	case f.Slug.Given && f.Slug.Value != ref.Code:
		return link, false, store.Invalid("slug", "the slug is not the code in the path; to rename a link, use PATCH")
	case !f.URL.Given:
		return link, false, store.Invalid("url", "the URL is missing")
	}
	f.Slug, f.Reuse = api.Field[string]{}, api.Field[bool]{}
	var taken error // why the link could not be made
	for {
		l, err := s.findToChange(ctx, who, ref)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return link, false, err
		}
		if err == nil && l.Domain == domain.ID && !l.Deleted {
			link, err = s.putOver(ctx, who, &l, f, precondition)
			if errors.Is(err, errOvertaken) {
				continue
			}
			return link, false, err
		}
		if err := cmp.Or(taken, precondition(nil)); err != nil {
			return link, false, err
		}
		fresh := f
		fresh.Slug, fresh.Domain = api.Set(ref.Code), api.Set(cmp.Or(f.Domain.Value, ref.Domain))
		if wanted, err := s.Domain(fresh.Domain.Value); err == nil && wanted.ID != domain.ID {
			return link, false, store.Invalid("domain", "the query and the body name different domains")
		}
		link, created, taken = s.Create(ctx, who, fresh)
		// Another request may have made the link just now, so a clash is worth a second look.
		if problem, ok := errors.AsType[*api.Problem](taken); !ok || problem.Field != "slug" {
			return link, created, taken
		}
	}
}

var errOvertaken = errors.New("the link has changed since the precondition saw it")

func (s *Service) putOver(ctx context.Context, who Caller, l *store.Link, f api.Fields, precondition func(*api.Link) error) (api.Link, error) {
	shown := s.show(l)
	if err := precondition(&shown); err != nil {
		return api.Link{}, err
	}
	// A new hash of the same password would be a change on every run of a script.
	if f.Password.Value != "" && l.Opens(f.Password.Value) {
		f.Password = api.Field[string]{}
	}
	link, err := s.Update(ctx, who, api.Ref{Domain: shown.Domain, Code: l.Code, ID: l.ID, Version: shown.Version}, f)
	if errors.Is(err, store.ErrStale) {
		return link, errOvertaken
	}
	return link, err
}
