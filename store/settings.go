package store

import (
	"context"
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
}

// Settings returns the remembered settings, which are zero in a new store.
func (s *Store) Settings(ctx context.Context) (Settings, error) { return s.settings.get(ctx, true) }

// Remember changes the settings and returns them.
func (s *Store) Remember(ctx context.Context, edit func(*Settings)) (Settings, error) {
	var result Settings
	err := s.settings.modify(ctx, func(settings *Settings) (*Change, error) {
		edit(settings)
		result = *settings
		return nil, nil
	})
	return result, err
}

// Certificate returns what the ACME client keeps under a name, or nil.
func (s *Store) Certificate(ctx context.Context, name string) ([]byte, error) {
	all, err := s.certificates().get(ctx, true)
	return all[name], err
}

// SetCertificate keeps data for the ACME client, or forgets it if it is nil.
func (s *Store) SetCertificate(ctx context.Context, name string, data []byte) error {
	return s.certificates().modify(ctx, func(all *map[string][]byte) (*Change, error) {
		if *all == nil {
			*all = map[string][]byte{}
		}
		if (*all)[name] = data; data == nil {
			delete(*all, name)
		}
		return nil, nil
	})
}

func (s *Store) certificates() *document[map[string][]byte] {
	return &document[map[string][]byte]{engine: s.Engine, name: "certificates"}
}
