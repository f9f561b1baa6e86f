package server

import (
	"net/http"
	_ "time/tzdata" // A static image or Windows has no zones of its own.

	"shorten/internal/api"
	"shorten/internal/service"
	"shorten/internal/transfer"
	"shorten/store"
)

func (h *Handler) getStats(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	known := []string{"domain", "tag", "from", "to", "tz", "interval", "format"}
	for _, list := range api.FilterLists() {
		known = append(known, list.Parameter)
	}
	query, err := parameters(r, known...)
	if err != nil {
		return err
	}
	for name, values := range query {
		if len(values) > 1 {
			return store.Invalid(name, "%s may be given only once", name)
		}
	}
	format := query.Get("format")
	if format != "" && format != "json" && format != "csv" {
		return store.Invalid("format", "the format is json or csv, not %.20q", format)
	}
	stats, err := h.Stats(r.Context(), who, refOf(r), api.ReadStatsQuery(query))
	if err != nil || format != "csv" {
		return reply(w, stats, err)
	}
	SendStatsCSV(w, &stats)
	return nil
}

// SendStatsCSV answers with stats as a file for spreadsheets.
func SendStatsCSV(w http.ResponseWriter, stats *api.Stats) {
	setType(w, "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="clicks.csv"`)
	_, _ = w.Write(transfer.StatsCSV(stats)) // An error means that the client has left.
}
