package web

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"shorten/internal/envelope"
	"shorten/internal/once"
	"shorten/store"
)

// A draft is what the user was doing when they had to sign in. The form for a
// key carries it in hidden fields. A sign-in link opens a page of its own, which
// finds it in a cookie.
type draft struct {
	Page   string     // a path with its query
	Values url.Values `json:",omitempty"` // of a form that was sent to Page
}

const (
	draftCookie = "shorten_draft"
	// resumed is the parameter that asks for a posted form to be shown again, not submitted.
	resumed = "resumed"
)

// ownPage matches the addresses to which a sign-in may redirect.
var ownPage = regexp.MustCompile(`^/-/[a-z]+(\?[!-~]*)?$`)

func newDraft(page string, values url.Values) draft {
	d := draft{Page: page, Values: url.Values{}}
	for name, typed := range values {
		if name != "key" && name != passkeyField && name != once.Field && !slices.Equal(typed, []string{""}) {
			d.Values[name] = typed
		}
	}
	return d
}

// next returns the page to go to after the sign-in.
func (d draft) next() string {
	if ownPage.MatchString(d.Page) {
		return d.Page
	}
	return "/-/new"
}

// rememberDraft stores a draft in a cookie, and reports whether it did. It does not store
// one that is empty or too long.
func (c *call) rememberDraft(d draft) bool {
	if d.next() == "/-/new" && len(d.Values) == 0 {
		return false
	}
	const longestCookie = 4000
	sealed := envelope.Seal(c.sealingKey("draft"), d, store.TicketLife)
	if len(sealed) > longestCookie {
		c.forgetDraft()
		return false
	}
	c.setCookie(draftCookie, sealed, store.TicketLife)
	return true
}

func (c *call) rememberedDraft() draft {
	d, _ := envelope.Open[draft](c.sealingKey("draft"), c.cookie(draftCookie))
	return d
}

func (c *call) forgetDraft() {
	if c.cookie(draftCookie) != "" {
		c.setCookie(draftCookie, "", 0)
	}
}

// resume answers a sign-in. A 307 has the browser post the draft's fields on to their own page.
func (c *call) resume(d draft) error {
	c.forgetDraft()
	if len(d.Values) == 0 {
		return c.redirect(d.next(), nil)
	}
	path, rawQuery, _ := strings.Cut(d.next(), "?")
	query, _ := url.ParseQuery(rawQuery) // What can be read of it is enough.
	return c.sendOn(http.StatusTemporaryRedirect, c.address(path, with(query, resumed, "1")))
}
