package server

import (
	"net/http"

	"shorten/internal/promtext"
	"shorten/internal/service"
)

func (h *Handler) getMetrics(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	families, err := h.Metrics(r.Context(), who)
	if err == nil {
		setType(w, promtext.ContentType)
		promtext.Write(w, families)
	}
	return err
}
