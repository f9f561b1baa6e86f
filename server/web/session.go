package web

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"shorten/internal/api"
	"shorten/server"
	"shorten/store"
)

const (
	sessionCookie = "shorten_session"
	zoneCookie    = "shorten_zone" // set by app.js
)

var (
	errSignedOut   = api.Problemf(http.StatusUnauthorized, "you are not signed in, so nothing was changed")
	errSpentTicket = api.Problemf(http.StatusUnauthorized, "this sign-in link has been used or has expired; run shorten login for a new one")

	// ownPage is where a sign-in may lead on to.
	ownPage = regexp.MustCompile(`^/-/[a-z]+(\?[!-~]*)?$`)
)

func (c *call) cookie(name string) string {
	cookie, err := c.r.Cookie(name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// setSession clears the cookie if session is empty. It is Lax, so that the
// bookmarklet arrives signed in; no GET changes anything.
func (c *call) setSession(session string) {
	domain := c.srv.Config().Domains[0]
	cookie := &http.Cookie{
		Name: sessionCookie, Value: session, Path: cmp.Or(domain.Path(), "/"), MaxAge: int(store.SessionLife.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: c.r.TLS != nil || strings.HasPrefix(domain.BaseURL, "https:"),
	}
	if session == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(c.w, cookie)
}

// login spends no ticket, for chat programs fetch the links that they show.
func (c *call) login() error {
	switch {
	case c.query.Has("ticket"):
		c.render(http.StatusOK, "ticket", "Sign in", c.address("/-/login", url.Values{"ticket": {c.query.Get("ticket")}}))
		return nil
	case c.signedIn():
		return c.redirect(c.next(), nil)
	}
	return c.showSignIn(c.next(), nil)
}

func (c *call) next() string {
	if next := c.query.Get("next"); ownPage.MatchString(next) {
		return next
	}
	return "/-/new"
}

func (c *call) showSignIn(next string, err error) error {
	f := c.form(nil, err, "key")
	f.Action = c.address("/-/login", url.Values{"next": {next}})
	c.render(f.status(), "login", "Sign in", f)
	return nil
}

func (c *call) signIn() error {
	session, err := c.startSession()
	if err != nil {
		return c.showSignIn(c.next(), err)
	}
	if err := c.endSession(); err != nil {
		return err
	}
	c.setSession(session)
	return c.redirect(c.next(), nil)
}

func (c *call) startSession() (string, error) {
	if c.query.Has("ticket") {
		session, err := c.srv.Store().RedeemTicket(c.r.Context(), c.query.Get("ticket"))
		if errors.Is(err, store.ErrNotFound) {
			err = errSpentTicket
		}
		return session, err
	}
	values, err := c.readForm(server.MaxBody)
	if err != nil {
		return "", err
	}
	holder, err := c.srv.KeyHolder(c.r, strings.TrimSpace(values.Get("key")))
	if err != nil {
		problem := *c.srv.Problem(err)
		problem.Field = "key"
		return "", &problem
	}
	return c.srv.Store().StartSession(c.r.Context(), holder.Actor)
}

func (c *call) endSession() error {
	if session := c.cookie(sessionCookie); session != "" {
		if err := c.srv.Store().EndSession(c.r.Context(), session); !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return nil
}

func (c *call) signOut() error {
	if err := c.endSession(); err != nil {
		return err
	}
	c.setSession("")
	return c.redirect("/-/new", nil)
}
