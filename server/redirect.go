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

// follow finds the link that path names, and answers the visitor unless it returns an
// error. What path has after the link's code is called rest: nothing, a "+" that asks
// for a preview, or a further path that fills a template or is forwarded.
func (h *Handler) follow(w http.ResponseWriter, r *http.Request, path string) error {
	now := time.Now()
	link, rest, err := h.Resolve(r.Context(), service.Visit{Domains: h.searchOrder(r), Path: path, Time: now}, func() service.Client { return h.client(r) })
	if err != nil {
		return err
	}
	preview := rest == "+"
	state := link.State(now)
	// A form that is sent twice may itself have taken the last click. passGate lets
	// that form through again, and refuses any other.
	mayRepeat := state == store.UsedUp && r.Method == http.MethodPost && !preview
	if state != store.Active && !mayRepeat {
		return h.fallBack(w, r, &link, rest, inactive(state))
	}
	var c service.Client // Its address is needed only to look up the country.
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

// sendOn answers a visitor whose destination is known. An app that shows a preview of
// the link gets its card, if it has one. A link with a password or a limit of clicks
// may first show its Gate. Everyone else gets the redirect.
func (h *Handler) sendOn(w http.ResponseWriter, r *http.Request, link *store.Link, destination string, clicked click) error {
	status := cmp.Or(link.RedirectStatus, h.status)
	isClick := r.Method == http.MethodPost || !visit.Speculative(r)
	if getsCard(r, link, clicked.visitor) {
		if isClick {
			h.countClick(r, link, clicked)
		}
		h.sendCard(w, r, link, destination)
		return nil
	}
	if link.HidesDestination() {
		bot := clicked.visitor.Bot
		passage, err := h.passGate(w, r, *link, destination, isClick && !bot)
		if isGone(err) {
			return h.fallBack(w, r, link, "", err)
		}
		if passage == stopped {
			// A bot goes no further than the gate's page, so its visit is counted here.
			if err == nil && isClick && bot && r.Method == http.MethodGet {
				h.countClick(r, link, clicked)
			}
			return err
		}
		isClick = isClick && passage != passedAgain
		clicked.visitor.Bot = bot && link.MaxClicks == 0 // Whoever has used up a click is counted as a person.
		if r.Method == http.MethodPost {
			status = http.StatusSeeOther // The password is not sent on.
		}
	} else if r.Method != http.MethodGet && r.Method != http.MethodHead && status < http.StatusTemporaryRedirect {
		// Only 307 and 308 make a client repeat its method at the destination.
		return onlyMethods(w, "GET, HEAD")
	}
	if isClick {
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

// declinePrefetch makes a browser ask again when the link is followed. Given a redirect,
// the browser would reuse it whatever Cache-Control says, and the click would go uncounted.
func declinePrefetch(w http.ResponseWriter) {
	w.Header().Set("Cache-Control", "no-store")
	sendText(w, http.StatusServiceUnavailable, "short links are not prefetched")
}

// searchOrder returns the domains in which to look for the request's code, in order.
func (h *Handler) searchOrder(r *http.Request) []store.DomainID {
	if len(h.config.Domains) == 1 {
		return h.defaultOrder
	}
	domain, _ := h.config.Domains.ByHost(target.Hostname(r.Host))
	return h.searchOrders[domain.ID]
}

// inactive returns the error for a visit to a link that is not active.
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

// temporary turns a permanent redirect status into its temporary counterpart.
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

// sentPath returns the path as the client encoded it. EscapedPath alone will not do: if
// the client has left even one character such as "|" unescaped, it encodes the
// whole path afresh, and so turns %2F into a slash.
func sentPath(r *http.Request) string { return cmp.Or(r.URL.RawPath, r.URL.EscapedPath()) }
