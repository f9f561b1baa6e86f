package cli

import (
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/crypto/acme"

	"shorten/encode"
	"shorten/internal/api"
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
	checkEvery                      time.Duration
	backupDir, logFormat            string
}

func (f *serveFlags) define(set *pflag.FlagSet) {
	f.set, set.SortFlags = set, false
	c := &f.config
	set.StringVar(&f.listen, "listen", defaultListen, "the `address` to listen on; :$PORT where PORT is set")
	set.StringSliceVar(&f.baseURLs, "base-url", nil, "the public `URL` behind a proxy; repeat for more domains")
	set.StringSliceVar(&f.domains, "domain", nil, "serve this `host` with automatic HTTPS; repeat for more")
	set.BoolVar(&c.Public, "public", false, "let anyone shorten URLs without a key, within a rate limit")
	set.StringVar(&f.codes, "codes", "scrambled", "the `kind` of codes of a new data file: scrambled or plain")
	set.IntVar(&f.codeLength, "code-length", encode.MinLength, "the `length` of scrambled codes in a new data file: 6 to 8")
	set.IntVar(&c.Status, "status", 301, "the HTTP `status` of a redirect, unless its link sets another: 301, 302, 307 or 308")
	set.Var((*span)(&c.CacheFor), "cache-for", "how long browsers may keep a plain link's redirect, such as 1h")
	set.Var((*span)(&c.DefaultTTL), "default-ttl", "let new links expire after this long, such as 30d, unless they set a time")
	set.StringSliceVar(&c.AllowSchemes, "allow-scheme", nil, "allow destinations with this `scheme` too")
	set.StringVar(&c.Blocklist, "blocklist", "", "block destinations on the domains in this `file`, which SIGHUP reads again")
	set.StringSliceVar(&f.proxies, "trusted-proxy", []string{"127.0.0.0/8", "::1"}, "the `addresses` or ranges whose X-Forwarded-For is believed, or none")
	set.StringVar(&f.visits.GeoIP, "geoip", "", "take visitors' countries from this mmdb `file`")
	set.StringVar(&f.visits.CountryHeader, "country-header", "", "take visitors' countries from this `header` of a trusted proxy")
	set.StringVar(&c.RootURL, "root-url", "", "send visitors of / to this `URL`")
	set.StringVar(&c.NotFoundURL, "not-found-url", "", "send visitors of an unknown code to this `URL`")
	set.StringVar(&c.Files, "files", "", "serve .well-known/, robots.txt and favicon.ico from this `folder`")
	defineSignOnFlags(set, &c.SignOn)
	set.StringVar(&f.backupDir, "backup-dir", "", "keep daily backups in this `folder`")
	set.Var((*span)(&f.checkEvery), "check-every", "check all destinations this often, such as 7d, and new ones at once")
	set.Var((*span)(&c.DeadAfter), "dead-after", "how long a destination must keep failing to be dead (default 3d)")
	set.BoolVar(&c.ArchiveDead, "archive-dead", false, "send visitors of a dead link with no fallback to the Wayback Machine")
	fetchAllowFlag(set, &c.FetchAllow)
	set.StringVar(&f.httpsListen, "https-listen", ":443", "the `address` of HTTPS, with --domain")
	set.StringVar(&f.httpListen, "http-listen", ":80", "the `address` of plain HTTP, with --domain")
	set.StringVar(&f.acmeDirectory, "acme-directory", acme.LetsEncryptURL, "the `URL` of the certificate authority")
	set.StringVar(&f.acmeEmail, "acme-email", "", "the email `address` at which that authority can reach you")
	set.StringVar(&f.certificate.certFile, "tls-cert", "", "use the certificate in this `file`, which SIGHUP reads again")
	set.StringVar(&f.certificate.keyFile, "tls-key", "", "the `file` with the key of --tls-cert")
	set.StringVar(&f.logFormat, "log-format", "text", "the `format` of the log: text or json")
	set.BoolVar(&c.AccessLog, "access-log", false, "log every request, without the visitor's IP address")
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

func (f *serveFlags) newCodes() store.Codes {
	if f.codes == "plain" {
		return store.NewCodes(0)
	}
	return store.NewCodes(f.codeLength)
}

func (f *serveFlags) logger() *slog.Logger {
	if f.logFormat == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, nil))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, nil))
}
