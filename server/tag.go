package server

import (
	"net/http"

	"shorten/internal/api"
	"shorten/internal/service"
	"shorten/store"
)

func (h *Handler) getTags(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	tags, err := h.Tags(r.Context(), who)
	return reply(w, api.TagList{Tags: tags}, err)
}

func (h *Handler) patchTag(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	if err := who.Need(store.RoleCreate); err != nil {
		return err
	}
	var renamed struct {
		Name string `json:"name"`
	}
	if err := readJSON(w, r, MaxBody, &renamed); err != nil {
		return err
	}
	if err := store.ValidateTag(renamed.Name); err != nil {
		return err
	}
	return h.renameTag(w, r, who, renamed.Name)
}

func (h *Handler) deleteTag(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	return h.renameTag(w, r, who, "")
}

func (h *Handler) renameTag(w http.ResponseWriter, r *http.Request, who service.Caller, to string) error {
	long := NewLongTransfer(w, r)
	change, err := h.RenameTag(r.Context(), who, r.PathValue("name"), to)
	long.Done()
	return reply(w, change, err)
}
