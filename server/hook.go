package server

import (
	"net/http"

	"shorten/internal/api"
	"shorten/internal/service"
)

func (h *Handler) getHooks(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	hooks, err := h.Hooks(r.Context(), who)
	return reply(w, api.HookList{Hooks: hooks}, err)
}

func (h *Handler) postHook(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	if err := who.NeedAdmin(); err != nil {
		return err
	}
	var request api.NewHook
	if err := readJSON(w, r, MaxBody, &request); err != nil {
		return err
	}
	hook, err := h.AddHook(r.Context(), who, request)
	if err == nil {
		sendJSON(w, http.StatusCreated, "application/json", hook)
	}
	return err
}

// hookID returns the ID in the path. Whoever is no admin is told that first.
func hookID(r *http.Request, who service.Caller) (uint64, error) {
	if err := who.NeedAdmin(); err != nil {
		return 0, err
	}
	return api.ParseHookID(r.PathValue("id"))
}

func (h *Handler) deleteHook(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	id, err := hookID(r, who)
	if err != nil {
		return err
	}
	return replyNothing(w, h.RemoveHook(r.Context(), who, id))
}

func (h *Handler) postHookTest(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	id, err := hookID(r, who)
	if err != nil {
		return err
	}
	delivery, err := h.TestHook(r.Context(), who, id)
	return reply(w, delivery, err)
}
