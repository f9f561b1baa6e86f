package service

import (
	"context"
	"errors"
	"net/http"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

// Authenticate returns the holder of a key.
func (s *Service) Authenticate(ctx context.Context, c Client, key string) (Caller, error) {
	authenticate := func() (store.Actor, error) { return s.store.Authenticate(ctx, key) }
	return s.limitWrongKeys(c, authenticate, "the key is unknown or revoked")
}

// AuthenticateSigner returns the holder of the key that made a signature. Only
// the keys that were made for YOURLS can be tried.
func (s *Service) AuthenticateSigner(ctx context.Context, c Client, signedWith func(secret string) bool) (Caller, error) {
	authenticate := func() (store.Actor, error) { return s.store.AuthenticateSigner(ctx, signedWith) }
	return s.limitWrongKeys(c, authenticate, "the timed signature fits no key; it needs one from `shorten key add NAME --yourls`")
}

// limitWrongKeys calls authenticate, and counts a failure against the client.
func (s *Service) limitWrongKeys(c Client, authenticate func() (store.Actor, error), refusal string) (Caller, error) {
	now := time.Now()
	// Where clients cannot be told apart, one of them must not lock out the right keys of the rest.
	if wait := s.limits.wrongKeys.wait(c.account(), now); wait > 0 && c.distinct() {
		return Caller{}, tooMany("wrong keys", wait)
	}
	actor, err := authenticate()
	if !errors.Is(err, store.ErrNotFound) {
		return Caller{actor, c}, err
	}
	if _, wait := s.limits.wrongKeys.spend(c.account(), now); wait > 0 {
		return Caller{}, tooMany("wrong keys", wait)
	}
	return Caller{}, api.Problemf(http.StatusUnauthorized, "%s", refusal)
}

// Session returns who is signed in with a session's secret, or store.ErrNotFound.
func (s *Service) Session(ctx context.Context, session string) (Caller, error) {
	actor, err := s.store.Session(ctx, session)
	return Caller{Actor: actor}, err
}

// Reconfirm fails if a caller's key or user has since been removed, or has lost rights.
func (s *Service) Reconfirm(ctx context.Context, who Caller) error {
	principal, err := who.Principal()
	if err != nil {
		return err
	}
	now, err := s.store.ActorOf(ctx, principal)
	if errors.Is(err, store.ErrNotFound) || err == nil && !now.Role.Covers(who.Role) {
		return api.Problemf(http.StatusUnauthorized, "%s has lost the right to this", who.Name)
	}
	return err
}

// StartSession returns the secret of a new session for a key's holder.
func (s *Service) StartSession(ctx context.Context, who Caller) (string, error) {
	return s.store.StartSession(ctx, who.Actor)
}

// RedeemTicket trades the ticket of a sign-in link for a session, or fails with store.ErrNotFound.
func (s *Service) RedeemTicket(ctx context.Context, ticket string) (session string, err error) {
	return s.store.RedeemTicket(ctx, ticket)
}

// EndSession signs a browser out. It fails with store.ErrNotFound if it is not signed in.
func (s *Service) EndSession(ctx context.Context, session string) error {
	return s.store.EndSession(ctx, session)
}

// Login returns a link that signs one browser in with the caller's rights.
func (s *Service) Login(ctx context.Context, who Caller) (api.Login, error) {
	if err := who.Need(store.RoleCreate, store.RoleRead); err != nil {
		return api.Login{}, err
	}
	ticket, err := s.store.IssueTicket(ctx, who.Actor)
	return s.loginWith(ticket, fromNow(store.TicketLife)), err
}

func (s *Service) loginWith(ticket string, expires time.Time) api.Login {
	return api.Login{URL: s.config.Domains[0].BaseURL + "/-/login?ticket=" + ticket, ExpiresAt: expires}
}

// Sessions lists the caller's signed-in browsers, and marks the one with a secret.
func (s *Service) Sessions(ctx context.Context, who Caller, current string) ([]store.SessionInfo, error) {
	return s.store.Sessions(ctx, who.Actor, current)
}

// EndOwnSession signs out one of the caller's Sessions.
func (s *Service) EndOwnSession(ctx context.Context, who Caller, id string) error {
	return s.store.EndOwnSession(ctx, who.Actor, id)
}

// EndSessions signs out the caller's browsers, and for an admin all browsers.
func (s *Service) EndSessions(ctx context.Context, who Caller) error {
	if err := who.Need(store.RoleCreate, store.RoleRead); err != nil {
		return err
	}
	return s.store.EndSessions(ctx, who.Actor)
}
