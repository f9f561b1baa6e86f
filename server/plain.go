package server

import (
	"context"
	"net/http"
	"strings"

	"shorten/internal/api"
	"shorten/internal/target"
	"shorten/store"
)

// plainMark is the context key of a request that came over plain HTTP while HTTPS is served.
type plainMark struct{}

func overPlainHTTP(r *http.Request) bool { return r.Context().Value(plainMark{}) != nil }

// PlainHTTP returns the handler of port 80 beside HTTPS. It redirects short
// links in one hop, sends pages to HTTPS, and takes nothing secret.
func (h *Handler) PlainHTTP() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		path, _ := h.pathOf(r)
		isAPI := strings.HasPrefix(path, "api/") || strings.HasPrefix(path, "rest/") || path == "yourls-api.php"
		switch {
		// If these were redirected to HTTPS, the client would never learn that its key had leaked.
		case isAPI || keyOf(r) != "" || r.Method != http.MethodGet && r.Method != http.MethodHead:
			fail := h.fail
			if isAPI {
				fail = h.failJSON
			}
			fail(w, r, api.Problemf(http.StatusForbidden,
				"use %s: plain HTTP takes no keys and no data; if you sent a key, revoke it", h.config.Domains[0].BaseURL))
		case isPage(path) && !h.mayBeDomainFile(r):
			h.sendToHTTPS(w, r)
		default:
			h.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), plainMark{}, true)))
		}
	})
}

// isPage reports whether a path is served only over HTTPS. What crawlers, health
// probes and a link's error page fetch is served over plain HTTP too.
func isPage(path string) bool {
	if path == "robots.txt" || path == "-/health" || path == "-/ready" || strings.HasPrefix(path, "-/static/") {
		return false
	}
	return store.OwnPath(path) || strings.HasSuffix(path, "+")
}

func (h *Handler) sendToHTTPS(w http.ResponseWriter, r *http.Request) {
	domain := h.config.Domains.ServedAs(target.Hostname(r.Host))
	origin := strings.TrimSuffix(domain.BaseURL, h.prefix)
	redirect(w, origin+"/"+strings.TrimPrefix(r.URL.RequestURI(), "/"), http.StatusPermanentRedirect, []string{"no-cache"})
}
