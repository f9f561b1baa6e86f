// Package web serves the pages that browsers are shown. They are rendered on the server
// and work with no script. All that they do goes through package service.
package web

import (
	"html/template"
	"net/http"
	"strings"
	"sync"

	"shorten/internal/once"
	"shorten/server"
	"shorten/store"
)

// Pages implements server.Pages.
type Pages struct {
	srv     *server.Server
	prefix  string // the sub-path, with no slash at its end
	mux     http.ServeMux
	origins http.CrossOriginProtection

	// Guests have a guard of their own, so that they cannot crowd out those who are signed in.
	memberForms, guestForms *once.Guard[outcome]
	imports                 *once.Guard[importResult]

	// Many servers only redirect, so these wait for their first use.
	templates func() *template.Template
	assets    func() map[string]asset
	frames    sync.Map // holds a frame for each status
}

// New returns the pages of a server.
func New(srv *server.Server) *Pages {
	domains := srv.Config().Domains
	p := &Pages{srv: srv, prefix: domains[0].Path(), assets: sync.OnceValue(loadAssets)}
	p.memberForms = newFormGuard(srv, "members")
	p.guestForms = newFormGuard(srv, "guests")
	p.imports = newImportGuard(srv)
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
		"POST /-/new":    formRoute{do: (*call).create, show: (*call).showHome, forGuests: true}.answer,
		"GET /-/login":   (*call).login,
		"POST /-/login":  (*call).signIn,
		"POST /-/logout": (*call).signOut,

		"GET /-/links":     members((*call).list),
		"POST /-/links":    showingProgress(formRoute{do: (*call).changeMany, show: (*call).showMany}),
		"GET /-/replace":   members((*call).replaceForm),
		"GET /-/bulk":      members((*call).bulk),
		"POST /-/bulk":     showingProgress(formRoute{do: (*call).undoBulk, show: (*call).showBulk}),
		"GET /-/link":      members((*call).link),
		"POST /-/link":     formRoute{do: (*call).changeLink, show: (*call).showLink}.answer,
		"GET /-/edit":      members((*call).edit),
		"POST /-/edit":     formRoute{do: (*call).save, show: (*call).showEdit}.answer,
		"GET /-/tags":      (*call).tagsInUse,
		"GET /-/qr.png":    members((*call).qrCode),
		"GET /-/qr.svg":    members((*call).qrCode),
		"GET /-/checks":    members((*call).checks),
		"POST /-/checks":   showingProgress(formRoute{do: (*call).changeChecks, show: (*call).showChecks}),
		"GET /-/check":     members((*call).link),
		"POST /-/check":    formRoute{do: (*call).checkLink, show: (*call).showLink}.answer,
		"GET /-/overview":  members((*call).overview),
		"GET /-/settings":  members((*call).settings),
		"POST /-/settings": formRoute{do: (*call).changeKeys, show: (*call).showSettings}.answer,
		"GET /-/hooks":     members((*call).hooks),
		"POST /-/hooks":    formRoute{do: (*call).changeHooks, show: (*call).showHooks}.answer,
		"GET /-/sessions":  members((*call).sessions),
		"POST /-/sessions": formRoute{do: (*call).changeSessions, show: (*call).showSessions, showLogin: (*call).showOwnLogin}.answer,
		"GET /-/users":     members((*call).users),
		"POST /-/users":    formRoute{do: (*call).addUser, show: (*call).showUsers}.answer,
		"GET /-/user":      members((*call).user),
		"POST /-/user":     formRoute{do: (*call).changeUser, show: (*call).showUser, showLogin: (*call).showInvitation}.answer,
		"GET /-/owner":     members((*call).link),
		"POST /-/owner":    formRoute{do: (*call).changeOwner, show: (*call).showLink}.answer,
		"GET /-/export":    members(func(c *call) error { return srv.SendExport(c.w, c.r, c.who) }),
		"GET /-/backup":    members(func(c *call) error { return srv.SendBackup(c.w, c.r, c.who) }),
		"GET /-/import":    members((*call).importForm),
		"POST /-/import":   members((*call).upload),

		"/": func(*call) error { return errNoSuchPage },
	} {
		p.mux.Handle(pattern, p.handler(answer))
	}
	p.routeSignIn()
	p.mux.HandleFunc("GET /-/static/{name}", func(w http.ResponseWriter, r *http.Request) { p.sendAsset(w, r, r.PathValue("name")) })
	p.mux.HandleFunc("GET /-/opensearch.xml", p.describeSearch)
	p.mux.HandleFunc("GET /-/go", p.goToTyped)
	p.mux.HandleFunc("GET /favicon.ico", func(w http.ResponseWriter, r *http.Request) { p.sendAsset(w, r, "icon-192.png") })
	return p
}

var errNoSuchPage = store.Refuse(store.ErrNotFound, "there is no such page")

func (p *Pages) ServeHTTP(w http.ResponseWriter, r *http.Request) { p.mux.ServeHTTP(w, r) }
