package service

import (
	"cmp"
	"context"

	"shorten/internal/api"
	"shorten/store"
)

func showKey(k store.Key) api.Key {
	return api.Key{ID: k.ID, Name: k.Name, Role: k.Role, YOURLS: k.Signing, CreatedAt: k.CreatedAt, LastUsedAt: orNil(k.LastUsedAt)}
}

// Keys lists the keys.
func (s *Service) Keys(ctx context.Context, who Caller) ([]api.Key, error) {
	if err := who.NeedAdmin(); err != nil {
		return nil, err
	}
	stored, err := s.store.Keys(ctx)
	keys := make([]api.Key, len(stored))
	for i, k := range stored {
		keys[i] = showKey(k)
	}
	return keys, err
}

// AddKey makes a key. Its secret is never shown again.
func (s *Service) AddKey(ctx context.Context, who Caller, request api.NewKey) (api.Key, error) {
	if err := who.NeedAdmin(); err != nil {
		return api.Key{}, err
	}
	add := s.store.AddKey
	if request.YOURLS {
		add = s.store.AddSigningKey
	}
	stored, secret, err := add(ctx, who.Actor, request.Name, cmp.Or(request.Role, store.RoleCreate))
	if err != nil {
		return api.Key{}, err
	}
	key := showKey(stored)
	key.Secret = secret
	return key, nil
}

// RevokeKey ends a key at once. It is refused if the key of that name has
// another ID, unless id is 0.
func (s *Service) RevokeKey(ctx context.Context, who Caller, name string, id uint64) error {
	if err := who.NeedAdmin(); err != nil {
		return err
	}
	return s.store.RevokeKeyWithID(ctx, who.Actor, name, id)
}

// Login returns a link that signs one browser in with the caller's rights.
func (s *Service) Login(ctx context.Context, who Caller) (api.Login, error) {
	if err := who.Need(store.RoleCreate, store.RoleRead); err != nil {
		return api.Login{}, err
	}
	ticket, err := s.store.IssueTicket(ctx, who.Actor)
	return api.Login{URL: s.config.Domains[0].BaseURL + "/-/login?ticket=" + ticket, ExpiresAt: fromNow(store.TicketLife)}, err
}
