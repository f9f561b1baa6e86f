package service

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"shorten/internal/api"
	"shorten/internal/sso"
	"shorten/store"
)

// SignOn is single sign-on at one provider, for a service's users.
type SignOn struct {
	service  *Service
	provider *sso.Provider
}

// NewSignOn returns single sign-on, without contacting the provider, which is to send
// browsers back to redirectURL.
func (s *Service) NewSignOn(config sso.Config, redirectURL string) *SignOn {
	return &SignOn{s, sso.New(config, redirectURL)}
}

// Begin returns where a browser signs in, and what it must bring back. It stores nothing.
func (o *SignOn) Begin() (address string, attempt sso.Attempt, err error) {
	address, attempt, err = o.provider.Begin()
	return address, attempt, o.explain(err)
}

// Finish trades the provider's answer for a session of store.SignOnLife.
func (o *SignOn) Finish(ctx context.Context, c Client, attempt sso.Attempt, answer url.Values) (session string, err error) {
	if err := attempt.Check(answer); err != nil {
		return "", o.explain(err)
	}
	limits := o.service.limits
	if _, wait := spendAll(1, charge{limits.signOns, c.account()}, charge{limits.allSignOns, account{}}); wait > 0 {
		return "", tooMany("sign-ins", wait)
	}
	person, err := o.provider.Finish(ctx, attempt, answer)
	if err != nil {
		return "", o.explain(err)
	}
	session, err = o.service.store.SignOn(ctx, person)
	if errors.Is(err, store.ErrNotFound) {
		return "", api.Problemf(http.StatusForbidden, "%v", err)
	}
	return session, err
}

// explain turns a provider's error into a problem. The details of a fault go to the log,
// since they may name private addresses.
func (o *SignOn) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, sso.ErrRefused):
		return api.Problemf(http.StatusUnauthorized, "%v", err)
	case o.service.limits.errorLog.Allow():
		o.service.log.Warn("the provider of single sign-on cannot be used", "error", err)
	}
	return api.Problemf(http.StatusBadGateway,
		"the provider of single sign-on is down or set up wrongly; the server's log says which. The other ways to sign in still work")
}
