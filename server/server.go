// Package server serves the redirects and the API over HTTP. It reads a request, calls the
// service, and writes the answer. The packages below it do the same for the pages, and for
// the APIs of other shorteners.
package server

import (
	"log/slog"
	"net/http"
	"net/netip"
	"time"

	"golang.org/x/time/rate"

	"shorten/internal/once"
	"shorten/internal/service"
	"shorten/internal/sso"
	"shorten/internal/visit"
)

// Config is what a server is started with.
type Config struct {
	service.Config

	// Local says that only this machine reaches the server, which lets it create
	// links with no key. Public lets anyone.
	Local, Public bool

	CacheFor       time.Duration // how long browsers may keep a plain redirect
	RootURL        string
	NotFoundURL    string
	TrustedProxies []netip.Prefix
	Visits         *visit.Reader // nil knows no countries
	Files          string        // the folder with .well-known, robots.txt and favicon.ico, if there is one
	SignOn         sso.Config    // with no Issuer, there is no single sign-on
	AccessLog      bool
}

// A Server is the service, together with what every interface over HTTP needs:
// who sent a request, and how a long answer is written.
type Server struct {
	*service.Service
	config    Config
	log       *slog.Logger
	httpLog   *rate.Limiter // limits the lines that net/http itself logs
	origins   http.CrossOriginProtection
	gateForms *once.Guard[struct{}]
}

// New returns a server on a service.
func New(svc *service.Service, config Config) (_ *Server, err error) {
	if config.Visits == nil {
		if config.Visits, err = visit.NewReader(visit.Options{}); err != nil {
			return nil, err
		}
	}
	s := &Server{Service: svc, config: config, log: config.Log, httpLog: rate.NewLimiter(1, 20)}
	s.gateForms = newGateGuard(s)
	return s, nil
}

// Config returns what the server was started with.
func (s *Server) Config() *Config { return &s.config }
