// Package service holds the operations on links, clicks and keys. The API, the pages and
// the APIs of other shorteners all call it. It reads no request and writes no response.
package service

import (
	"context"
	"crypto/sha256"
	"errors"
	"log/slog"
	"sync/atomic"

	"shorten/internal/check"
	"shorten/internal/hook"
	"shorten/internal/target"
	"shorten/store"
)

// Config is what a service is started with.
type Config struct {
	store.Settings
	Version string
	Blocked *target.Blocklist // what Settings.Blocklist holds, if that has been read already
	Log     *slog.Logger
	// NewEngine makes an empty engine in a file, where a dry run keeps the links that it would create.
	NewEngine store.EngineMaker

	ArchiveDead  bool // sends the visitors of a dead link with no fallback to the Wayback Machine
	CheckNetwork check.Network
}

// A Service is the operations that every interface shares. Each checks the rights
// of its Caller, and fails with an error that Problem can explain to them.
type Service struct {
	config    Config
	store     *store.Store
	log       *slog.Logger
	schemes   target.Schemes
	blocklist atomic.Pointer[target.Blocklist]
	limits    *limits
	metrics   *metrics
	checks    *checks
	hooks     *hook.Manager
	splitKey  [sha256.Size]byte
}

// New returns a service on a store, which stays the caller's to close.
func New(st *store.Store, config Config) (_ *Service, err error) {
	if len(config.Domains) == 0 {
		return nil, errors.New("a server needs a domain")
	}
	s := &Service{config: config, store: st, log: config.Log, limits: newLimits(), metrics: newMetrics(config.Version), checks: newChecks()}
	s.splitKey = st.DerivedKey("split")
	s.hooks = s.newHookManager()
	if s.schemes, err = target.AllowSchemes(config.AllowSchemes); err != nil {
		return nil, err
	}
	if config.Blocked == nil {
		return s, s.ReadBlocklist()
	}
	s.block(config.Blocked)
	return s, nil
}

// Schemes returns the URL schemes that a destination may have.
func (s *Service) Schemes() target.Schemes { return s.schemes }

// Ready returns an error if the data is lost in a way that the owner must repair.
func (s *Service) Ready() error { return s.store.Ready() }

// Ping returns an error if the data cannot be read just now.
func (s *Service) Ping(ctx context.Context) error {
	_, err := s.store.Get(ctx, []store.DomainID{s.config.Domains[0].ID}, "health")
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}
