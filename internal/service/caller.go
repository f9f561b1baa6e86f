package service

import (
	"net/http"
	"slices"

	"shorten/internal/api"
	"shorten/store"
)

// A Caller is whoever sent a request. The zero Caller may do nothing.
type Caller struct {
	store.Actor
	Client Client
}

// IsStranger reports whether the caller is one of those who create with no key on a public server.
func (c Caller) IsStranger() bool { return c.Owner == store.Strangers }

// MayCreate reports whether the caller may create links.
func (c Caller) MayCreate() bool { return c.Role.May(store.CreateLinks) }

// NeedAdmin fails unless the caller is an admin.
func (c Caller) NeedAdmin() error { return c.Need(store.RoleAdmin) }

// NeedKeys fails unless the caller has keys to manage: a user their own, and an admin all.
func (c Caller) NeedKeys() error {
	switch {
	case c.HoldsAccount():
		return nil
	case c.Limited && !c.Role.May(store.Administer):
		return api.Problemf(http.StatusForbidden, "a key with a role of its own may not manage keys; sign in as %s", c.Name)
	}
	return c.NeedAdmin()
}

// Need fails unless the caller may do all that one of the roles may.
func (c Caller) Need(role store.Role, others ...store.Role) error {
	switch {
	case c.Role.Covers(role) || slices.ContainsFunc(others, c.Role.Covers):
		return nil
	case c.Role == "" || c.Role == store.RoleGuest:
		return api.Problemf(http.StatusUnauthorized,
			"this needs a key: run `shorten key add NAME` on the server, and send the header Authorization: Bearer KEY")
	case c.Role == store.RoleNone:
		return api.Problemf(http.StatusForbidden, "the role of %s no longer allows what this key was made for; make a new key", c.Name)
	case c.User != 0:
		return api.Problemf(http.StatusForbidden, "%s, with the role %s, may not do this", c.Name, c.Role)
	}
	return api.Problemf(http.StatusForbidden, "a key with the role %s may not do this", c.Role)
}
