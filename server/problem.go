package server

import (
	"net/http"
	"strconv"

	"shorten/internal/api"
)

// ProblemHeaders sets the headers that go with a problem in any form.
func ProblemHeaders(w http.ResponseWriter, p *api.Problem) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Del("Content-Disposition")
	if p.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(p.RetryAfter))
	}
	if p.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
}

func (h *Handler) failJSON(w http.ResponseWriter, _ *http.Request, err error) {
	p := h.Problem(err)
	ProblemHeaders(w, p)
	sendJSON(w, p.Status, "application/problem+json", p)
}

// fail answers with a page for a browser, and with one line for the rest.
func (h *Handler) fail(w http.ResponseWriter, r *http.Request, err error) {
	p := h.Problem(err)
	ProblemHeaders(w, p)
	if h.showsPages(r) {
		h.parts.Pages.Problem(w, r, p)
		return
	}
	sendText(w, p.Status, p.Detail)
}
