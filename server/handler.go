package server

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"strings"

	"shorten/internal/api"
	"shorten/store"
)

// Pages is what browsers are shown. Its ServeHTTP gets "/", /favicon.ico and the
// paths below /-/, without the sub-path of the base URL.
type Pages interface {
	http.Handler
	Problem(http.ResponseWriter, *http.Request, *api.Problem)
	Gate(http.ResponseWriter, *http.Request, Gate)
	Preview(http.ResponseWriter, *http.Request, Preview)
}

// Parts are the packages that build on a Server. Any may be nil.
type Parts struct {
	Pages  Pages
	Shlink http.Handler // below /rest/
	YOURLS http.Handler // at /yourls-api.php

	// Wrap is put around the handler of everything but visits to links.
	Wrap func(http.Handler) http.Handler
}

// A Handler answers all requests: visits to links, the API, and those for its Parts.
type Handler struct {
	*Server
	parts  Parts
	mux    http.Handler
	prefix string // the sub-path, with no slash at its end

	searchOrders map[store.DomainID][]store.DomainID
	defaultOrder []store.DomainID
	cacheControl []string // of a plain redirect
	status       int
}

// Handler returns the handler of the server and its parts.
func (s *Server) Handler(parts Parts) *Handler {
	domains := s.config.Domains
	h := &Handler{
		Server: s, parts: parts, prefix: domains[0].Path(),
		searchOrders: map[store.DomainID][]store.DomainID{}, defaultOrder: domains.SearchOrder(domains[0]),
		cacheControl: []string{"no-cache"}, status: cmp.Or(s.config.Status, http.StatusMovedPermanently),
	}
	for _, d := range domains {
		h.searchOrders[d.ID] = domains.SearchOrder(d)
	}
	if seconds := int64(s.config.CacheFor.Seconds()); seconds > 0 {
		h.cacheControl = []string{fmt.Sprintf("max-age=%d", seconds)}
	}
	h.mux = h.routes()
	if parts.Wrap != nil {
		h.mux = parts.Wrap(h.mux)
	}
	return h
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if h.config.AccessLog {
		h.logged(h.dispatch, w, r)
		return
	}
	h.dispatch(w, r)
}

// dispatch answers visits to links itself, since the mux is slower and would clean their paths.
func (h *Handler) dispatch(w http.ResponseWriter, r *http.Request) {
	if h.config.Files != "" && h.sendDomainFile(w, r) {
		return
	}
	path, ok := h.pathOf(r)
	switch {
	case !ok:
		h.fail(w, r, api.Problemf(http.StatusNotFound, "this server answers below %s/", h.prefix))
	case store.OwnPath(path) && !isClean(r):
		// The mux would redirect to the clean path, which loses the sub-path and repeats any key in the query.
		h.fail(w, r, api.Problemf(http.StatusNotFound, "the path has an empty part, or one of dots"))
	case store.OwnPath(path) || path == "newurl" && isCreate(r):
		if len(path)+1 != len(r.URL.Path) {
			r = r.Clone(r.Context())
			r.URL.Path, r.URL.RawPath = "/"+path, strings.TrimPrefix(r.URL.RawPath, h.prefix)
		}
		h.mux.ServeHTTP(w, r)
	default:
		h.visit(w, r, path)
	}
}

func isClean(r *http.Request) bool {
	escaped := r.URL.EscapedPath()
	return escaped == "/" || path.Clean(escaped) == strings.TrimSuffix(escaped, "/")
}

// isCreate tells a create at /newurl from a visit to a link with that slug.
func isCreate(r *http.Request) bool {
	return r.Method == http.MethodOptions || r.Method == http.MethodPost
}

// pathOf returns the path below the base URL, without its first slash.
func (h *Handler) pathOf(r *http.Request) (string, bool) {
	path := r.URL.Path
	if h.prefix != "" {
		below, ok := strings.CutPrefix(path, h.prefix)
		switch {
		case ok && (below == "" || below[0] == '/') && !fromOwner(r):
			path = below
		// Health probes, crawlers and local commands do not know the sub-path.
		case path != "/-/health" && path != "/-/ready" && path != "/robots.txt" && !fromOwner(r):
			return "", false
		}
	}
	return strings.TrimPrefix(path, "/"), true
}

func (h *Handler) home(w http.ResponseWriter, r *http.Request) {
	switch base := h.config.Domains[0].BaseURL; {
	case h.config.RootURL != "":
		h.sendElsewhere(w, h.config.RootURL)
	case h.showsPages(r):
		w.Header().Set("Vary", "Accept")
		h.parts.Pages.ServeHTTP(w, r)
	default:
		w.Header().Set("Vary", "Accept")
		key := " -H 'Authorization: Bearer KEY'"
		if who, _ := h.Identify(r); who.Role == store.RoleGuest {
			key = ""
		}
		sendText(w, http.StatusOK, fmt.Sprintf(`This is shorten, a URL shortener.

  Shorten        curl%[2]s --data url=https://example.com/page %[1]s/
  Choose a slug  curl%[2]s --data slug=page --data url=https://example.com/page %[1]s/
  Look first     curl %[1]s/page+
  The API        %[1]s/api/v1/openapi.yaml`, base, key))
	}
}

func (h *Handler) robots(w http.ResponseWriter, _ *http.Request) {
	sendText(w, http.StatusOK, fmt.Sprintf(
		"User-agent: *\nDisallow: %[1]s/$\nDisallow: %[1]s/-/\nDisallow: %[1]s/api/\nDisallow: %[1]s/rest/\nDisallow: %[1]s/yourls-api.php", h.prefix))
}
