package web

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

const (
	sessionCookie = "shorten_session"
	zoneCookie    = "shorten_zone" // set by app.js
)

var errSignedOut = api.Problemf(http.StatusUnauthorized, "you are not signed in, so nothing was changed")

// spentTicket cannot tell whose the link was, so where there are users it takes it for an invitation.
func (c *call) spentTicket() error {
	advice := "run shorten login for a new one"
	if c.srv.HasUsers(c.r.Context()) {
		advice = "ask an admin for a new one, which shorten login makes"
	}
	return api.Problemf(http.StatusUnauthorized, "this sign-in link has been used or has expired; %s", advice)
}

func (c *call) cookie(name string) string {
	cookie, err := c.r.Cookie(name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// setCookie sets a cookie, or clears it if value is empty. The cookie is SameSite=Lax, so
// that the bookmarklet arrives signed in. That is safe because no GET changes anything.
func (c *call) setCookie(name, value string, life time.Duration) {
	domain := c.srv.Config().Domains[0]
	cookie := &http.Cookie{
		Name: name, Value: value, Path: cmp.Or(domain.Path(), "/"), MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(domain.BaseURL, "https:"),
	}
	if value == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(c.w, cookie)
}

// A signInForm carries a draft along.
type signInForm struct {
	form
	Draft   draft
	TooLong bool   // the draft cannot follow a sign-in link
	Invited string // the user whom a sign-in link is for, if any

	PasskeySite string // the base URL, if passkeys work there
	SignOn      string // where single sign-on begins, if it is set up
}

// login shows the sign-in page. It does not redeem a ticket, because chat programs fetch
// the links that they show.
func (c *call) login() error {
	switch {
	case c.query.Has("ticket"):
		f := signInForm{Draft: c.rememberedDraft(), Invited: c.srv.InvitedName(c.r.Context(), c.query.Get("ticket"))}
		f.Action = c.address("/-/login", url.Values{"ticket": {c.query.Get("ticket")}, "next": {f.Draft.next()}})
		c.render(http.StatusOK, "ticket", "Sign in", f)
		return nil
	case c.signedIn():
		return c.redirect(draft{Page: c.query.Get("next")}.next(), nil)
	}
	return c.interrupt(draft{Page: c.query.Get("next")}, nil)
}

// interrupt asks for a sign-in, after which the browser goes on with the draft.
func (c *call) interrupt(d draft, err error) error {
	f := signInForm{form: c.form(nil, err, "key"), Draft: d}
	f.Action = c.address("/-/login", url.Values{"next": {d.next()}})
	// Both ways lead to the default domain, which is the one that passkeys and the provider know.
	base := c.srv.Config().Domains[0].BaseURL
	if c.srv.CheckPasskeys() == nil {
		f.PasskeySite = base
	}
	if c.srv.Config().SignOn.Issuer != "" {
		f.SignOn = base + signOnPath
	}
	remembered := c.rememberDraft(d)
	f.TooLong = !remembered && len(d.Values) > 0
	c.render(f.status(), "login", "Sign in", f)
	return nil
}

func (c *call) signIn() error {
	values, err := c.readForm()
	if err != nil {
		return err
	}
	d := newDraft(c.query.Get("next"), values)
	// The user may have opened a sign-in link in another tab.
	signedInMeanwhile := c.signedIn() && !c.query.Has("ticket") && values.Get("key") == "" && !values.Has(passkeyField)
	if !signedInMeanwhile {
		result, err := c.doOnce(c.guestForms, values, (*call).startSession)
		if err != nil {
			return c.interrupt(d, err)
		}
		c.setCookie(sessionCookie, result.Session, store.SessionLife)
	}
	return c.resume(d)
}

func (c *call) startSession(values url.Values) (outcome, error) {
	session, err := c.newSession(values)
	if err != nil {
		return outcome{}, err
	}
	return outcome{Session: session}, c.endSession()
}

func (c *call) newSession(values url.Values) (string, error) {
	if values.Has(passkeyField) {
		return c.passkeySession(values.Get(passkeyField))
	}
	if c.query.Has("ticket") {
		session, err := c.srv.RedeemTicket(c.r.Context(), c.query.Get("ticket"))
		if errors.Is(err, store.ErrNotFound) {
			err = c.spentTicket()
		}
		return session, err
	}
	holder, err := c.srv.KeyHolder(c.r, strings.TrimSpace(values.Get("key")))
	if err != nil {
		problem := *c.srv.Problem(err)
		problem.Field = "key"
		return "", &problem
	}
	return c.srv.StartSession(c.r.Context(), holder)
}

func (c *call) endSession() error {
	if session := c.cookie(sessionCookie); session != "" {
		if err := c.srv.EndSession(c.r.Context(), session); !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return nil
}

func (c *call) signOut() error {
	if err := c.endSession(); err != nil {
		return err
	}
	c.setCookie(sessionCookie, "", 0)
	return c.redirect("/-/new", nil)
}
