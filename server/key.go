package server

import (
	"cmp"
	"context"
	"net/http"

	"shorten/internal/api"
	"shorten/store"
)

func showKey(k store.Key) api.Key {
	return api.Key{ID: k.ID, Name: k.Name, Role: k.Role, YOURLS: k.Signing, CreatedAt: k.CreatedAt, LastUsedAt: orNil(k.LastUsedAt)}
}

// Keys lists the keys.
func (s *Server) Keys(ctx context.Context, who Caller) ([]api.Key, error) {
	if err := who.Need(); err != nil {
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
func (s *Server) AddKey(ctx context.Context, who Caller, request api.NewKey) (api.Key, error) {
	if err := who.Need(); err != nil {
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
func (s *Server) RevokeKey(ctx context.Context, who Caller, name string, id uint64) error {
	if err := who.Need(); err != nil {
		return err
	}
	return s.store.RevokeKeyWithID(ctx, who.Actor, name, id)
}

// Login returns a link that signs one browser in with the caller's rights.
func (s *Server) Login(ctx context.Context, who Caller) (api.Login, error) {
	if err := who.Need(store.RoleCreate, store.RoleRead); err != nil {
		return api.Login{}, err
	}
	ticket, err := s.store.IssueTicket(ctx, who.Actor)
	return api.Login{URL: s.config.Domains[0].BaseURL + "/-/login?ticket=" + ticket, ExpiresAt: fromNow(store.TicketLife)}, err
}

func (h *Handler) getKeys(w http.ResponseWriter, r *http.Request, who Caller) error {
	keys, err := h.Keys(r.Context(), who)
	return reply(w, api.KeyList{Keys: keys}, err)
}

func (h *Handler) postKey(w http.ResponseWriter, r *http.Request, who Caller) error {
	if err := who.Need(); err != nil {
		return err
	}
	var request api.NewKey
	if err := readJSON(w, r, MaxBody, &request); err != nil {
		return err
	}
	key, err := h.AddKey(r.Context(), who, request)
	if err == nil {
		sendJSON(w, http.StatusCreated, "application/json", key)
	}
	return err
}

func (h *Handler) deleteKey(w http.ResponseWriter, r *http.Request, who Caller) error {
	return replyNothing(w, h.RevokeKey(r.Context(), who, r.PathValue("name"), 0))
}

func (h *Handler) postLogin(w http.ResponseWriter, r *http.Request, who Caller) error {
	login, err := h.Login(r.Context(), who)
	return reply(w, login, err)
}

func (h *Handler) deleteLogins(w http.ResponseWriter, r *http.Request, who Caller) error {
	if err := who.Need(store.RoleCreate, store.RoleRead); err != nil {
		return err
	}
	return replyNothing(w, h.store.EndSessions(r.Context(), who.Actor))
}
