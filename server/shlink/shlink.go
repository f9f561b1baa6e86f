// Package shlink serves Shlink's REST API by translating it into the operations of package
// service.
package shlink

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"shorten/internal/service"
	"shorten/server"
)

// apiLevel is the release of Shlink whose API this follows. Clients choose their features by it.
const apiLevel = "5.1.5"

// A translator answers Shlink's routes with a server's operations.
type translator struct{ srv *server.Server }

// A call is a request with its query read and its key checked.
type call struct {
	*http.Request
	w     http.ResponseWriter
	who   service.Caller
	query *parameters
}

// An endpoint returns what to answer, which is nil for no content.
type endpoint func(*call) (any, error)

// methods maps the HTTP methods of one route to their endpoints.
type methods map[string]endpoint

// An object is a JSON object.
type object = map[string]any

// plain is an answer that is sent as text.
type plain string

// New returns the handler of the paths below /rest/.
func New(srv *server.Server) http.Handler {
	const get, post, put, patch, remove = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete
	t := translator{srv}
	visits := t.route(methods{get: noVisits, remove: noVisits})
	rules := t.route(methods{get: t.getRules, post: t.setRules, patch: t.setRules})
	link := t.route(methods{get: t.getLink, patch: t.editLink, remove: t.deleteLink})
	routes := map[string]http.HandlerFunc{
		"/health":     t.health,
		"/short-urls": t.route(methods{get: t.listLinks, post: t.createLink}),
		"/short-urls/{code...}": func(w http.ResponseWriter, r *http.Request) {
			// A code may hold slashes, and clients do not escape them.
			path := r.URL.EscapedPath()
			switch {
			case !strings.Contains(r.PathValue("code"), "/"):
				link(w, r)
			case strings.HasSuffix(path, "/visits"):
				visits(w, r)
			case strings.HasSuffix(path, "/redirect-rules"):
				r.SetPathValue("code", strings.TrimSuffix(r.PathValue("code"), "/redirect-rules"))
				rules(w, r)
			default:
				link(w, r)
			}
		},
		"/tags":                    t.route(methods{get: t.listTags, put: t.renameTag, remove: t.deleteTags}),
		"/tags/stats":              t.route(methods{get: t.tagStats}),
		"/tags/{tag}/visits":       visits,
		"/domains":                 t.route(methods{get: t.listDomains}),
		"/domains/redirects":       t.route(methods{patch: noDomainRedirects}),
		"/domains/{domain}/visits": visits,
		"/visits":                  t.route(methods{get: t.visitTotals}),
		"/visits/orphan":           visits,
		"/visits/non-orphan":       visits,
		"/mercure-info":            t.route(methods{get: noMercure}),
	}
	mux := http.NewServeMux()
	for _, version := range []string{"/rest/v1", "/rest/v2", "/rest/v3"} {
		for path, handler := range routes {
			mux.Handle(version+path, handler)
		}
		mux.Handle(http.MethodGet+" "+version+oneStepPath, t.route(methods{get: t.shorten}))
	}
	mux.HandleFunc("/rest/health", t.health)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		t.fail(w, r, refuse(http.StatusNotFound, "not-found", "there is no such route", nil))
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !server.AllowAnyOrigin(w, r, "GET, POST, PUT, PATCH, DELETE") {
			w.Header().Set("Cache-Control", "no-store")
			w.Header().Set("X-Content-Type-Options", "nosniff")
			mux.ServeHTTP(w, r)
		}
	})
}

func (t translator) route(m methods) http.HandlerFunc {
	allowed := strings.Join(slices.Sorted(maps.Keys(m)), ", ")
	return func(w http.ResponseWriter, r *http.Request) {
		answer, ok := m[r.Method]
		if !ok {
			w.Header().Set("Allow", allowed)
			t.fail(w, r, refuse(http.StatusMethodNotAllowed, "method-not-allowed", "this route takes "+allowed, nil))
			return
		}
		var result any
		c, err := t.admit(w, r)
		if err == nil {
			result, err = answer(c)
		}
		switch {
		case err != nil:
			t.fail(w, r, err)
		case result == nil:
			w.WriteHeader(http.StatusNoContent)
		default:
			// Without the charset, Shlink Manager reads Latin-1, and an edit saves the garbled title.
			send(w, http.StatusOK, "application/json; charset=utf-8", result)
		}
	}
}

// admit reads a request's query and checks its key. A key is needed even from this
// machine, since any page can make a browser send a GET.
func (t translator) admit(w http.ResponseWriter, r *http.Request) (c *call, err error) {
	c = &call{Request: r, w: w}
	if c.query, err = parseForm(r.URL.RawQuery); err != nil {
		return nil, err
	}
	key := r.Header.Get("X-Api-Key")
	where, hint := "header X-Api-Key", object{"expectedHeaders": []string{"X-Api-Key"}}
	if isOneStep(r) {
		key = cmp.Or(c.query.text("apiKey"), key)
		where, hint = "parameter apiKey", object{"param": "apiKey"}
	}
	if key == "" {
		return nil, refuse(http.StatusUnauthorized, "missing-authentication",
			"this needs a key: run `shorten key add NAME` on the server, and send it as the "+where, hint)
	}
	c.who, err = t.srv.KeyHolder(r, key)
	return c, err
}

func send(w http.ResponseWriter, status int, mediaType string, value any) {
	body, _ := json.Marshal(value) // Answers hold only text, numbers and lists of them.
	if text, ok := value.(plain); ok {
		body, mediaType = []byte(text), "text/plain; charset=utf-8"
	}
	w.Header().Set("Content-Type", mediaType)
	w.WriteHeader(status)
	_, _ = w.Write(body) // An error means that the client has left.
}

func (t translator) health(w http.ResponseWriter, r *http.Request) {
	home := t.srv.Config().Domains[0]
	status, verdict := http.StatusOK, "pass"
	if t.srv.Ping(r.Context()) != nil {
		status, verdict = http.StatusServiceUnavailable, "fail"
	}
	send(w, status, "application/health+json", object{
		"status": verdict, "version": apiLevel, "links": object{"about": home.BaseURL, "project": home.BaseURL},
	})
}
