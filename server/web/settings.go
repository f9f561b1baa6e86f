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
	Keys        []keyRow
	Roles       []choice
	NewKey      api.Key
	Curl        string
	Bookmarklet template.URL
	HasBackup   bool
	Version     string
	Domains     store.Domains
	Pages       []settingsPage
}

type keyRow struct {
	api.Key
	Created, LastUsed moment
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
		curlCreates = made.Role != store.RoleRead
	}
	request := shellQuote(base + "/api/v1/links")
	if curlCreates {
		request = "--data-urlencode 'url=https://example.com/page' " + shellQuote(base+"/")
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
		Roles:     choices(values.Get("role"), "create", "Create: its own links", "read", "Read: sees every link", "admin", "Admin: everything"),
		Curl:      `curl -H "Authorization: Bearer ` + key + `" ` + request,
		Bookmarklet: template.URL("javascript:void(window.open(" + form +
			"+encodeURIComponent(location.href)+'&title='+encodeURIComponent(document.title),'_blank','noopener'))"),
	}
	if c.who.NeedAdmin() == nil {
		keys, err := c.srv.OwnKeys(c.r.Context(), c.who)
		if err != nil {
			return err
		}
		for _, k := range keys {
			view.Keys = append(view.Keys, keyRow{k, c.moment(&k.CreatedAt), c.moment(k.LastUsedAt)})
		}
	}
	c.render(view.status(), "settings", "Settings", view)
	return nil
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func (c *call) changeKeys(values url.Values) (outcome, error) {
	if values.Has("revoke") {
		return c.revokeKey(values)
	}
	key, err := c.srv.AddKey(c.r.Context(), c.who, api.NewKey{
		Name: strings.TrimSpace(values.Get("name")), Role: store.Role(values.Get("role")), YOURLS: values.Get("yourls") != "",
	})
	return outcome{Key: &key}, err
}

func (c *call) revokeKey(values url.Values) (outcome, error) {
	id, err := strconv.ParseUint(values.Get("id"), 10, 64)
	if err != nil || id == 0 {
		return outcome{}, errMalformedForm
	}
	err = c.srv.RevokeKey(c.r.Context(), c.who, api.KeyRef{Name: values.Get("revoke"), ID: id})
	return c.goTo("/-/settings", nil, notice{Text: "The key was revoked."}), err
}
