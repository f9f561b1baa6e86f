package cli

import (
	"net"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"shorten/internal/target"
	"shorten/store"
)

// bases returns the public addresses of a server that listens on address.
func (f *serveFlags) bases(address string) (bases []*url.URL, err error) {
	var hosts []string
	for _, domain := range f.domains {
		host := target.Host("https://" + strings.TrimSpace(domain))
		_, err := netip.ParseAddr(host)
		isIP := err == nil
		if isIP || strings.ContainsAny(domain, "/:*@?#") || !strings.Contains(host, ".") {
			return nil, store.Invalidf("--domain takes a host name such as s.example.com, not %q", domain)
		}
		hosts = append(hosts, host)
	}
	for _, text := range f.baseURLs {
		base, err := parseBase(text)
		if err != nil {
			return nil, store.Invalidf("--base-url: %v", err)
		}
		bases = append(bases, base)
	}
	_, port, _ := net.SplitHostPort(address)
	isHTTPSOn := func(base *url.URL, host string) bool { return base.Scheme == "https" && base.Hostname() == host }
	switch {
	case len(bases) == 0 && len(hosts) == 0:
		bases = []*url.URL{addressURL(address)}
	case len(bases) == 0:
		for _, host := range hosts {
			bases = append(bases, &url.URL{Scheme: "https", Host: strings.TrimSuffix(host+":"+port, ":443")})
		}
	case len(hosts) > 0 && !slices.EqualFunc(bases, hosts, isHTTPSOn):
		return nil, store.Invalidf("--base-url and --domain contradict each other; give one, or https URLs of the same hosts")
	}
	return bases, f.checkBases(bases)
}

// checkBases refuses base URLs that conflict with each other, or that would make a
// redirect loop.
func (f *serveFlags) checkBases(bases []*url.URL) error {
	for i, base := range bases {
		if base.Path != bases[0].Path {
			return store.Invalidf("--base-url: %s and %s must have the same path", bases[0], base)
		}
		if slices.ContainsFunc(bases[:i], func(b *url.URL) bool { return b.Hostname() == base.Hostname() }) {
			return store.Invalidf("--base-url or --domain names %s twice", base.Hostname())
		}
		if below, ours := target.PathBelow(f.config.RootURL, base.String()); ours && below == "" {
			return store.Invalidf("--root-url is the server's own root, which would loop")
		}
		if below, ours := target.PathBelow(f.config.NotFoundURL, base.String()); ours && !store.OwnPath(below) {
			return store.Invalidf("--not-found-url is a short link of this server, which could loop")
		}
	}
	return nil
}

var subPath = regexp.MustCompile(`^(/[\w.~-]+)*$`)

func parseBase(text string) (*url.URL, error) {
	clean, err := target.WebSchemes().Clean(text)
	if err != nil {
		return nil, err
	}
	base, err := url.Parse(strings.TrimRight(clean, "/"))
	if err != nil || base.User != nil || strings.ContainsAny(clean, "?#%") || !subPath.MatchString(base.Path) ||
		base.Path != "" && path.Clean(base.Path) != base.Path {
		return nil, store.Invalidf("%q must be a host and at most a plain path, such as https://example.com/s", text)
	}
	base.Host = strings.ToLower(base.Host)
	return base, nil
}

// addressURL returns the URL of a listening address.
func addressURL(address string) *url.URL {
	host, port, _ := net.SplitHostPort(address)
	ip, _ := netip.ParseAddr(host) // A name gives the zero address.
	if host == "127.0.0.1" || host == "::1" || ip.IsUnspecified() {
		host = "localhost"
	}
	return &url.URL{Scheme: "http", Host: strings.TrimSuffix(net.JoinHostPort(host, port), ":80")}
}

// isLocal reports whether only this machine is meant to reach a server.
func isLocal(address string, bases []*url.URL) bool {
	host, _, _ := net.SplitHostPort(address)
	return target.IsLoopback(host) && !slices.ContainsFunc(bases, func(b *url.URL) bool { return !target.IsLoopback(b.Hostname()) })
}
