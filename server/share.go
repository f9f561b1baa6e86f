package server

import (
	"net/http"

	"shorten/internal/service"
)

func (h *Handler) getShare(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	ref, err := h.conditionalRef(r, who)
	if err != nil {
		return err
	}
	share, err := h.ShareOf(r.Context(), who, ref)
	return reply(w, share, err)
}

func (h *Handler) postShare(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	ref, err := h.conditionalRef(r, who)
	if err != nil {
		return err
	}
	share, err := h.Share(r.Context(), who, ref)
	return reply(w, share, err)
}

func (h *Handler) deleteShare(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	ref, err := h.conditionalRef(r, who)
	if err != nil {
		return err
	}
	return replyNothing(w, h.Unshare(r.Context(), who, ref))
}
