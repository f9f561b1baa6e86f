package target

import (
	"net/netip"
	"net/url"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// IsLoopback reports whether a host, with no port, names this machine.
func IsLoopback(host string) bool {
	if host == "" || strings.EqualFold(host, "localhost") {
		return host != ""
	}
	if host[0] != '[' && !isDigit(host[0]) && host[0] != ':' {
		return false
	}
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil && address.IsLoopback()
}

func reachesThisMachine(host string) bool {
	return IsLoopback(host) || host == "0.0.0.0" || host == "[::]" || strings.HasSuffix(host, ".localhost")
}

// PathBelow returns the decoded path of a destination below a base URL, if a
// browser that follows it would arrive there. http and https count as one, and
// so does the host with www. in front.
func PathBelow(destination, base string) (string, bool) {
	if a, b := Host(destination), Host(base); a != b && a != "www."+b && (!reachesThisMachine(a) || !reachesThisMachine(b)) {
		return "", false
	}
	d, err := whatwg.Parse(destination)
	if err != nil || d.Scheme() != "http" && d.Scheme() != "https" {
		return "", false
	}
	b, err := whatwg.Parse(base)
	if err != nil || d.Port() != b.Port() {
		return "", false
	}
	path, err := url.PathUnescape(d.Pathname())
	if err != nil {
		return "", false
	}
	return strings.CutPrefix(path, strings.TrimSuffix(b.Pathname(), "/")+"/")
}

// Hostname returns a host without its port.
func Hostname(hostPort string) string { return (&url.URL{Host: hostPort}).Hostname() }
