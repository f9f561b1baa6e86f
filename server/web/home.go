package web

import (
	"cmp"
	"encoding/base64"
	"html/template"
	"net/url"
	"time"

	"shorten/internal/api"
	"shorten/internal/envelope"
	"shorten/internal/qr"
	"shorten/store"
)

// A homeView is the data of the page that makes a new link.
type homeView struct {
	Form   linkForm
	Made   *madeView
	Recent []row
}

// A madeLink is all that the page shows of a new link. It travels encrypted in the page's
// address, because a guest has no right to look the link up.
type madeLink struct {
	ID                     uint64
	Domain, Code, ShortURL string
	Destination            string // empty if the link hides it, since the address may be passed on
	Reused                 bool
	ExpiresAt              *time.Time
	ExpiresByDefault       bool
}

const madeLife = 24 * time.Hour

// A madeView is a new link as the page shows it, with its QR codes.
type madeView struct {
	madeLink
	State    store.State // as it is now; empty if that is not known
	Repeated bool        // the form was sent again, and made nothing new
	Page     string
	Expires  moment
	PNG, SVG template.URL
}

// Lapse says why the link no longer works, and is empty if there is no such reason.
func (v madeView) Lapse() string {
	switch v.State {
	case store.UsedUp:
		return "This link is used up"
	case store.Expired:
		return "This link has expired"
	case store.Deleted:
		return "This link has been deleted"
	}
	return ""
}

// home shows the form for a new link. The query can fill the form in, but never submits
// it.
func (c *call) home() error {
	switch {
	case c.who.MayCreate():
		return c.showHome(url.Values{
			"url":   {cmp.Or(c.query.Get("url"), sharedURL(c.query.Get("text")), c.query.Get("text"))},
			"title": {c.query.Get("title")},
		}, nil)
	case c.signedIn():
		return c.redirect("/-/links", nil)
	case len(c.query) > 0:
		return c.interrupt(draft{Page: "/-/new?" + c.query.Encode()}, nil)
	}
	return c.interrupt(draft{}, nil)
}

func (c *call) create(values url.Values) (outcome, error) {
	var fields api.Fields
	for _, name := range append(settingNames(), "domain", "reuse") {
		if values.Get(name) == "" {
			continue
		}
		if err := setField(&fields, values, name); err != nil {
			return outcome{}, err
		}
	}
	// The service refuses a past time too, but its message would give the time in UTC.
	at, typed, _ := typedTime(values, "expires_at") // setField has reported any error.
	if typed && at.Before(time.Now()) {
		return outcome{}, store.Invalid("expires_at", "%s is in the past", at.Full())
	}
	link, created, err := c.srv.Create(c.r.Context(), c.who, fields)
	if err != nil {
		return outcome{}, err
	}
	made := madeLink{
		ID: link.ID, Domain: link.Domain, Code: link.Code, ShortURL: link.ShortURL, Reused: !created,
		ExpiresAt: link.ExpiresAt, ExpiresByDefault: !fields.ExpiresAt.HasValue(),
	}
	if !link.HasPassword && link.MaxClicks == nil {
		made.Destination = brief(link.URL)
	}
	encrypted := envelope.Seal(c.sealingKey("made"), made, madeLife)
	return outcome{Location: c.address("/-/new", url.Values{"made": {encrypted}}), MadeLink: true}, nil
}

// made returns the new link that the address holds, or nil.
func (c *call) made() *madeView {
	made, ok := envelope.Open[madeLink](c.sealingKey("made"), c.query.Get("made"))
	if !ok {
		return nil
	}
	view := &madeView{madeLink: made, Expires: c.moment(made.ExpiresAt), Repeated: c.query.Has(repeated)}
	// If this fails, the page must still show the link.
	view.State, _ = c.srv.StateOf(c.r.Context(), api.Ref{Domain: made.Domain, Code: made.Code, ID: made.ID})
	view.Page = c.address("/-/link", c.naming(api.Link{Domain: made.Domain, Code: made.Code}))
	if code, err := qr.New(made.ShortURL); err == nil {
		png, _ := code.PNG() // The page does without an image that cannot be drawn.
		svg, _ := code.SVG()
		view.PNG = dataURL("image/png", png)
		view.SVG = dataURL("image/svg+xml", svg)
	}
	return view
}

func dataURL(mediaType string, content []byte) template.URL {
	if len(content) == 0 {
		return ""
	}
	return template.URL("data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(content))
}

func (c *call) showHome(values url.Values, problem error) error {
	if !c.who.MayCreate() {
		return c.who.NeedAdmin() // This is only for the refusal: an admin may always create.
	}
	view := homeView{Made: c.made()}
	if view.Made != nil {
		values.Set("domain", view.Made.Domain)
	}
	view.Form = c.linkForm(values, problem)
	view.Form.Action = c.address("/-/new", nil)
	for _, d := range c.srv.Config().Domains {
		if d.Served {
			view.Form.Domains = append(view.Form.Domains, d.Host)
		}
	}
	// To find the links of a create key may take a search, which would slow down each paste.
	if c.who.Role == store.RoleAdmin {
		// If the list fails, the page must still show the new link or what was typed.
		if recent, err := c.srv.Links(c.r.Context(), c.who, api.LinkQuery{Limit: 4}); err == nil {
			view.Recent = c.rows(recent.Links, nil)
		}
	}
	c.render(view.Form.status(), "home", "New link", view)
	return nil
}
