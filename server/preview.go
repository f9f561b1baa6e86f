package server

import (
	"net/http"

	"shorten/store"
)

// A Preview says where a link leads. For a link with a password or a limit of
// clicks, it has no Destination.
type Preview struct {
	ShortURL    string
	Destination string
}

func (h *Handler) preview(w http.ResponseWriter, r *http.Request, link store.Link, destination string) error {
	p := Preview{ShortURL: h.config.Domains.ByID(link.Domain).ShortURL(link.Code)}
	switch r.Method {
	case http.MethodGet, http.MethodHead:
	case http.MethodPost:
		continueTo(w, r, p.ShortURL)
		return nil
	default:
		return onlyMethods(w, "GET, HEAD, POST")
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

// continueTo answers the button of a preview. That is a form and no link, because the
// server never sees a fragment, and a browser keeps one only across a redirect.
func continueTo(w http.ResponseWriter, r *http.Request, shortURL string) {
	if r.URL.RawQuery != "" {
		shortURL += "?" + r.URL.RawQuery
	}
	w.Header().Set("Location", shortURL)
	w.WriteHeader(http.StatusSeeOther)
}
