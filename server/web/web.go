// Package web is the pages that browsers are shown. They are rendered here and
// work with no script; all they do goes through the operations of package server.
package web

import (
	"html/template"
	"net/http"
	"strings"
	"sync"

	"shorten/server"
	"shorten/store"
)

// Pages implements server.Pages.
type Pages struct {
	srv     *server.Server
	prefix  string // the sub-path, with no slash at its end
	mux     http.ServeMux
	origins http.CrossOriginProtection

	// Many servers only redirect, so these wait for their first use.
	templates func() *template.Template
	assets    func() map[string]asset
	frames    sync.Map // by status
}

// New returns the pages of a server.
func New(srv *server.Server) *Pages {
	domains := srv.Config().Domains
	p := &Pages{srv: srv, prefix: domains[0].Path(), assets: sync.OnceValue(loadAssets)}
	p.templates = sync.OnceValue(p.parseTemplates)
	for _, d := range domains {
		if d.Served {
			// A proxy may send another Host than the browser did. A base URL is always a valid origin.
			_ = p.origins.AddTrustedOrigin(strings.TrimSuffix(d.BaseURL, p.prefix))
		}
	}
	for pattern, answer := range map[string]func(*call) error{
		"GET /{$}":       (*call).home,
		"GET /-/{$}":     (*call).home,
		"GET /-/new":     (*call).home,
		"POST /-/new":    (*call).create,
		"GET /-/login":   (*call).login,
		"POST /-/login":  (*call).signIn,
		"POST /-/logout": (*call).signOut,

		"GET /-/links":     members((*call).list),
		"POST /-/links":    members((*call).changeSeveral),
		"GET /-/link":      members((*call).link),
		"POST /-/link":     members((*call).changeLink),
		"GET /-/edit":      members((*call).edit),
		"POST /-/edit":     members((*call).save),
		"GET /-/qr.png":    members((*call).qrCode),
		"GET /-/qr.svg":    members((*call).qrCode),
		"GET /-/overview":  members((*call).overview),
		"GET /-/settings":  members((*call).settings),
		"POST /-/settings": members((*call).changeKeys),
		"GET /-/export":    members(func(c *call) error { return srv.Export(c.w, c.r, c.who) }),
		"GET /-/backup":    members(func(c *call) error { return srv.Backup(c.w, c.r, c.who) }),
		"GET /-/import":    members((*call).importForm),
		"POST /-/import":   members((*call).upload),

		"/": func(*call) error { return errNoSuchPage },
	} {
		p.mux.Handle(pattern, p.handler(answer))
	}
	p.mux.HandleFunc("GET /-/static/{name}", func(w http.ResponseWriter, r *http.Request) { p.sendAsset(w, r, r.PathValue("name")) })
	p.mux.HandleFunc("GET /favicon.ico", func(w http.ResponseWriter, r *http.Request) { p.sendAsset(w, r, "icon-192.png") })
	return p
}

var errNoSuchPage = store.Refuse(store.ErrNotFound, "there is no such page")

func (p *Pages) ServeHTTP(w http.ResponseWriter, r *http.Request) { p.mux.ServeHTTP(w, r) }
