package server

import (
	"net/http"

	"shorten/internal/api"
	"shorten/internal/service"
)

func (h *Handler) getCodes(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	query, err := parameters(r, "prefix", "domain", "state")
	if err != nil {
		return err
	}
	list, err := h.Codes(r.Context(), who, api.CodeQuery{Prefix: query.Get("prefix"), Domain: query.Get("domain"), State: query.Get("state")})
	return reply(w, list, err)
}

func (h *Handler) getDomains(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	if _, err := parameters(r); err != nil {
		return err
	}
	list, err := h.Hosts(who)
	return reply(w, list, err)
}
