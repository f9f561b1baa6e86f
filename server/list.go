package server

import (
	"net/http"
	"net/url"
	"strconv"

	"shorten/internal/api"
	"shorten/internal/service"
)

// limitOf returns the limit parameter, or 0 if there is none. For anything but a positive
// number it returns a negative one, which the service refuses.
func limitOf(query url.Values) int {
	limit, err := strconv.Atoi(query.Get("limit"))
	if query.Get("limit") != "" && (err != nil || limit == 0) {
		return -1
	}
	return limit
}

func (h *Handler) getLinks(w http.ResponseWriter, r *http.Request, who service.Caller) error {
	query, err := parameters(r, "q", "tag", "state", "owner", "check", "sort", "limit", "cursor")
	if err != nil {
		return err
	}
	page, err := h.Links(r.Context(), who, api.LinkQuery{
		Search: query.Get("q"), Tags: query["tag"], State: query.Get("state"), Sort: query.Get("sort"),
		Check: query.Get("check"), Owner: query.Get("owner"), Limit: limitOf(query), Cursor: query.Get("cursor"),
	})
	return reply(w, page, err)
}
