package server

import (
	"net/http"

	"shorten/store"
)

// A Preview says where a link leads. For a link with a password or a limit of
// clicks, it has no Destination.
type Preview struct {
	ShortURL    string
	Continue    string // the short URL with the visitor's query
	Destination string
}

func (h *Handler) preview(w http.ResponseWriter, r *http.Request, link store.Link, destination string) error {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		return onlyMethods(w, "GET, HEAD")
	}
	p := Preview{ShortURL: h.config.Domains.ByID(link.Domain).ShortURL(link.Code)}
	p.Continue = p.ShortURL
	if r.URL.RawQuery != "" {
		p.Continue += "?" + r.URL.RawQuery
	}
	line := "this link does not show where it leads"
	if !link.HidesDestination() {
		p.Destination, line = destination, destination
	}
	w.Header().Set("Cache-Control", "no-store")
	if h.showsPages(r) {
		h.parts.Pages.Preview(w, r, p)
	} else {
		sendText(w, http.StatusOK, line)
	}
	return nil
}
