package server

import (
	"context"
	"net"
	"net/http"
	"strings"
	"sync"

	"shorten/internal/service"
	"shorten/internal/target"
	"shorten/store"
)

type ownerMark struct{}

// AsOwner marks the requests of a connection that only the owner of the data can make.
func AsOwner(ctx context.Context) context.Context { return context.WithValue(ctx, ownerMark{}, true) }

func fromOwner(r *http.Request) bool { return r.Context().Value(ownerMark{}) != nil }

// Identify says who sent a request. A wrong key is an error; no key is not.
func (s *Server) Identify(r *http.Request) (service.Caller, error) {
	if fromOwner(r) {
		return service.Caller{Actor: store.LocalAdmin()}, nil
	}
	if key := keyOf(r); key != "" {
		return s.KeyHolder(r, key)
	}
	switch {
	case s.fromThisMachine(r):
		return service.Caller{Actor: store.LocalGuest()}, nil
	case s.config.Public:
		return service.Caller{Actor: store.Stranger(), Client: s.client(r)}, nil
	}
	return service.Caller{}, nil
}

func keyOf(r *http.Request) string {
	if scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(key)
	}
	return r.Header.Get("X-Api-Key")
}

// KeyHolder returns the holder of a key that came with a request.
func (s *Server) KeyHolder(r *http.Request, key string) (service.Caller, error) {
	who, err := s.Authenticate(r.Context(), s.client(r), key)
	if err == nil {
		Trust(r)
	}
	return who, err
}

// Signer returns the holder of the key that made a request's signature.
func (s *Server) Signer(r *http.Request, signedWith func(secret string) bool) (service.Caller, error) {
	who, err := s.AuthenticateSigner(r.Context(), s.client(r), signedWith)
	if err == nil {
		Trust(r)
	}
	return who, err
}

// fromThisMachine rules out all that could bring a stranger's request to a
// loopback address: a proxy, a rebound DNS name, and another site's page.
func (s *Server) fromThisMachine(r *http.Request) bool {
	// A bare nginx proxy_pass sends our own Host, and no header, but HTTP/1.0.
	if !s.config.Local || !r.ProtoAtLeast(1, 1) || !target.IsLoopback(target.Hostname(r.Host)) ||
		!target.IsLoopback(target.Hostname(r.RemoteAddr)) {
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
