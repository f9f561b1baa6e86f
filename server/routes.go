package server

import (
	_ "embed"
	"maps"
	"net/http"
	"slices"
	"strings"

	"shorten/internal/api"
	"shorten/internal/service"
)

//go:embed openapi.yaml
var openAPI string

// An endpoint answers a request, unless it returns an error.
type endpoint func(http.ResponseWriter, *http.Request, service.Caller) error

type methods map[string]endpoint

// apiRoutes are the paths below /api/v1. The operations behind them check the caller's rights.
func (h *Handler) apiRoutes() map[string]methods {
	const get, post, patch, remove = http.MethodGet, http.MethodPost, http.MethodPatch, http.MethodDelete
	return map[string]methods{
		"/links":                {get: h.getLinks, post: h.postLink},
		"/links/{code}":         {get: h.getLink, http.MethodPut: h.putLink, patch: h.patchLink, remove: h.deleteLink},
		"/links/{code}/history": {get: h.getHistory},
		"/links/{code}/undo":    {post: h.postUndo},
		"/links/{code}/share":   {get: h.getShare, post: h.postShare, remove: h.deleteShare},
		"/links/{code}/stats":   {get: h.getStats},
		"/links/{code}/qr.png":  {get: h.getQR},
		"/links/{code}/qr.svg":  {get: h.getQR},
		"/batch":                {post: h.postBatch},
		"/bulk":                 {post: h.postBulk},
		"/bulk/{id}":            {get: h.getBulk},
		"/bulk/{id}/undo":       {post: h.postBulkUndo},
		"/checks":               {post: h.postChecks},
		"/checks/moves":         {post: h.postMoves},
		"/codes":                {get: h.getCodes},
		"/domains":              {get: h.getDomains},
		"/stats":                {get: h.getStats},
		"/tags":                 {get: h.getTags},
		"/tags/{name}":          {patch: h.patchTag, remove: h.deleteTag},
		"/keys":                 {get: h.getKeys, post: h.postKey},
		"/keys/{name}":          {remove: h.deleteKey},
		"/keys/{name}/rotate":   {post: h.postRotate},
		"/users":                {get: h.getUsers, post: h.postUser},
		"/users/{name}":         {get: h.getUser, patch: h.patchUser, remove: h.deleteUser},
		"/users/{name}/login":   {post: h.postInvitation, remove: h.deleteUserLogins},
		"/hooks":                {get: h.getHooks, post: h.postHook},
		"/hooks/{id}":           {remove: h.deleteHook},
		"/hooks/{id}/test":      {post: h.postHookTest},
		"/login":                {post: h.postLogin, remove: h.deleteLogins},
		"/audit":                {get: h.getAudit},
		"/import":               {post: h.postImport},
		"/export":               {get: h.SendExport},
		"/backup":               {get: h.SendBackup},
		"/verify":               {post: h.postVerify},
		"/openapi.yaml":         {get: getOpenAPI},
	}
}

func (h *Handler) routes() *http.ServeMux {
	mux := http.NewServeMux()
	for path, m := range h.apiRoutes() {
		mux.Handle("/api/v1"+path, h.route(m, h.failJSON))
	}
	mux.Handle("/newurl", h.route(methods{http.MethodPost: h.postLink}, h.failJSON))
	shorten := h.route(methods{http.MethodPost: h.postText}, h.fail)
	mux.Handle("/api/short", shorten)
	mux.Handle("/{$}", shorten)
	mux.HandleFunc("GET /{$}", h.home)
	mux.Handle("/-/metrics", h.route(methods{http.MethodGet: h.getMetrics}, h.failJSON))
	mux.HandleFunc("GET /-/health", func(w http.ResponseWriter, _ *http.Request) { sendText(w, http.StatusOK, "ok") })
	mux.HandleFunc("GET /-/ready", h.getReady)
	mux.HandleFunc("GET /robots.txt", h.robots)
	mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		h.failJSON(w, r, api.Problemf(http.StatusNotFound, "the API has no route %.100q", r.URL.Path))
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		h.fail(w, r, api.Problemf(http.StatusNotFound, "there is no such page"))
	})
	for path, part := range map[string]http.Handler{
		"/-/": h.parts.Pages, "/favicon.ico": h.parts.Pages, "/rest/": h.parts.Shlink, "/yourls-api.php": h.parts.YOURLS,
	} {
		if part != nil {
			mux.Handle(path, part)
		}
	}
	return mux
}

func (h *Handler) route(m methods, fail func(http.ResponseWriter, *http.Request, error)) http.Handler {
	if get, ok := m[http.MethodGet]; ok {
		m[http.MethodHead] = get
	}
	allowed := strings.Join(slices.Sorted(maps.Keys(m)), ", ")
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if AllowAnyOrigin(w, r, allowed) {
			return
		}
		answer, ok := m[r.Method]
		if !ok {
			w.Header().Set("Allow", allowed)
			fail(w, r, api.Problemf(http.StatusMethodNotAllowed, "this route takes %s", allowed))
			return
		}
		if r.Method != http.MethodPost {
			w.Header().Set("Cache-Control", "no-store")
		}
		who, err := h.Identify(r)
		if err == nil {
			err = answer(w, r, who)
		}
		if err != nil {
			fail(w, r, err)
		}
	})
}

// AllowAnyOrigin lets any page call a route that no cookie opens. It reports
// whether the request was a preflight, which it has then answered.
func AllowAnyOrigin(w http.ResponseWriter, r *http.Request, methods string) bool {
	if r.Header["Origin"] != nil {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Expose-Headers", "Retry-After, ETag")
	}
	if r.Method != http.MethodOptions {
		return false
	}
	w.Header().Set("Allow", methods)
	w.Header().Set("Access-Control-Allow-Methods", methods)
	w.Header().Set("Access-Control-Allow-Headers", "Authorization, X-Api-Key, Content-Type, If-Match, If-None-Match")
	w.Header().Set("Access-Control-Max-Age", "86400")
	w.WriteHeader(http.StatusNoContent)
	return true
}

func getOpenAPI(w http.ResponseWriter, _ *http.Request, _ service.Caller) error {
	setType(w, "application/yaml")
	_, _ = w.Write([]byte(openAPI))
	return nil
}

func (h *Handler) getReady(w http.ResponseWriter, _ *http.Request) {
	if err := h.Ready(); err != nil {
		sendText(w, http.StatusServiceUnavailable, err.Error())
		return
	}
	sendText(w, http.StatusOK, "ok")
}
