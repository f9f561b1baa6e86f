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
	preview, forwarded := rest == "+", len(rest)
	state := link.State(now)
	// The gate knows whether a form is the one that has just used the link up.
	mayRepeat := state == store.UsedUp && r.Method == http.MethodPost && !preview
	if state != store.Active && !mayRepeat {
		return inactive(state)
	}
	if preview {
		forwarded = 0
	}
	var c service.Client
	if h.config.KnowsCountries {
		c = h.client(r)
	}
	visitor := h.config.Visits.Visitor(r, c.Address, c.ViaProxy)
	destination, err := h.destination(r, &link, visitor, forwarded)
	if err != nil {
		return err
	}
	if preview {
		return h.preview(w, r, link, destination)
	}
	status := cmp.Or(link.RedirectStatus, h.status)
	counts := r.Method == http.MethodPost || !visit.Speculative(r)
	if link.PasswordHash != "" || link.MaxClicks > 0 {
		passage, err := h.passGate(w, r, link, destination, counts && !visitor.Bot)
		if passage == stopped {
			if err == nil && counts && visitor.Bot && r.Method == http.MethodGet {
				h.CountClick(link.ID, now, visitor)
			}
			return err
		}
		counts = counts && passage != passedAgain
		visitor.Bot = visitor.Bot && link.MaxClicks == 0 // Whoever has used up a click is counted as a person.
		if r.Method == http.MethodPost {
			status = http.StatusSeeOther // The password is not sent on.
		}
	} else if r.Method != http.MethodGet && r.Method != http.MethodHead && status < http.StatusTemporaryRedirect {
		return onlyMethods(w, "GET, HEAD")
	}
	if counts {
		h.CountClick(link.ID, now, visitor)
	} else if visit.Prefetch(r) {
		declinePrefetch(w)
		return nil
	}
	h.CountRedirect()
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

// destination says where this visitor goes. The last bytes of the decoded path,
// as many as forwarded says, come after the link's code.
func (h *Handler) destination(r *http.Request, link *store.Link, visitor store.Visitor, forwarded int) (string, error) {
	destination := link.URL
	if len(link.Rules) > 0 {
		var allowed bool
		if destination, allowed = link.Destination(visitor, visit.Language(r)); !allowed {
			return "", api.Problemf(http.StatusForbidden, "this link is not available for your device, language or country")
		}
	}
	if h.Blocks(destination) {
		return "", api.Problemf(http.StatusGone, "this link leads to a site that is blocked here")
	}
	if forwarded > 0 {
		var ok bool
		if destination, ok = target.AppendPath(destination, target.EscapedTail(sentPath(r), forwarded-1)); !ok {
			return "", api.Problemf(http.StatusBadRequest, "a forwarded path may not lead upwards")
		}
	}
	if link.ForwardQuery {
		destination = target.AppendQuery(destination, r.URL.RawQuery)
	}
	return destination, nil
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
