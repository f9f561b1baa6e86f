package server

import (
	"net/http"

	"shorten/internal/api"
	"shorten/internal/service"
)

func (h *Handler) getKeys(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	query, err := parameters(r, "user")
	if err != nil {
		return err
	}
	keys, err := h.Keys(r.Context(), who, query.Get("user"))
	return reply(w, api.KeyList{Keys: keys}, err)
}

func (h *Handler) postKey(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	if err := who.NeedKeys(); err != nil {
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

func (h *Handler) deleteKey(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	ref, err := keyRef(r)
	if err != nil {
		return err
	}
	return replyNothing(w, h.RevokeKey(r.Context(), who, ref))
}

func (h *Handler) postRotate(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	ref, err := keyRef(r)
	if err != nil {
		return err
	}
	key, err := h.RotateKey(r.Context(), who, ref)
	return reply(w, key, err)
}

func keyRef(r *http.Request) (api.KeyRef, error) {
	query, err := parameters(r, "user")
	return api.KeyRef{User: query.Get("user"), Name: r.PathValue("name")}, err
}

func (h *Handler) postLogin(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	login, err := h.Login(r.Context(), who)
	return reply(w, login, err)
}

func (h *Handler) deleteLogins(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	return replyNothing(w, h.EndSessions(r.Context(), who))
}
