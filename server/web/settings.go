package web

import (
	"html/template"
	"net/url"
	"strconv"
	"strings"

	"shorten/internal/api"
	"shorten/store"
)

// A settingsView is the data of the settings page. NewKey is set only in the answer to the
// form that made the key.
type settingsView struct {
	form
	Keys        *keyList // nil for those who have none to manage
	IsUser      bool
	Roles       []choice
	NewKey      api.Key
	Curl        string
	Bookmarklet template.URL
	HasBackup   bool
	Version     string
	Domains     store.Domains
	Pages       []settingsPage
}

func (c *call) settings() error { return c.showSettings(nil, nil) }

func (c *call) showSettings(values url.Values, problem error) error {
	return c.renderSettings(values, api.Key{}, problem)
}

func (c *call) renderSettings(values url.Values, made api.Key, problem error) error {
	base := c.srv.Config().Domains[0].BaseURL
	key := "$SHORTEN_KEY"
	curlCreates := c.who.MayCreate()
	if made.Secret != "" {
		key = made.Secret
		curlCreates = made.Role.May(store.CreateLinks)
	}
	request := shellQuote(base + "/api/v1/links")
	if curlCreates {
		request = "--data-urlencode 'url=https://example.com/page' " + shellQuote(base+"/")
	}
	if made.Role == store.RoleBackup {
		request = "--output shorten.db " + shellQuote(base+"/api/v1/backup")
	}
	// A browser decodes a javascript: URL before it runs it.
	form := strings.ReplaceAll(strconv.Quote(base+"/-/new?url="), "%", "%25")
	view := settingsView{
		form:      c.form(values, problem, "name", "role", "yourls"),
		NewKey:    made,
		Pages:     settingsPages(c.who.Role),
		Domains:   c.srv.Config().Domains,
		HasBackup: c.srv.CanBackUp(),
		Version:   c.srv.Config().Version,
		Roles:     c.keyRoles(values.Get("role")),
		IsUser:    c.who.User != 0,
		Curl:      `curl -H "Authorization: Bearer ` + key + `" ` + request,
		Bookmarklet: template.URL("javascript:void(window.open(" + form +
			"+encodeURIComponent(location.href)+'&title='+encodeURIComponent(document.title),'_blank','noopener'))"),
	}
	if c.who.NeedKeys() == nil {
		keys, err := c.srv.OwnKeys(c.r.Context(), c.who)
		if err != nil {
			return err
		}
		view.Keys = &keyList{Rows: c.keyRows(keys), Action: c.address("/-/settings", nil), Rotates: true}
	}
	c.render(view.status(), "settings", "Settings", view)
	return nil
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func (c *call) changeKeys(values url.Values) (outcome, error) {
	switch {
	case values.Has("revoke"):
		return c.revokeKey(values, "/-/settings", nil)
	case values.Has("rotate"):
		return c.rotateKey(values)
	}
	return c.addKey(values)
}
