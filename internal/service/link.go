package service

import (
	"context"
	"errors"

	"shorten/internal/api"
	"shorten/store"
)

// find returns a link that the caller may see. A link that they may not see is reported as
// not found.
func (s *Service) find(ctx context.Context, who Caller, ref api.Ref) (store.Link, error) {
	if err := who.Need(store.RoleCreate, store.RoleRead); err != nil {
		return store.Link{}, err
	}
	return s.findWith(ctx, who, ref, s.store.Get)
}

func (s *Service) findWith(ctx context.Context, who Caller, ref api.Ref,
	get func(context.Context, []store.DomainID, string) (store.Link, error),
) (store.Link, error) {
	order, code, err := s.locate(ref)
	if err != nil {
		return store.Link{}, err
	}
	l, err := get(ctx, order, code)
	if errors.Is(err, store.ErrNotFound) && !ref.IsSlug { // An exact code comes first, since a slug may look like a short URL.
		if order, pasted, ok := s.locatePasted(ref); ok && pasted != code {
			l, err = get(ctx, order, pasted)
		}
	}
	switch {
	case err != nil:
		return store.Link{}, err
	case !who.Sees(&l):
		return store.Link{}, store.NoSuchCode(code)
	case ref.ID != 0 && ref.ID != l.ID:
		return store.Link{}, store.Refuse(store.ErrStale, "the code %q belongs to another link now", code)
	}
	return l, l.CheckVersion(versionsOf(ref)...)
}

// findToChange returns a link that the caller controls, without its clicks and its check.
func (s *Service) findToChange(ctx context.Context, who Caller, ref api.Ref) (store.Link, error) {
	if err := who.Need(store.RoleCreate); err != nil {
		return store.Link{}, err
	}
	l, err := s.findWith(ctx, who, ref, s.store.Find)
	if err != nil {
		return store.Link{}, err
	}
	return l, s.NeedControl(who, l.Owner)
}

// versionsOf returns the version that ref requires, as a list that is empty if any version
// will do.
func versionsOf(ref api.Ref) []string {
	if ref.Version == "" {
		return nil
	}
	return []string{ref.Version}
}

// shown converts a link from the store to its API form, or passes on the error.
func (s *Service) shown(l store.Link, err error) (api.Link, error) {
	if err != nil {
		return api.Link{}, err
	}
	return s.show(&l), nil
}

// Link returns one link.
func (s *Service) Link(ctx context.Context, who Caller, ref api.Ref) (api.Link, error) {
	return s.shown(s.find(ctx, who, ref))
}

// Update changes the given fields of a link.
func (s *Service) Update(ctx context.Context, who Caller, ref api.Ref, f api.Fields) (api.Link, error) {
	l, err := s.findToChange(ctx, who, ref)
	if err != nil {
		return api.Link{}, err
	}
	domain, err := s.Domain(f.Domain.Value)
	switch {
	case f.Domain.Given && (err != nil || domain.ID != l.Domain):
		return api.Link{}, store.Invalid("domain", "a link cannot move to another domain, for its short URL would break")
	case f.Slug.Given && f.Slug.Value == "":
		return api.Link{}, store.Invalid("slug", "a link's slug can be changed, but not cleared")
	case f.Reuse.Given:
		return api.Link{}, store.Invalid("reuse", "reuse applies only to a new link")
	}
	e, err := s.prepare(ctx, who, &f)
	if err != nil {
		return api.Link{}, err
	}
	l, err = s.store.Edit(ctx, who.Actor, l.ID, e.apply, versionsOf(ref)...)
	return s.shown(l, blameAlias(err, &f))
}

// Delete deletes a link. Unless it is purged, that can be undone.
func (s *Service) Delete(ctx context.Context, who Caller, ref api.Ref, purge bool) (api.Link, error) {
	l, err := s.findToChange(ctx, who, ref)
	if err != nil {
		return api.Link{}, err
	}
	if purge {
		return s.shown(s.store.Purge(ctx, who.Actor, l.ID, versionsOf(ref)...))
	}
	return s.shown(s.store.Delete(ctx, who.Actor, l.ID, versionsOf(ref)...))
}

// Undo takes back a link's last change.
func (s *Service) Undo(ctx context.Context, who Caller, ref api.Ref) (api.Undone, error) {
	l, err := s.findToChange(ctx, who, ref)
	if err != nil {
		return api.Undone{}, err
	}
	undone, err := s.store.Undo(ctx, who.Actor, &l, versionsOf(ref)...)
	link, err := s.shown(undone.Link, err)
	return api.Undone{Link: link, LostCodes: undone.LostCodes}, err
}

// NextUndo says which fields Undo would change. It fails as Undo would if there
// is nothing to take back.
func (s *Service) NextUndo(ctx context.Context, who Caller, ref api.Ref) (api.Change, error) {
	l, err := s.findToChange(ctx, who, ref)
	if err != nil {
		return api.Change{}, err
	}
	undone, err := s.store.NextUndo(ctx, who.Actor, &l)
	if err != nil {
		return api.Change{}, err
	}
	return s.showChange(store.Change{By: who.Name, Action: store.ActionUndo, Before: &l, After: &undone.Link}), nil
}
