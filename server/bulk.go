package server

import (
	"encoding/json"
	"net/http"

	"shorten/internal/api"
	"shorten/internal/service"
	"shorten/store"
)

func (h *Handler) postBulk(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	if err := who.Need(store.RoleCreate); err != nil {
		return err
	}
	// A dry_run in the query must not be overlooked, so every parameter is refused.
	if _, err := parameters(r); err != nil {
		return err
	}
	var request api.BulkRequest
	if err := readJSON(w, r, maxBatchBody, &request); err != nil {
		return err
	}
	return sendReports(w, r, NewLongTransfer(w, r), func(progress func(api.BulkReport)) (api.BulkReport, error) {
		return h.Bulk(r.Context(), who, request, progress)
	})
}

func (h *Handler) postBulkUndo(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	if err := who.Need(store.RoleCreate); err != nil {
		return err
	}
	if _, err := parameters(r); err != nil {
		return err
	}
	var request api.UndoRequest
	body, err := ReadBody(w, r, MaxBody)
	if err == nil && len(body) > 0 {
		err = api.DecodeJSON(body, &request)
	}
	if err != nil {
		return err
	}
	return sendReports(w, r, NewLongTransfer(w, r), func(progress func(api.BulkReport)) (api.BulkReport, error) {
		return h.UndoBulk(r.Context(), who, r.PathValue("id"), request, progress)
	})
}

func (h *Handler) getBulk(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	query, err := parameters(r, "limit", "cursor")
	if err != nil {
		return err
	}
	page, err := h.BulkPage(r.Context(), who, r.PathValue("id"), query.Get("cursor"), limitOf(query))
	return reply(w, page, err)
}

// sendReports runs long work, and answers with its final report. A client that
// accepts a stream also gets the report of each step.
func sendReports[Report any](w http.ResponseWriter, r *http.Request, long LongTransfer, work func(progress func(Report)) (Report, error)) error {
	defer long.Done()
	var progress func(Report)
	if r.Header.Get("Accept") == api.ReportStream {
		progress = func(report Report) {
			setType(w, api.ReportStream)
			w.Header().Set("X-Accel-Buffering", "no") // Otherwise nginx would hold the reports back.
			_ = json.NewEncoder(long).Encode(report)  // If the client has left, the context ends.
		}
	}
	report, err := work(progress)
	if err != nil || progress == nil {
		long.Done()
		return reply(w, report, err)
	}
	progress(report)
	return nil
}
