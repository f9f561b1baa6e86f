// Package server answers HTTP: redirects, the API, and through its exported
// operations the pages and the translations in the packages below it.
package server

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"sync/atomic"
	"time"

	"shorten/internal/once"
	"shorten/internal/target"
	"shorten/internal/visit"
	"shorten/store"
)

// Config is what a server is started with.
type Config struct {
	store.Settings
	Version string

	// Local says that only this machine reaches the server, which lets it create
	// links with no key. Public lets anyone.
	Local, Public bool

	Status         int           // of links that set none; 301 if zero
	CacheFor       time.Duration // how long browsers may keep a plain redirect
	RootURL        string
	NotFoundURL    string
	TrustedProxies []netip.Prefix
	Blocked        *target.Blocklist // what Settings.Blocklist holds, if that has been read already
	Visits         *visit.Reader     // nil knows no countries
	Log            *slog.Logger
	AccessLog      bool
}

// A Server is the operations on links that every interface shares. Each
// checks the rights of its Caller.
type Server struct {
	config    Config
	store     *store.Store
	log       *slog.Logger
	schemes   target.Schemes
	blocklist atomic.Pointer[target.Blocklist]
	limits    *limits
	metrics   *metrics
	origins   http.CrossOriginProtection
	gateForms *once.Guard[struct{}]
}

// New returns a server on a store, which stays the caller's to close.
func New(st *store.Store, config Config) (_ *Server, err error) {
	if len(config.Domains) == 0 {
		return nil, errors.New("a server needs a domain")
	}
	if config.Visits == nil {
		if config.Visits, err = visit.NewReader(visit.Options{}); err != nil {
			return nil, err
		}
	}
	s := &Server{config: config, store: st, log: config.Log, limits: newLimits(), metrics: newMetrics(config.Version)}
	s.gateForms = newGateGuard(s)
	if s.schemes, err = target.AllowSchemes(config.AllowSchemes); err != nil {
		return nil, err
	}
	if config.Blocked == nil {
		return s, s.ReadBlocklist()
	}
	s.block(config.Blocked)
	return s, nil
}

// Config returns what the server was started with.
func (s *Server) Config() *Config { return &s.config }

// Schemes returns those that a destination may have.
func (s *Server) Schemes() target.Schemes { return s.schemes }

// Store returns the store, for sessions. It checks nobody's rights.
func (s *Server) Store() *store.Store { return s.store }

// ReadBlocklist reads the blocklist again. After an error the old one holds.
func (s *Server) ReadBlocklist() error {
	if s.config.Blocklist == "" {
		return nil
	}
	list, err := target.OpenBlocklist(s.config.Blocklist)
	if err != nil {
		return fmt.Errorf("the server's blocklist: %w", err)
	}
	s.block(list)
	return nil
}

func (s *Server) block(list *target.Blocklist) {
	s.blocklist.Store(list)
	s.log.Info("blocklist read", "hosts", list.Len())
}
