package server

import (
	"encoding/json"
	"io"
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
	query, err := parameters(r, "q", "tag", "state", "owner", "check", "sort", "limit", "cursor", "all")
	if err != nil {
		return err
	}
	request := api.LinkQuery{
		Search: query.Get("q"), Tags: query["tag"], State: query.Get("state"), Sort: query.Get("sort"),
		Check: query.Get("check"), Owner: query.Get("owner"), Limit: limitOf(query), Cursor: query.Get("cursor"),
	}
	all, err := boolParameter(query, "all")
	if err != nil {
		return err
	}
	if !all {
		page, err := h.Links(r.Context(), who, request)
		return reply(w, page, err)
	}
	setType(w, api.ReportStream)
	return h.sendLong(w, r, who, func(body io.Writer) error {
		lines := json.NewEncoder(body)
		lines.SetEscapeHTML(false)
		return h.AllLinks(r.Context(), who, request, func(page api.LinkPage) error { return lines.Encode(page) })
	})
}
