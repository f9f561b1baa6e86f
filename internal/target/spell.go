package target

import (
	"fmt"
	"strconv"
	"strings"

	whatwgerrors "github.com/nlnwa/whatwg-url/errors"
	whatwg "github.com/nlnwa/whatwg-url/url"
)

// spell checks a URL that has a scheme, and writes it in ASCII.
func spell(url string) (string, error) {
	if _, ok := ordinaryHost(url); ok && !hasBackslashInPath(url) {
		return escape(url), nil
	}
	parsed, err := whatwg.Parse(url)
	if err != nil {
		return "", fmt.Errorf("%.80q is no valid URL: %s", url, fault(err))
	}
	rest := url[len(parsed.Scheme())+1:]
	if strings.Trim(rest, "/") == "" {
		return "", fmt.Errorf("the URL has nothing after %s", url)
	}
	// In a Location header, https:example.com would be a path on our own host.
	// Other odd spellings are read differently by programs that are no browser.
	afterSlashes, slashes := strings.CutPrefix(rest, "//")
	authority, _ := cutAuthority(afterSlashes)
	if parsed.IsSpecialScheme() && (!slashes || authority == "" || hasBackslashInPath(url) ||
		escape(authority) != authority || strings.Contains(authority[strings.LastIndexByte(authority, '@')+1:], "%")) {
		return escape(keepPlaceholders(parsed.Href(false), url)), nil
	}
	return escape(url), nil
}

func fault(err error) string {
	switch whatwgerrors.Type(err) {
	case whatwgerrors.HostMissing:
		return "it has no host"
	case whatwgerrors.PortOutOfRange, whatwgerrors.PortInvalid:
		return "its port is no number up to 65535"
	}
	return "a browser would not accept its host"
}

func cutAuthority(s string) (authority, rest string) {
	for i := range len(s) {
		if c := s[i]; c == '/' || c == '?' || c == '#' || c == '\\' {
			return s[:i], s[i:]
		}
	}
	return s, ""
}

func hasBackslashInPath(url string) bool {
	i := strings.IndexByte(url, '\\')
	return i >= 0 && !strings.ContainsAny(url[:i], "?#")
}

// ordinaryHost returns the host of a web URL so plain that the full parser,
// which is slow, could neither refuse it nor read it differently.
func ordinaryHost(url string) (string, bool) {
	rest, ok := strings.CutPrefix(url, "https://")
	if !ok {
		if rest, ok = strings.CutPrefix(url, "http://"); !ok {
			return "", false
		}
	}
	authority, _ := cutAuthority(rest)
	host, port, hasPort := strings.Cut(authority, ":")
	if hasPort {
		if _, err := strconv.ParseUint(port, 10, 16); err != nil {
			return "", false
		}
	}
	label := 0
	for i := range len(host) {
		switch c := host[i]; {
		case c == '.' && i > label:
			label = i + 1
		case c == '-' && i > 0 && host[i-1] == '-': // may be Punycode
			return "", false
		case !isLetter(c) && !isDigit(c) && c != '-' && c != '_':
			return "", false
		}
	}
	return host, label < len(host) && isLetter(host[label])
}

// Host returns the host of a URL in the one spelling that a browser gives it,
// without a final dot. It is empty if there is none.
func Host(url string) string {
	host, ok := ordinaryHost(url)
	if !ok {
		parsed, err := whatwg.Parse(url)
		if err != nil {
			return ""
		}
		host = strings.TrimRight(parsed.Hostname(), ".")
	}
	return strings.ToLower(host)
}

// escape percent-encodes what a header cannot carry, and nothing else.
func escape(s string) string {
	unfit := func(r rune) bool { return r <= ' ' || r >= 0x7f }
	if !strings.ContainsFunc(s, unfit) {
		return s
	}
	var b []byte
	for _, c := range []byte(s) {
		if unfit(rune(c)) {
			b = fmt.Appendf(b, "%%%02X", c)
		} else {
			b = append(b, c)
		}
	}
	return string(b)
}
