package server

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"shorten/internal/service"
)

func (h *Handler) getMetrics(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	gatherer, err := h.Metrics(r.Context(), who)
	if err == nil {
		promhttp.HandlerFor(gatherer, promhttp.HandlerOpts{DisableCompression: true}).ServeHTTP(w, r)
	}
	return err
}
