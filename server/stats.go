package server

import (
	"net/http"
	_ "time/tzdata" // A static image or Windows has no zones of its own.

	"shorten/internal/api"
	"shorten/internal/service"
	"shorten/store"
)

func (h *Handler) getStats(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	query, err := parameters(r, "domain", "from", "to", "tz", "interval")
	if err != nil {
		return err
	}
	ref := refOf(r)
	if ref.Code == "" && ref.Domain != "" {
		return store.Invalid("domain", "the clicks of all links are not kept by domain")
	}
	stats, err := h.Stats(r.Context(), who, ref, api.StatsQuery{
		From: query.Get("from"), To: query.Get("to"), Zone: query.Get("tz"), Interval: query.Get("interval"),
	})
	return reply(w, stats, err)
}
