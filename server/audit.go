package server

import (
	"net/http"

	"shorten/internal/service"
)

func (h *Handler) getAudit(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	query, err := parameters(r, "limit", "cursor")
	if err != nil {
		return err
	}
	page, err := h.Audit(r.Context(), who, query.Get("cursor"), limitOf(query))
	return reply(w, page, err)
}
