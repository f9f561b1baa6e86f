package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/crypto/acme"

	"shorten/encode"
	"shorten/internal/api"
	"shorten/internal/target"
	"shorten/internal/visit"
	"shorten/server"
	"shorten/store"
)

const defaultListen = "127.0.0.1:8080"

// serveFlags are the flags of serve, as given.
type serveFlags struct {
	set    *pflag.FlagSet
	config server.Config
	visits visit.Options

	listen, httpsListen, httpListen string
	baseURLs, domains, proxies      []string
	acmeDirectory, acmeEmail        string
	certificate                     ownCertificate
	codes                           string
	codeLength                      int
	backupDir, logFormat            string
}

func (f *serveFlags) define(set *pflag.FlagSet) {
	f.set, set.SortFlags = set, false
	c := &f.config
	set.StringVar(&f.listen, "listen", defaultListen, "the `address` to listen on; :$PORT where PORT is set")
	set.StringSliceVar(&f.baseURLs, "base-url", nil, "the public `URL` behind a proxy; repeat for more domains")
	set.StringSliceVar(&f.domains, "domain", nil, "serve this `host` with automatic HTTPS; repeat for more")
	set.BoolVar(&c.Public, "public", false, "let anyone shorten, within a rate limit")
	set.StringVar(&f.codes, "codes", "scrambled", "the `kind` of codes of a new data file: scrambled or plain")
	set.IntVar(&f.codeLength, "code-length", encode.MinLength, "the `length` of scrambled codes in a new data file: 6 to 8")
	set.IntVar(&c.Status, "status", 301, "the `status` of links that set none: 301, 302, 307 or 308")
	set.Var((*span)(&c.CacheFor), "cache-for", "how long browsers may keep a plain link's redirect, such as 1h")
	set.Var((*span)(&c.DefaultTTL), "default-ttl", "the expiry of new links that set none, such as 30d")
	set.StringSliceVar(&c.AllowSchemes, "allow-scheme", nil, "allow destinations with this `scheme` too")
	set.StringVar(&c.Blocklist, "blocklist", "", "refuse the domains in this `file`, which SIGHUP reads again")
	set.StringSliceVar(&f.proxies, "trusted-proxy", []string{"127.0.0.0/8", "::1"}, "the `addresses` or ranges whose X-Forwarded-For counts, or none")
	set.StringVar(&f.visits.GeoIP, "geoip", "", "take visitors' countries from this mmdb `file`")
	set.StringVar(&f.visits.CountryHeader, "country-header", "", "take visitors' countries from this `header` of a trusted proxy")
	set.StringVar(&c.RootURL, "root-url", "", "send visitors of / to this `URL`")
	set.StringVar(&c.NotFoundURL, "not-found-url", "", "send visitors of an unknown code to this `URL`")
	set.StringVar(&f.backupDir, "backup-dir", "", "keep daily backups in this `folder`")
	set.StringVar(&f.httpsListen, "https-listen", ":443", "the `address` of HTTPS, with --domain")
	set.StringVar(&f.httpListen, "http-listen", ":80", "the `address` of plain HTTP, with --domain")
	set.StringVar(&f.acmeDirectory, "acme-directory", acme.LetsEncryptURL, "the `URL` of the certificate authority")
	set.StringVar(&f.acmeEmail, "acme-email", "", "the `address` at which that authority can reach you")
	set.StringVar(&f.certificate.certFile, "tls-cert", "", "use the certificate in this `file`, which SIGHUP reads again")
	set.StringVar(&f.certificate.keyFile, "tls-key", "", "the `file` with the key of --tls-cert")
	set.StringVar(&f.logFormat, "log-format", "text", "the `format` of the log: text or json")
	set.BoolVar(&c.AccessLog, "access-log", false, "log every request, without addresses")
}

// A span is a flag that also takes days.
type span time.Duration

func (s *span) Type() string   { return "span" }
func (s *span) String() string { return strings.TrimPrefix(time.Duration(*s).String(), "0s") }

func (s *span) Set(text string) error {
	length, err := api.ParseSpan(text)
	*s = span(length)
	return err
}

