package store

import (
	"context"
	"net/netip"
	"time"
)

// Settings are what the last server was started with, as far as a command that
// runs with no server needs them to give the same results.
type Settings struct {
	Domains        Domains       `json:"domains"`
	AllowSchemes   []string      `json:"allow_schemes,omitempty"`
	Blocklist      string        `json:"blocklist,omitempty"`
	DefaultTTL     time.Duration `json:"default_ttl,omitempty"`
	KnowsCountries bool          `json:"knows_countries,omitempty"`
	Status         int           `json:"status,omitempty"` // of links that set none; 301 if zero

	DeadAfter  time.Duration  `json:"dead_after,omitempty"` // DefaultDeadAfter if 0
	FetchAllow []netip.Prefix `json:"fetch_allow,omitempty"`
}

func settings() Collection[Settings] { return Collection[Settings]{Name: "settings", Cached: true} }

// serverSettings is the only key of settings.
const serverSettings = "server"

// Settings returns the remembered settings, which are zero in a new store.
func (s *Store) Settings(ctx context.Context) (Settings, error) {
	return settings().GetOrZero(ctx, s.Records(), serverSettings)
}

// cachedSettings is like Settings, but costs no I/O and may be a second old.
func (s *Store) cachedSettings(ctx context.Context) (Settings, error) {
	return settings().GetOrZero(ctx, s.CachedRecords(), serverSettings)
}

// Remember changes the settings and returns them. If they stay the same it writes
// nothing, so that a server can start on a full disk.
func (s *Store) Remember(ctx context.Context, edit func(*Settings)) (result Settings, err error) {
	err = s.Update(ctx, func(tx *Tx) (err error) {
		if result, err = settings().GetOrZero(ctx, tx, serverSettings); err != nil {
			return err
		}
		edit(&result)
		settings().Put(tx, serverSettings, result)
		return nil
	})
	return result, err
}

func certificates() Collection[[]byte] { return Collection[[]byte]{Name: "certificates", Cached: true} }

// Certificate returns what the ACME client keeps under a name, or nil.
func (s *Store) Certificate(ctx context.Context, name string) ([]byte, error) {
	return certificates().GetOrZero(ctx, s.Records(), name)
}

// SetCertificate keeps data for the ACME client, or forgets it if it is nil.
func (s *Store) SetCertificate(ctx context.Context, name string, data []byte) error {
	return s.Update(ctx, func(tx *Tx) error {
		if data == nil {
			certificates().Delete(tx, name)
		} else {
			certificates().Put(tx, name, data)
		}
		return nil
	})
}
