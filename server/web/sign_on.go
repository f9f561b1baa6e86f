package web

import (
	"net/http"
	"net/url"
	"time"

	"shorten/internal/envelope"
	"shorten/internal/service"
	"shorten/internal/sso"
	"shorten/store"
)

const (
	signOnPath   = "/-/oidc"
	callbackPath = signOnPath + "/callback"

	attemptCookie = "shorten_oidc"
	attemptLife   = 15 * time.Minute
)

// routeSignIn adds the routes of passkeys and of shared clicks, and those of single sign-on if that is set up.
func (p *Pages) routeSignIn() {
	routes := map[string]func(*call) error{
		"GET /-/passkeys":         members((*call).passkeys),
		"POST /-/passkeys":        formRoute{do: (*call).changePasskeys, show: (*call).showPasskeys}.answer,
		"POST /-/passkeys/prompt": (*call).promptNewPasskey,
		"POST /-/login/prompt":    (*call).promptPasskey,
		"GET /-/share":            members((*call).link),
		"POST /-/share":           formRoute{do: (*call).changeSharing, show: (*call).showLink}.answer,
		"GET /-/shared":           (*call).shared,
	}
	if config := p.srv.Config(); config.SignOn.Issuer != "" {
		signOn := p.srv.NewSignOn(config.SignOn, config.Domains[0].BaseURL+callbackPath)
		routes["GET "+signOnPath] = func(c *call) error { return c.beginSignOn(signOn) }
		routes["GET "+callbackPath] = func(c *call) error { return c.finishSignOn(signOn) }
	}
	for pattern, answer := range routes {
		p.mux.Handle(pattern, p.handler(answer))
	}
}

// beginSignOn sends the browser to the provider. The attempt travels in a cookie, so any
// node can finish it, and only for this browser.
func (c *call) beginSignOn(signOn *service.SignOn) error {
	address, attempt, err := signOn.Begin()
	if err != nil {
		return c.interrupt(c.rememberedDraft(), err)
	}
	c.setCookie(attemptCookie, envelope.Seal(c.sealingKey("sign-on"), attempt, attemptLife), attemptLife)
	return c.sendOn(http.StatusSeeOther, address)
}

func (c *call) finishSignOn(signOn *service.SignOn) error {
	d := c.rememberedDraft()
	attempt, underWay := envelope.Open[sso.Attempt](c.sealingKey("sign-on"), c.cookie(attemptCookie))
	if !underWay && c.signedIn() {
		return c.redirect(d.next(), nil) // The user has come back here by Back or Reload.
	}
	session, err := signOn.Finish(c.r.Context(), c.srv.ClientOf(c.r), attempt, c.query)
	if err != nil {
		return c.interrupt(d, err)
	}
	if err := c.endSession(); err != nil {
		return err
	}
	c.setCookie(attemptCookie, "", 0)
	c.setCookie(sessionCookie, session, store.SignOnLife)
	if len(d.Values) == 0 {
		return c.resume(d)
	}
	// No redirect can turn this GET into the POST that brings a form back.
	f := signInForm{Draft: d}
	f.Action = c.address("/-/login", url.Values{"next": {d.next()}})
	c.render(http.StatusOK, "resume", "Signed in", f)
	return nil
}
