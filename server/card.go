package server

import (
	"cmp"
	_ "embed"
	"html/template"
	"net/http"
	"strings"
	"sync"

	"shorten/internal/visit"
	"shorten/store"
)

//go:embed card.html
var cardHTML string

var cardTemplate = sync.OnceValue(func() *template.Template { return template.Must(template.New("card").Parse(cardHTML)) })

// A cardPage is a link's card, with the Open Graph tags that chat apps read.
type cardPage struct {
	store.Card
	Address     string // that was asked for; some apps fetch it again, and so it is not the destination
	Destination string // for a person who is taken for a bot; empty if the link hides it
}

func getsCard(r *http.Request, link *store.Link, visitor store.Visitor) bool {
	return link.Card != nil && visitor.Bot && (r.Method == http.MethodGet || r.Method == http.MethodHead) && visit.WantsCard(r)
}

func (h *Handler) sendCard(w http.ResponseWriter, r *http.Request, link *store.Link, destination string) {
	domain := h.config.Domains.ByID(link.Domain)
	page := cardPage{Card: *link.Card, Address: strings.TrimSuffix(domain.BaseURL, h.prefix) + r.URL.RequestURI()}
	page.Title = cmp.Or(page.Title, domain.ShortURL(link.Code))
	if !link.HidesDestination() {
		page.Destination = destination
	}
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	_ = cardTemplate().Execute(w, page) // It fails only if the client has left.
}
