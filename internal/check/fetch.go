package check

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// The bounds of one check.
const (
	defaultTimeout = 15 * time.Second // of each request
	maxRedirects   = 10
	maxHeader      = 64 << 10
	maxBody        = 256 << 10
	maxLocation    = 8 << 10
)

// A Network is what a fetcher takes from its surroundings. The zero value is the
// system's, and only tests need another.
type Network struct {
	Resolver     *net.Resolver
	Roots        *x509.CertPool
	Timeout      time.Duration
	HostInterval time.Duration
}

// Options say how a Fetcher behaves.
type Options struct {
	Network
	Version string         // of this program, for the User-Agent
	Allow   []netip.Prefix // the private addresses that it may reach
	Hosts   *Hosts
	// Blocks, if it is set, names the URLs that no redirect may lead to.
	Blocks func(url string) bool
}

// A Fetcher requests destinations. It keeps no cookies, and uses no proxy, which
// would hide from it the address that it reaches. It is safe for concurrent use.
type Fetcher struct {
	options   Options
	transport *http.Transport
}

var errPrivate = errors.New("the address is private")

// NewFetcher returns a Fetcher, which must be closed.
func NewFetcher(o Options) *Fetcher {
	o.Timeout = cmp.Or(o.Timeout, defaultTimeout)
	o.HostInterval = cmp.Or(o.HostInterval, HostInterval)
	rule := NewAddressRule(o.Allow)
	// Control sees each address just before it is dialled, so no name can get round the rule.
	control := func(_, address string, _ syscall.RawConn) error {
		if parsed, err := netip.ParseAddrPort(address); err != nil || !rule.Permits(parsed.Addr()) {
			return errPrivate
		}
		return nil
	}
	// The dial gives up first, which tells a host that is gone from one that is slow.
	dialer := &net.Dialer{Resolver: o.Resolver, Timeout: o.Timeout * 2 / 3, Control: control}
	return &Fetcher{options: o, transport: &http.Transport{
		DialContext:            dialer.DialContext,
		TLSClientConfig:        &tls.Config{RootCAs: o.Roots},
		TLSHandshakeTimeout:    o.Timeout,
		MaxResponseHeaderBytes: maxHeader,
		MaxIdleConns:           hostsAtOnce,
		IdleConnTimeout:        2 * time.Second,
	}}
}

// Close drops the fetcher's connections.
func (f *Fetcher) Close() { f.transport.CloseIdleConnections() }

// An answer is as much of a response as a check needs.
type answer struct {
	status   int
	location string
	title    string
	botWall  bool
	pause    time.Duration
}

// fetch follows a target's redirects, and judges where they end. It waits up to
// maxWait for a host that has asked for a pause.
func (f *Fetcher) fetch(ctx context.Context, t Target, maxWait time.Duration) outcome {
	start, err := whatwg.Parse(t.URL)
	if err != nil {
		return unknown(0, "the address cannot be read")
	}
	trail := trail{start: start, end: start, base: t.Base}
	for {
		if reason := f.refusal(trail.end); reason != "" {
			return unknown(0, reason)
		}
		got, err := f.request(ctx, trail.end, maxWait)
		if err != nil {
			return trail.judgeError(err)
		}
		if !isRedirect(got.status) || got.location == "" || got.botWall {
			return trail.judge(got)
		}
		next, err := trail.end.Parse(got.location)
		if err != nil || len(got.location) > maxLocation {
			return unknown(got.status, "it redirects to an address that cannot be read")
		}
		if trail.redirects == maxRedirects {
			return unknown(got.status, "it redirects too often, as sites do that need cookies")
		}
		trail.follow(got.status, next)
	}
}

// refusal says why an address is not requested, if it is not.
func (f *Fetcher) refusal(address *whatwg.Url) string {
	switch {
	case address.Scheme() != "http" && address.Scheme() != "https":
		return "it leads to an address that is no web page"
	case f.options.Blocks != nil && f.options.Blocks(address.Href(true)):
		return "it leads to a site that is blocked here"
	}
	return ""
}

// request sends one GET, since many servers answer HEAD wrongly.
func (f *Fetcher) request(ctx context.Context, address *whatwg.Url, maxWait time.Duration) (got answer, err error) {
	done, err := f.options.Hosts.take(ctx, hostKey(address.Hostname()), f.options.HostInterval, maxWait)
	if err != nil {
		return got, err
	}
	defer func() { done(got.pause) }()
	ctx, cancel := context.WithTimeout(ctx, f.options.Timeout)
	defer cancel()
	request := &http.Request{Method: http.MethodGet, URL: requestURL(address), Header: http.Header{
		"User-Agent":      {"Mozilla/5.0 (compatible; shorten/" + f.options.Version + "; link check bot)"},
		"Accept":          {"text/html,*/*;q=0.8"},
		"Accept-Language": {"en,*;q=0.5"},
	}}
	response, err := f.transport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		return got, err
	}
	defer response.Body.Close()
	got = answer{status: response.StatusCode, location: response.Header.Get("Location"), pause: pauseOf(response)}
	got.title = readTitle(io.LimitReader(response.Body, maxBody), response.Header.Get("Content-Type"))
	got.botWall = isBotWall(response.Header, got.title)
	return got, nil
}

// hostKey is the same for the spellings of one host's name.
func hostKey(name string) string { return strings.TrimSuffix(name, ".") }

// requestURL returns an address without its credentials, and with the path that a
// browser sends. net/url would encode the path anew, which can make a 404 of it.
func requestURL(address *whatwg.Url) *url.URL {
	u := &url.URL{Scheme: address.Scheme(), Host: address.Host(), Opaque: address.Pathname(), RawQuery: address.Query()}
	if strings.HasPrefix(u.Opaque, "//") { // It would be read as a host.
		u.Opaque = "//" + u.Host + u.Opaque
	}
	return u
}
