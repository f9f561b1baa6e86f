package server

import (
	"net/http"
	"time"

	"shorten/internal/visit"
	"shorten/store"
)

// A click is a visit that may be counted.
type click struct {
	at      time.Time
	visitor store.Visitor
	typed   string // the part of the path that named the link
	// chosen is the destination as the link stores it, with nothing of the visitor's
	// filled in or appended. It is empty if the link has no rule and no split.
	chosen string
}

func (h *Handler) countClick(r *http.Request, link *store.Link, c click) {
	route := store.Route{Domain: link.Domain, Source: visit.Source(r.URL.RawQuery), Destination: c.chosen}
	if code := link.VisitedCode(c.typed); code != link.Generated {
		route.Code = code
	}
	h.RecordClick(link.ID, c.at, c.visitor, route)
}
