package web

import (
	"embed"
	"html/template"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"shorten/internal/api"
	"shorten/internal/once"
	"shorten/internal/target"
	"shorten/store"
)

//go:embed templates
var templateFiles embed.FS

// A page is what every template is given.
type page struct {
	Name, Title string
	Revisited   bool // the browser may keep it for its Back button
	Visitor     bool // it has no script and no way into the other pages
	Who         viewer
	Notice      notice
	Token       string // lets the server recognise a form that is sent twice
	SignIn      string // where a guest signs in, to come back here
	Data        any
}

// A viewer is who looks at a page, and what they can use.
type viewer struct {
	Name                              string
	Role                              store.Role
	SignedIn, Creates, SeesAll, Admin bool
}

func (p *Pages) parseTemplates() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"path":     func(path string) string { return p.prefix + path },
		"pathFor":  func(path string, link api.Link) string { return p.address(path, p.naming(link)) },
		"shown":    shownValue,
		"asset":    func(name string) string { return p.prefix + "/-/static/" + name + "?v=" + p.assets()[name].hash },
		"site":     func() string { return readable(p.srv.Config().Domains[0].BaseURL) },
		"host":     target.Host,
		"isWeb":    func(url string) bool { return strings.HasPrefix(url, "https://") || strings.HasPrefix(url, "http://") },
		"readable": readable,
		"brief":    brief,
		"initial":  initial,
		"number":   number,
		"count":    count,
		"sentence": sentence,
	}).ParseFS(templateFiles, "templates/*.html"))
}

const (
	policy = "default-src 'none'; style-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"
	// Visitors' pages go without form-action, which would stop the redirect after a gate.
	ownPolicy = policy + "; script-src 'self'; connect-src 'self'; manifest-src 'self'; form-action 'self'"
)

func setHeaders(w http.ResponseWriter, visitor bool) {
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-Frame-Options", "DENY")
	header.Set("Cache-Control", "no-store")
	if visitor {
		header.Set("Content-Security-Policy", policy)
		header.Set("Referrer-Policy", "no-referrer")
		return
	}
	header.Set("Content-Security-Policy", ownPolicy)
	// This keeps a ticket out of every Referer. With no-referrer, our own forms would send Origin: null.
	header.Set("Referrer-Policy", "strict-origin")
}

func (p *Pages) html(name string, pg page) (string, error) {
	var html strings.Builder
	err := p.templates().ExecuteTemplate(&html, name, pg)
	return html.String(), err
}

func (p *Pages) send(w http.ResponseWriter, status int, pg page) {
	html, err := p.html(pg.Name+".html", pg)
	p.sendHTML(w, status, pg, html, err)
}

func (p *Pages) sendHTML(w http.ResponseWriter, status int, pg page, html string, err error) {
	if err != nil {
		http.Error(w, p.srv.Problem(err).Detail, http.StatusInternalServerError)
		return
	}
	setHeaders(w, pg.Visitor)
	if pg.Revisited {
		w.Header().Set("Cache-Control", "private, no-cache")
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(html)))
	w.WriteHeader(status)
	_, _ = io.WriteString(w, html) // An error means that the browser has left.
}

func (c *call) page(name, title string, data any) page {
	pg := page{
		Name:   name,
		Title:  title,
		Data:   data,
		Notice: c.notice(),
		Token:  once.NewToken(),
		SignIn: c.address("/-/login", nil),
		Who: viewer{
			Name:     c.who.Name,
			Role:     c.who.Role,
			SignedIn: c.signedIn(),
			Creates:  c.who.MayCreate(),
			SeesAll:  c.who.Need(store.RoleRead) == nil,
			Admin:    c.who.NeedAdmin() == nil,
		},
	}
	if c.r.Method == http.MethodGet && c.r.URL.RawQuery != "" {
		pg.SignIn = c.address("/-/login", url.Values{"next": {c.r.URL.RequestURI()}})
	}
	return pg
}

func (c *call) render(status int, name, title string, data any) {
	c.send(c.w, status, c.page(name, title, data))
}
