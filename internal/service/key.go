package service

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"shorten/internal/api"
	"shorten/store"
)

// showKey shows the role that a key has now, which its user's may have narrowed.
func (s *Service) showKey(ctx context.Context, k store.Key, secret string) (api.Key, error) {
	key := api.Key{
		ID: k.ID, Name: k.Name, Role: k.Role, YOURLS: k.Signing, CreatedAt: k.CreatedAt, LastUsedAt: orNil(k.LastUsedAt), Secret: secret,
	}
	if k.User == 0 {
		return key, nil
	}
	u, err := s.store.User(ctx, k.User)
	key.User, key.Role = u.Name, k.RoleUnder(u.Role)
	return key, err
}

func (s *Service) showKeys(ctx context.Context, stored []store.Key) ([]api.Key, error) {
	keys := []api.Key{}
	for _, k := range stored {
		key, err := s.showKey(ctx, k, "")
		switch {
		case err == nil:
			keys = append(keys, key)
		case !errors.Is(err, store.ErrNotFound): // A key whose user is gone is as good as revoked.
			return nil, err
		}
	}
	return keys, nil
}

// keyUser returns the ID of the user whose keys a request is about, if the caller may
// manage them. With no name that is 0 for an admin, and otherwise the caller.
func (s *Service) keyUser(ctx context.Context, who Caller, name string) (uint64, error) {
	switch err := who.NeedKeys(); {
	case err != nil:
		return 0, err
	case who.NeedAdmin() == nil && name == "":
		return 0, nil
	case who.NeedAdmin() == nil:
		u, err := s.userIn(ctx, "user", name)
		return u.ID, err
	case name == "" || s.isOwnName(who, name):
		return who.User, nil
	}
	return 0, api.Problemf(http.StatusForbidden, "only an admin may manage the keys of another user")
}

// Keys lists the keys of a user. With no name it lists all that the caller may manage.
func (s *Service) Keys(ctx context.Context, who Caller, user string) ([]api.Key, error) {
	id, err := s.keyUser(ctx, who, user)
	if err != nil {
		return nil, err
	}
	var stored []store.Key
	if id == 0 {
		stored, err = s.store.Keys(ctx)
	} else {
		stored, err = s.store.KeysOf(ctx, id)
	}
	if err != nil {
		return nil, err
	}
	return s.showKeys(ctx, stored)
}

// OwnKeys lists the caller's keys, and for an admin those that act as no user.
func (s *Service) OwnKeys(ctx context.Context, who Caller) ([]api.Key, error) {
	id, err := s.keyUser(ctx, who, "")
	if err != nil {
		return nil, err
	}
	var stored []store.Key
	for _, user := range slices.Compact([]uint64{who.User, id}) {
		keys, err := s.store.KeysOf(ctx, user)
		if err != nil {
			return nil, err
		}
		stored = append(stored, keys...)
	}
	return s.showKeys(ctx, stored)
}

// AddKey makes a key. Its secret is never shown again.
func (s *Service) AddKey(ctx context.Context, who Caller, request api.NewKey) (api.Key, error) {
	user, err := s.keyUser(ctx, who, request.User)
	if err != nil {
		return api.Key{}, err
	}
	key := store.Key{Name: request.Name, User: user, Role: request.Role, Signing: request.YOURLS}
	if user == 0 || key.Signing {
		key.Role = cmp.Or(key.Role, store.RoleCreate)
	}
	key, secret, err := s.store.IssueKey(ctx, who.Actor, key)
	if err != nil {
		return api.Key{}, err
	}
	return s.showKey(ctx, key, secret)
}

// findKey says where a key is. An admin need not name its user, if no other key has its name.
func (s *Service) findKey(ctx context.Context, who Caller, ref api.KeyRef) (store.KeyRef, error) {
	user, err := s.keyUser(ctx, who, ref.User)
	found := store.KeyRef{User: user, Name: ref.Name, ID: ref.ID}
	if err != nil || user != 0 || ref.ID != 0 {
		return found, err
	}
	all, err := s.store.Keys(ctx)
	named := slices.DeleteFunc(all, func(k store.Key) bool { return k.Name != ref.Name })
	switch {
	case len(named) == 1:
		found.User = named[0].User
	case len(named) > 1 && named[0].User != 0:
		return found, store.Invalid("user", "%d users have a key named %q; say whose with --user, or in the API with ?user=", len(named), ref.Name)
	}
	return found, err
}

// RevokeKey ends a key at once.
func (s *Service) RevokeKey(ctx context.Context, who Caller, ref api.KeyRef) error {
	found, err := s.findKey(ctx, who, ref)
	if err != nil {
		return err
	}
	return s.store.RevokeKeyByRef(ctx, who.Actor, found)
}

// RotateKey replaces a key's secret. The new one is never shown again.
func (s *Service) RotateKey(ctx context.Context, who Caller, ref api.KeyRef) (api.Key, error) {
	found, err := s.findKey(ctx, who, ref)
	if err != nil {
		return api.Key{}, err
	}
	key, secret, err := s.store.RotateKey(ctx, who.Actor, found)
	if err != nil {
		return api.Key{}, err
	}
	return s.showKey(ctx, key, secret)
}