// check refuses what is mistyped or contradictory, and completes f.config.
func (f *serveFlags) check() error {
	if err := fromEnvironment(f.set); err != nil {
		return err
	}
	if port := os.Getenv("PORT"); port != "" && !f.set.Changed("listen") {
		f.listen = ":" + port
	}
	for _, pair := range [][2]string{{"listen", "domain"}, {"tls-cert", "acme-directory"}, {"tls-cert", "acme-email"}} {
		if f.set.Changed(pair[0]) && f.set.Changed(pair[1]) {
			return fmt.Errorf("--%s and --%s contradict each other; give one", pair[0], pair[1])
		}
	}
	for _, pair := range [][2]string{
		{"https-listen", "domain"}, {"http-listen", "domain"}, {"acme-directory", "domain"}, {"acme-email", "domain"},
		{"tls-cert", "tls-key"}, {"tls-key", "tls-cert"}, {"tls-cert", "domain"},
	} {
		if f.set.Changed(pair[0]) && !f.set.Changed(pair[1]) {
			return fmt.Errorf("--%s needs --%s", pair[0], pair[1])
		}
	}
	switch {
	case f.codes != "scrambled" && f.codes != "plain":
		return fmt.Errorf("--codes must be scrambled or plain, not %q", f.codes)
	case f.codes == "plain" && f.set.Changed("code-length"):
		return errors.New("--code-length and --codes plain contradict each other; give one")
	case f.codeLength < encode.MinLength || f.codeLength > encode.MaxLength:
		return fmt.Errorf("--code-length must be 6, 7 or 8, not %d", f.codeLength)
	case !slices.Contains(store.RedirectStatuses(), f.config.Status):
		return fmt.Errorf("--status must be 301, 302, 307 or 308, not %d", f.config.Status)
	case f.logFormat != "text" && f.logFormat != "json":
		return fmt.Errorf("--log-format must be text or json, not %q", f.logFormat)
	}
	if _, err := target.AllowSchemes(f.config.AllowSchemes); err != nil {
		return fmt.Errorf("--allow-scheme: %w", err)
	}
	for _, step := range []func() error{f.checkURLs, f.checkProxies, f.checkFiles} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (f *serveFlags) checkURLs() (err error) {
	for name, value := range map[string]*string{
		"root-url": &f.config.RootURL, "not-found-url": &f.config.NotFoundURL, "acme-directory": &f.acmeDirectory,
	} {
		if *value == "" {
			continue
		}
		if *value, err = target.WebSchemes().Clean(*value); err != nil {
			return fmt.Errorf("--%s: %w", name, err)
		}
	}
	return nil
}

func (f *serveFlags) checkProxies() error {
	if slices.Equal(f.proxies, []string{"none"}) {
		f.proxies = nil
	}
	if f.proxies == nil && f.visits.CountryHeader != "" {
		return errors.New("--country-header needs a --trusted-proxy to send it")
	}
	for _, text := range f.proxies {
		text = strings.TrimSpace(text)
		prefix, err := netip.ParsePrefix(text)
		if address, notOne := netip.ParseAddr(text); notOne == nil {
			prefix, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil {
			return fmt.Errorf("--trusted-proxy: %q is no address or range such as 10.0.0.0/8", text)
		}
		f.config.TrustedProxies = append(f.config.TrustedProxies, prefix)
	}
	return nil
}

// checkFiles reads them before the data is opened, which remembers the settings.
func (f *serveFlags) checkFiles() (err error) {
	if f.config.Visits, err = visit.NewReader(f.visits); err != nil {
		return fmt.Errorf("--geoip or --country-header: %w", err)
	}
	f.config.KnowsCountries = f.config.Visits.KnowsCountries()
	if f.config.Blocklist != "" {
		if f.config.Blocklist, err = filepath.Abs(f.config.Blocklist); err == nil {
			f.config.Blocked, err = target.OpenBlocklist(f.config.Blocklist)
		}
		if err != nil {
			return fmt.Errorf("--blocklist: %w", err)
		}
	}
	if f.certificate.certFile != "" {
		if err := f.certificate.read(); err != nil {
			return err
		}
	}
	if f.backupDir != "" {
		if err := os.MkdirAll(f.backupDir, 0o700); err != nil {
			return fmt.Errorf("--backup-dir: %w", err)
		}
	}
	return nil
}

func (f *serveFlags) newCodes() store.Codes {
	if f.codes == "plain" {
		return store.NewCodes(0)
	}
	return store.NewCodes(f.codeLength)
}

// checkCodes refuses a wish that existing data cannot meet.
func (f *serveFlags) checkCodes(have store.Codes) error {
	plain := have.Length == 0
	switch {
	case plain && (f.set.Changed("code-length") || f.set.Changed("codes") && f.codes != "plain"):
		return errors.New("--codes and --code-length are fixed when the data is created, and its codes are plain")
	case !plain && (f.codes == "plain" || f.set.Changed("code-length") && f.codeLength != have.Length):
		return fmt.Errorf("--codes and --code-length are fixed when the data is created, and its codes are scrambled, of length %d", have.Length)
	}
	return nil
}

func (f *serveFlags) logger() *slog.Logger {
	if f.logFormat == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, nil))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, nil))
}
