package service

import (
	"context"
	"net/http"

	"shorten/internal/api"
	"shorten/store"
)

func refuseOwner(format string, args ...any) error {
	problem := api.Problemf(http.StatusForbidden, format, args...)
	problem.Field = "owner"
	return problem
}

// OwnerName returns the name by which a list is filtered to the caller's own links.
func (s *Service) OwnerName(who Caller) string {
	if who.User != 0 {
		return who.Name
	}
	return s.store.OwnerName(who.Owner)
}

func (s *Service) isOwnName(who Caller, name string) bool {
	return store.Fold(name) == store.Fold(s.OwnerName(who))
}

// NameOf names a link's owner of any kind, as a list's filter takes it.
func (s *Service) NameOf(owner store.Owner) string { return s.store.OwnerName(owner) }

// NeedControl fails unless the caller may change the links of an owner, which they may see.
func (s *Service) NeedControl(who Caller, owner store.Owner) error {
	if err := who.Need(store.RoleCreate); err != nil || who.ControlsLinksOf(owner) {
		return err
	}
	problem := api.Problemf(http.StatusForbidden, "the link belongs to %s, and the role %s changes only its own", s.NameOf(owner), who.Role)
	problem.Kind = store.ErrConflict // A bulk change then reports this link, and goes on with the rest.
	return problem
}

// ownerFilter returns whose links a list is to show. It tells a caller
// who sees only their own links nothing about other names.
func (s *Service) ownerFilter(ctx context.Context, who Caller, name string) (*store.Owner, error) {
	switch {
	case who.Role.May(store.SeeAllLinks):
		owner, err := s.store.FindOwner(ctx, name)
		return &owner, err
	case s.isOwnName(who, name):
		return &who.Owner, nil
	}
	return nil, refuseOwner("the role %s sees only its own links", who.Role)
}

// newOwner returns the owner whom a request gives a link to, or nil if it names none.
// An empty name stands for the admins.
func (s *Service) newOwner(ctx context.Context, who Caller, name api.Field[string]) (*store.Owner, error) {
	switch {
	case !name.Given:
		return nil, nil
	case who.User != 0 && s.isOwnName(who, name.Value):
		return new(who.Owner), nil
	case !who.Role.May(store.ChangeAllLinks):
		return nil, refuseOwner("giving a link to another owner needs the role edit or admin")
	case name.Value == "" || name.Value == store.AdminsName:
		return new(store.Admins), nil
	}
	u, err := s.userIn(ctx, "owner", name.Value)
	return new(u.Actor().Owner), err
}
