package server

import (
	"cmp"
	"errors"
	"net/http"
	"strings"
	"time"

	"shorten/internal/api"
	"shorten/internal/service"
	"shorten/internal/target"
	"shorten/internal/visit"
	"shorten/store"
)

// visit answers a request for a short link.
func (h *Handler) visit(w http.ResponseWriter, r *http.Request, path string) {
	err := h.follow(w, r, path)
	if err == nil {
		return
	}
	if errors.Is(err, store.ErrNotFound) {
		h.CountMiss()
		if h.config.NotFoundURL != "" && r.Method != http.MethodPost {
			h.sendElsewhere(w, h.config.NotFoundURL)
			return
		}
		err = store.NoSuchCode(strings.TrimSuffix(path, "+"))
	}
	h.fail(w, r, err)
}

func (h *Handler) follow(w http.ResponseWriter, r *http.Request, path string) error {
	now := time.Now()
	link, rest, err := h.Resolve(r.Context(), service.Visit{Domains: h.searchOrder(r), Path: path, Time: now}, func() service.Client { return h.client(r) })
	if err != nil {
		return err
	}
	preview := rest == "+"
	state := link.State(now)
	// The gate knows whether a form is the one that has just used the link up.
	mayRepeat := state == store.UsedUp && r.Method == http.MethodPost && !preview
	if state != store.Active && !mayRepeat {
		return h.fallBack(w, r, &link, rest, inactive(state))
	}
	var c service.Client
	if h.config.KnowsCountries {
		c = h.client(r)
	}
	visitor := h.config.Visits.Visitor(r, c.Address, c.ViaProxy)
	chosen, err := h.choose(r, &link, visitor)
	if err != nil {
		return err
	}
	destination, err := complete(r, &link, chosen, rest)
	switch {
	case err != nil && (rest == "" || rest == "/"): // A template was visited with no values at all.
		return h.fallBack(w, r, &link, rest, err)
	case err != nil:
		return err
	}
	if instead := h.insteadOfDead(r, &link, chosen, destination, rest); instead != "" {
		return h.divert(w, r, &link, rest, instead)
	}
	if preview {
		return h.preview(w, r, link, destination)
	}
	clicked := click{at: now, visitor: visitor, typed: path[:len(path)-len(rest)]}
	if len(link.Rules)+len(link.Split) > 0 {
		clicked.chosen = chosen
	}
	return h.sendOn(w, r, &link, destination, clicked)
}

// sendOn answers a visitor whose destination is known: with the link's card, with
// its gate, or with the redirect.
func (h *Handler) sendOn(w http.ResponseWriter, r *http.Request, link *store.Link, destination string, clicked click) error {
	status := cmp.Or(link.RedirectStatus, h.status)
	counts := r.Method == http.MethodPost || !visit.Speculative(r)
	if getsCard(r, link, clicked.visitor) {
		if counts {
			h.countClick(r, link, clicked)
		}
		h.sendCard(w, r, link, destination)
		return nil
	}
	if link.HidesDestination() {
		bot := clicked.visitor.Bot
		passage, err := h.passGate(w, r, *link, destination, counts && !bot)
		if isGone(err) {
			return h.fallBack(w, r, link, "", err)
		}
		if passage == stopped {
			if err == nil && counts && bot && r.Method == http.MethodGet {
				h.countClick(r, link, clicked)
			}
			return err
		}
		counts = counts && passage != passedAgain
		clicked.visitor.Bot = bot && link.MaxClicks == 0 // Whoever has used up a click is counted as a person.
		if r.Method == http.MethodPost {
			status = http.StatusSeeOther // The password is not sent on.
		}
	} else if r.Method != http.MethodGet && r.Method != http.MethodHead && status < http.StatusTemporaryRedirect {
		return onlyMethods(w, "GET, HEAD")
	}
	if counts {
		h.countClick(r, link, clicked)
	} else if visit.Prefetch(r) {
		declinePrefetch(w)
		return nil
	}
	h.CountRedirect()
	if link.Card != nil {
		w.Header().Set("Vary", "User-Agent")
	}
	if link.Guarded() {
		redirect(w, destination, temporary(status), []string{"no-store"})
	} else {
		redirect(w, destination, status, h.cacheControl)
	}
	return nil
}

// declinePrefetch makes a browser ask again when the link is followed. It would
// reuse a redirect, whatever Cache-Control says, and the click would go uncounted.
func declinePrefetch(w http.ResponseWriter) {
	w.Header().Set("Cache-Control", "no-store")
	sendText(w, http.StatusServiceUnavailable, "short links are not prefetched")
}

func (h *Handler) searchOrder(r *http.Request) []store.DomainID {
	if len(h.config.Domains) == 1 {
		return h.defaultOrder
	}
	domain, _ := h.config.Domains.ByHost(target.Hostname(r.Host))
	return h.searchOrders[domain.ID]
}

func inactive(state store.State) error {
	switch state {
	case store.Scheduled:
		return store.ErrNotFound
	case store.Expired:
		return api.Problemf(http.StatusGone, "this link has expired")
	case store.UsedUp:
		return api.Problemf(http.StatusGone, "this link has been used up")
	}
	return api.Problemf(http.StatusGone, "this link has been deleted")
}

func temporary(status int) int {
	switch status {
	case http.StatusMovedPermanently:
		return http.StatusFound
	case http.StatusPermanentRedirect:
		return http.StatusTemporaryRedirect
	}
	return status
}

// redirect sets Location itself, since http.Redirect would rewrite it.
func redirect(w http.ResponseWriter, location string, status int, cacheControl []string) {
	header := w.Header()
	header["Location"], header["Cache-Control"] = []string{location}, cacheControl
	w.WriteHeader(status)
}

func (h *Handler) sendElsewhere(w http.ResponseWriter, location string) {
	redirect(w, location, http.StatusFound, []string{"no-store"})
}

func onlyMethods(w http.ResponseWriter, allowed string) error {
	w.Header().Set("Allow", allowed)
	return api.Problemf(http.StatusMethodNotAllowed, "this link takes %s", allowed)
}

// sentPath is the path as it arrived. EscapedPath would decode all of it, and
// encode it afresh, for one character that browsers send raw.
func sentPath(r *http.Request) string { return cmp.Or(r.URL.RawPath, r.URL.EscapedPath()) }
