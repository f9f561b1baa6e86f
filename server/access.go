package server

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"shorten/internal/api"
	"shorten/internal/target"
	"shorten/store"
)

// A Caller is whoever sent a request. The zero Caller may do nothing.
type Caller struct {
	store.Actor
	client client
}

func (c Caller) stranger() bool { return c.Owner == store.Strangers }

// MayCreate reports whether the caller may create links.
func (c Caller) MayCreate() bool { return c.Role != "" && c.Role != store.RoleRead }

// Need fails unless the caller has one of the roles, or is an admin.
func (c Caller) Need(roles ...store.Role) error {
	switch {
	case c.Role == store.RoleAdmin || slices.Contains(roles, c.Role):
		return nil
	case c.Role == "" || c.Role == store.RoleGuest:
		return api.Problemf(http.StatusUnauthorized,
			"this needs a key: run `shorten key add NAME` on the server, and send the header Authorization: Bearer KEY")
	}
	return api.Problemf(http.StatusForbidden, "a key with the role %s may not do this", c.Role)
}

type ownerMark struct{}

// AsOwner marks the requests of a connection that only the owner of the data can make.
func AsOwner(ctx context.Context) context.Context { return context.WithValue(ctx, ownerMark{}, true) }

func fromOwner(r *http.Request) bool { return r.Context().Value(ownerMark{}) != nil }

// Identify says who sent a request. A wrong key is an error; no key is not.
func (s *Server) Identify(r *http.Request) (Caller, error) {
	if fromOwner(r) {
		return Caller{Actor: store.Actor{Name: store.LocalName, Role: store.RoleAdmin}}, nil
	}
	if key := keyOf(r); key != "" {
		return s.KeyHolder(r, key)
	}
	switch {
	case s.fromThisMachine(r):
		return Caller{Actor: store.Actor{Name: store.LocalName, Role: store.RoleGuest}}, nil
	case s.config.Public:
		return Caller{store.Actor{Name: store.StrangerName, Role: store.RoleGuest, Owner: store.Strangers}, s.client(r)}, nil
	}
	return Caller{}, nil
}

func keyOf(r *http.Request) string {
	if scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(key)
	}
	return r.Header.Get("X-Api-Key")
}

// KeyHolder returns the holder of a key that came with a request.
func (s *Server) KeyHolder(r *http.Request, key string) (Caller, error) {
	authenticate := func() (store.Actor, error) { return s.store.Authenticate(r.Context(), key) }
	return s.limitGuesses(r, authenticate, "the key is unknown or revoked")
}

// Signer returns the holder of the key that made a request's signature. Only
// the keys that were made for YOURLS can be tried.
func (s *Server) Signer(r *http.Request, signedWith func(secret string) bool) (Caller, error) {
	authenticate := func() (store.Actor, error) { return s.store.AuthenticateSigner(r.Context(), signedWith) }
	return s.limitGuesses(r, authenticate, "the timed signature fits no key; it needs one from `shorten key add NAME --yourls`")
}

// limitGuesses authenticates a request, and counts a failure against the limit on wrong keys.
func (s *Server) limitGuesses(r *http.Request, authenticate func() (store.Actor, error), refusal string) (Caller, error) {
	c, now := s.client(r), time.Now()
	// Where clients cannot be told apart, one of them must not lock out the right keys of the rest.
	if wait := s.limits.wrongKeys.wait(c.account(), now); wait > 0 && c.distinct() {
		return Caller{}, tooMany("wrong keys", wait)
	}
	actor, err := authenticate()
	if err == nil {
		Trust(r)
	}
	if !errors.Is(err, store.ErrNotFound) {
		return Caller{actor, c}, err
	}
	if _, wait := s.limits.wrongKeys.spend(c.account(), now); wait > 0 {
		return Caller{}, tooMany("wrong keys", wait)
	}
	return Caller{}, api.Problemf(http.StatusUnauthorized, "%s", refusal)
}

// fromThisMachine rules out all that could bring a stranger's request to a
// loopback address: a proxy, a rebound DNS name, and another site's page.
func (s *Server) fromThisMachine(r *http.Request) bool {
	// A bare nginx proxy_pass sends our own Host, and no header, but HTTP/1.0.
	if !s.config.Local || !r.ProtoAtLeast(1, 1) || !target.IsLoopback(hostname(r.Host)) ||
		!target.IsLoopback(hostname(r.RemoteAddr)) {
		return false
	}
	for name := range r.Header {
		if strings.Contains(name, "Forwarded") || name == "Via" || strings.HasSuffix(name, "-Ip") {
			return false
		}
	}
	return s.origins.Check(r) == nil && !fromService(r)
}

type peerMark struct{}

// markPeer lets the requests of a connection ask who owns its other end.
func markPeer(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, peerMark{}, sync.OnceValue(func() bool { return peerIsService(conn) }))
}

// fromService finds the proxy that speaks HTTP/1.1 and adds no header, by its user.
func fromService(r *http.Request) bool {
	isService, ok := r.Context().Value(peerMark{}).(func() bool)
	return ok && isService()
}

func hostname(hostPort string) string { return (&url.URL{Host: hostPort}).Hostname() }
