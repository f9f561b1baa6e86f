package service

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

func showUser(u store.User, err error) (api.User, error) {
	if err != nil {
		return api.User{}, err
	}
	return api.User{
		ID: u.ID, Name: u.Name, Role: u.Role, Email: u.Email, SingleSignOn: u.Identity != store.Identity{}, CreatedAt: u.CreatedAt,
		RoleUntil: orNil(u.Until.UTC().Truncate(time.Second)), Lapsed: u.Lapsed(),
	}, nil
}

// HasUsers reports whether there is any user. Until then the pages say nothing of owners.
func (s *Service) HasUsers(ctx context.Context) bool { return s.store.HasUsers(ctx) }

// Users returns a page of users.
func (s *Service) Users(ctx context.Context, who Caller, q api.UserQuery) (api.UserPage, error) {
	if err := who.NeedAdmin(); err != nil {
		return api.UserPage{}, err
	}
	var after string
	if q.Cursor != "" && !readCursor(q.Cursor, &after) {
		return api.UserPage{}, errBadCursor
	}
	limit, err := pageSize(q.Limit)
	if err != nil {
		return api.UserPage{}, err
	}
	stored, more, err := s.store.Users(ctx, q.Prefix, after, limit)
	page := api.UserPage{Users: make([]api.User, len(stored))}
	for i, u := range stored {
		page.Users[i], _ = showUser(u, nil)
	}
	if more {
		page.Next = writeCursor(stored[len(stored)-1].Name)
	}
	return page, err
}

// findUser returns a user to an admin.
func (s *Service) findUser(ctx context.Context, who Caller, ref api.UserRef) (store.User, error) {
	if err := who.NeedAdmin(); err != nil {
		return store.User{}, err
	}
	u, err := s.store.UserByName(ctx, ref.Name)
	if err == nil && ref.ID != 0 && ref.ID != u.ID {
		return store.User{}, store.Refuse(store.ErrConflict, "the name %s belongs to another user now, who was left alone", u.Name)
	}
	return u, err
}

// userIn returns the user whom a field of a request names, and blames the field if there is none.
func (s *Service) userIn(ctx context.Context, field, name string) (store.User, error) {
	u, err := s.store.UserByName(ctx, name)
	if errors.Is(err, store.ErrNotFound) {
		return store.User{}, store.Invalid(field, "%v", err)
	}
	return u, err
}

// User returns one user.
func (s *Service) User(ctx context.Context, who Caller, ref api.UserRef) (api.User, error) {
	return showUser(s.findUser(ctx, who, ref))
}

func applyUserFields(f api.UserFields, u *store.User) {
	if f.Name != nil {
		u.Name = *f.Name
	}
	if f.Email != nil {
		// Another address is how an admin ties the user to another person at the identity provider.
		if !strings.EqualFold(u.Email, *f.Email) && !u.RoleFromGroups() {
			u.Identity = store.Identity{}
		}
		u.Email = *f.Email
	}
	if f.Role != nil {
		u.Role = *f.Role
	}
}

// AddUser makes a user.
func (s *Service) AddUser(ctx context.Context, who Caller, f api.UserFields) (api.User, error) {
	if err := who.NeedAdmin(); err != nil {
		return api.User{}, err
	}
	u := store.User{Role: store.RoleMember}
	applyUserFields(f, &u)
	return showUser(s.store.AddUser(ctx, who.Actor, u))
}

// EditUser changes a user. Their keys and sessions follow a new role at once.
func (s *Service) EditUser(ctx context.Context, who Caller, ref api.UserRef, f api.UserFields) (api.User, error) {
	u, err := s.findUser(ctx, who, ref)
	if err != nil {
		return api.User{}, err
	}
	return showUser(s.store.EditUser(ctx, who.Actor, u.ID, func(u *store.User) error {
		if u.RoleFromGroups() && f.Role != nil && *f.Role != u.Role {
			return store.Refuse(store.ErrConflict,
				"the role of %s comes from their groups at the identity provider, by --oidc-role; change their groups there", u.Name)
		}
		applyUserFields(f, u)
		return nil
	}))
}

// RemoveUser ends a user with their keys and sessions. Their links pass to the user
// named to, or to the admins if that is empty.
func (s *Service) RemoveUser(ctx context.Context, who Caller, ref api.UserRef, to string) (api.Removal, error) {
	u, err := s.findUser(ctx, who, ref)
	if err != nil {
		return api.Removal{}, err
	}
	var heir store.User
	if to != "" && to != store.AdminsName {
		if heir, err = s.userIn(ctx, "to", to); err != nil {
			return api.Removal{}, err
		}
	}
	links, err := s.store.RemoveUser(ctx, who.Actor, u.ID, heir.ID)
	return api.Removal{Links: links, To: cmp.Or(heir.Name, store.AdminsName)}, err
}

// Invite returns a link that signs one browser in as a user.
func (s *Service) Invite(ctx context.Context, who Caller, ref api.UserRef) (api.Login, error) {
	u, err := s.findUser(ctx, who, ref)
	if err != nil {
		return api.Login{}, err
	}
	ticket, expires, err := s.store.Invite(ctx, who.Actor, u.ID)
	return s.loginWith(ticket, expires), err
}

// InvitedName returns the name of the user whom a sign-in link is for, or nothing if
// it is for no user or does not work. Redeeming it reports any fault.
func (s *Service) InvitedName(ctx context.Context, ticket string) string {
	u, _ := s.store.InvitedUser(ctx, ticket)
	return u.Name
}

// EndSessionsOf signs a user out of all browsers, and voids their invitations.
func (s *Service) EndSessionsOf(ctx context.Context, who Caller, ref api.UserRef) error {
	u, err := s.findUser(ctx, who, ref)
	if err != nil {
		return err
	}
	return s.store.EndSessionsOf(ctx, who.Actor, u.ID)
}
