package web_test

import (
	stdcmp "cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/net/html"

	"shorten/internal/api"
	"shorten/internal/testbed"
	"shorten/server"
	"shorten/server/servertest"
	"shorten/server/web"
)

type site struct {
	*servertest.Server
	t      *testing.T
	prefix string
}

func start(t *testing.T, o servertest.Options) *site {
	t.Helper()
	o.Parts = func(srv *server.Server) server.Parts { return server.Parts{Pages: web.New(srv)} }
	if o.Store == nil && onPostgreSQL() {
		o.Store = openNode(t, newDatabase(t))
	}
	s := servertest.Start(t, o)
	return &site{s, t, s.Config().Domains[0].Path()}
}

func (s *site) link(code string) api.Link {
	s.t.Helper()
	link, err := s.Link(s.t.Context(), s.Owner, api.Ref{Code: code})
	must(s.t, err)
	return link
}

func (s *site) codes() (codes []string) {
	s.t.Helper()
	page, err := s.Links(s.t.Context(), s.Owner, api.LinkQuery{Sort: "code"})
	must(s.t, err)
	for _, link := range page.Links {
		codes = append(codes, link.Code)
	}
	return codes
}

func (s *site) ticket() string {
	s.t.Helper()
	login, err := s.Login(s.t.Context(), s.Owner)
	must(s.t, err)
	return login.URL
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// A user is a browser with no script.
type user struct {
	*site
	cookies map[string]string
}

func (s *site) visitor() *user { return &user{site: s, cookies: map[string]string{}} }

func (s *site) signIn(key string) *user {
	s.t.Helper()
	u := s.visitor()
	u.get(s.prefix+"/-/login").submit("Sign in", "key", key).want(http.StatusSeeOther)
	return u
}

func (u *user) do(method, path, body string, headers ...string) *document {
	u.t.Helper()
	var cookies []string
	for name, value := range u.cookies {
		cookies = append(cookies, name+"="+value)
	}
	answer := u.Do(method, path, body, append([]string{"Cookie", strings.Join(cookies, "; "), "Accept", "text/html", "User-Agent", testbed.BrowserAgent}, headers...)...)
	for _, cookie := range (&http.Response{Header: answer.Header}).Cookies() {
		u.cookies[cookie.Name] = cookie.Value
	}
	root, err := html.Parse(strings.NewReader(answer.Body))
	must(u.t, err)
	return &document{answer, u, path, body, root}
}

func (u *user) get(path string) *document {
	u.t.Helper()
	return u.do(http.MethodGet, path, "")
}

type document struct {
	servertest.Answer
	*user
	path string
	sent string // the request's body
	root *html.Node
}

func (d *document) want(status int, texts ...string) *document {
	d.t.Helper()
	if d.Status != status {
		d.t.Fatalf("%s answered %d, not %d: %s", d.path, d.Status, status, d.words())
	}
	for _, want := range texts {
		if !strings.Contains(text(d.root), want) {
			d.t.Errorf("%s lacks %q: %s", d.path, want, d.words())
		}
	}
	return d
}

func (d *document) follow() *document {
	d.t.Helper()
	if d.Status == http.StatusTemporaryRedirect {
		return d.do(http.MethodPost, d.Location(), d.sent)
	}
	return d.get(d.want(http.StatusSeeOther).Location())
}

func text(n *html.Node) string {
	var all strings.Builder
	for child := range n.Descendants() {
		if child.Type == html.TextNode {
			all.WriteString(child.Data)
		}
	}
	return all.String()
}

func (d *document) words() string { return strings.Join(strings.Fields(text(d.root)), " ") }

func attribute(n *html.Node, name string) (string, bool) {
	i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
	if i < 0 {
		return "", false
	}
	return n.Attr[i].Val, true
}

func value(n *html.Node, name string) string {
	value, _ := attribute(n, name)
	return value
}

// all returns the elements whose attribute has a value.
func (d *document) all(name, want string) (found []*html.Node) {
	for n := range d.root.Descendants() {
		if value(n, name) == want {
			found = append(found, n)
		}
	}
	return found
}

func (d *document) one(name, want string) *html.Node {
	d.t.Helper()
	found := d.all(name, want)
	if len(found) == 0 {
		d.t.Fatalf("%s has nothing with %s=%q: %s", d.path, name, want, d.words())
	}
	return found[0]
}

// addresses returns every URL that the page loads, links or posts to.
func (d *document) addresses() (urls []string) {
	for n := range d.root.Descendants() {
		for _, name := range []string{"href", "src", "action"} {
			address := value(n, name)
			if address == "" || address[0] == '#' || strings.HasPrefix(address, "data:") {
				continue
			}
			if value(n, "method") == "get" { // A browser sends such a form's fields in the query.
				address += "?" + filledIn(n).Encode()
			}
			urls = append(urls, address)
		}
	}
	return urls
}

// submit presses a button, after typing values, which come in turn with their names.
func (d *document) submit(label string, typed ...string) *document {
	d.t.Helper()
	for button := range d.root.Descendants() {
		if button.Data != "button" || text(button) != label {
			continue
		}
		form := button
		for form.Data != "form" {
			form = form.Parent
		}
		values := filledIn(form)
		if name := value(button, "name"); name != "" {
			values.Set(name, value(button, "value"))
		}
		for pair := range slices.Chunk(typed, 2) {
			if d.one("name", pair[0]); pair[0] != "link" {
				values.Del(pair[0])
			}
			values.Add(pair[0], pair[1])
		}
		if value(form, "method") != "post" {
			return d.get(value(form, "action") + "?" + values.Encode())
		}
		return d.do(http.MethodPost, stdcmp.Or(value(form, "action"), d.path), values.Encode(), "Sec-Fetch-Site", "same-origin")
	}
	d.t.Fatalf("%s has no button %q: %s", d.path, label, d.words())
	return nil
}

// ticks returns what submit needs to tick some links of a list.
func (d *document) ticks(codes ...string) (typed []string) {
	d.t.Helper()
	for _, code := range codes {
		typed = append(typed, "link", value(d.one("aria-label", "Select "+code), "value"))
	}
	return typed
}

// listed returns the codes of the links that can be ticked.
func (d *document) listed() (codes []string) {
	for _, box := range d.all("name", "link") {
		codes = append(codes, strings.TrimPrefix(value(box, "aria-label"), "Select "))
	}
	return codes
}

// typed returns the values of the form with an id.
func (d *document) typed(id string, names ...string) (values []string) {
	d.t.Helper()
	for _, name := range names {
		values = append(values, strings.Join(filledIn(d.one("id", id))[name], " "))
	}
	return values
}

func filledIn(form *html.Node) url.Values {
	values := url.Values{}
	for n := range form.Descendants() {
		name := value(n, "name")
		typed, hasValue := attribute(n, "value")
		_, checked := attribute(n, "checked")
		_, selected := attribute(n, "selected")
		switch {
		case n.Type != html.ElementNode:
		case n.Data == "textarea":
			values.Add(name, strings.ReplaceAll(text(n), "\n", "\r\n"))
		case n.Data == "option" && (selected || !values.Has(value(n.Parent, "name"))):
			if !hasValue {
				typed = text(n)
			}
			values.Set(value(n.Parent, "name"), typed)
		case n.Data == "input" && checked && !hasValue:
			values.Add(name, "on")
		case n.Data == "input" && (checked || value(n, "type") != "checkbox"):
			values.Add(name, typed)
		}
	}
	return values
}
