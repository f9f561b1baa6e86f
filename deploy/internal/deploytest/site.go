package deploytest

import (
	"path/filepath"
	"testing"

	"shorten/internal/testbed"
)

// Host is the name of a Site.
const Host = "s.example.com"

// A Site is a server with HTTPS of its own.
type Site struct {
	T             *testing.T
	Program       testbed.Program
	DB            string
	Secure, Plain string // addresses
}

// NewSite returns a site with free ports and no data yet.
func NewSite(t *testing.T, program testbed.Program) Site {
	return Site{t, program, filepath.Join(t.TempDir(), "shorten.db"), testbed.FreeAddress(t), testbed.FreeAddress(t)}
}

// Flags returns the command line that serves the site.
func (s Site) Flags(more ...string) []string {
	return append([]string{"serve", "--db", s.DB, "--domain", Host, "--https-listen", s.Secure, "--http-listen", s.Plain}, more...)
}

// Run runs a command on the site's data.
func (s Site) Run(args ...string) string {
	s.T.Helper()
	return s.Program.Run(s.T, append([]string{"--db", s.DB}, args...)...)
}
