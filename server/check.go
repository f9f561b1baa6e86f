package server

import (
	"net/http"

	"shorten/internal/api"
	"shorten/internal/service"
	"shorten/store"
)

func (h *Handler) postChecks(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	var request api.CheckRequest
	if err := readCheckBody(w, r, who, &request); err != nil {
		return err
	}
	return sendReports(w, r, NewLongTransfer(w, r), func(progress func(api.CheckReport)) (api.CheckReport, error) {
		return h.CheckLinks(r.Context(), who, request, progress)
	})
}

func (h *Handler) postMoves(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	var request api.MovesRequest
	if err := readCheckBody(w, r, who, &request); err != nil {
		return err
	}
	return sendReports(w, r, NewLongTransfer(w, r), func(progress func(api.BulkReport)) (api.BulkReport, error) {
		return h.FollowMoves(r.Context(), who, request, progress)
	})
}

// readCheckBody reads a body that may be left out, to select every link. It refuses
// parameters, since a filter or a dry_run in the address must not be overlooked.
func readCheckBody(w http.ResponseWriter, r *http.Request, who service.Caller, request any) error {
	if err := who.Need(store.RoleCreate); err != nil {
		return err
	}
	if _, err := parameters(r); err != nil || r.ContentLength == 0 {
		return err
	}
	return readJSON(w, r, MaxBody, request)
}
