// Package target decides what may be a destination, and how it is written in a
// Location header. A browser that follows it must arrive exactly where it would
// have, had the input been pasted.
package target

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxLength is the length of a destination in bytes, once it is escaped.
const MaxLength = 32 << 10

var errTooLong = fmt.Errorf("the URL is longer than %d KiB", MaxLength>>10)

// Schemes are those that a destination may have.
type Schemes []string

// WebSchemes returns http and https.
func WebSchemes() Schemes { return Schemes{"https", "http"} }

// AllowSchemes returns the usual schemes and some more.
func AllowSchemes(more []string) (Schemes, error) {
	schemes := append(WebSchemes(), "ftp", "mailto", "tel", "sms", "geo", "magnet")
	for _, scheme := range more {
		scheme = strings.ToLower(strings.TrimRight(scheme, ":/"))
		if scheme == "" || leadingScheme(scheme+":") != scheme {
			return nil, fmt.Errorf("%q is no scheme", scheme)
		}
		if dangerous(scheme) {
			return nil, fmt.Errorf("%s can never be allowed", scheme)
		}
		schemes = append(schemes, scheme)
	}
	return schemes, nil
}

func dangerous(scheme string) bool {
	return scheme == "javascript" || scheme == "data" || scheme == "vbscript" || scheme == "file"
}

// Clean returns the destination that input stands for. An ordinary ASCII URL
// comes back byte for byte.
func (s Schemes) Clean(input string) (string, error) {
	input = strings.TrimFunc(input, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' })
	switch {
	case input == "":
		return "", errors.New("the URL is missing")
	case len(input) > MaxLength:
		return "", errTooLong
	case strings.ContainsRune(input, utf8.RuneError):
		return "", errors.New("the URL is not valid UTF-8")
	case strings.ContainsFunc(input, unicode.IsControl):
		return "", errors.New("the URL holds a line break or another control character")
	}
	url, err := s.withScheme(input)
	if err == nil {
		url, err = spell(url)
	}
	if len(url) > MaxLength {
		return "", errTooLong
	}
	return url, err
}

// IsURL reports whether input is a destination on a server that allows its scheme.
func IsURL(input string) bool {
	schemes := WebSchemes()
	if scheme := leadingScheme(strings.TrimSpace(input)); scheme != "" {
		schemes = append(schemes, scheme)
	}
	_, err := schemes.Clean(input)
	return err == nil
}

// leadingScheme returns what stands before the first colon, if that can be a scheme.
func leadingScheme(input string) string {
	for i := range len(input) {
		switch c := input[i]; {
		case c == ':':
			return strings.ToLower(input[:i])
		case isLetter(c), i > 0 && (isDigit(c) || c == '+' || c == '-' || c == '.'):
		default:
			return ""
		}
	}
	return ""
}

func (s Schemes) withScheme(input string) (string, error) {
	scheme := leadingScheme(input)
	if slices.Contains(s, scheme) {
		return input, nil
	}
	input = strings.TrimPrefix(input, "//")
	authority, _ := cutAuthority(input)
	if scheme != "" && (dangerous(scheme) || !isPort(strings.TrimPrefix(strings.ToLower(authority), scheme+":"))) {
		return "", fmt.Errorf("the scheme %.40q is not allowed; use one of %s", scheme, strings.Join(s, ", "))
	}
	if strings.Contains(authority, "@") {
		return "", fmt.Errorf("%.80q may be a mail address; start it with mailto: or https://", input)
	}
	host := Host("http://" + authority)
	_, notIP := netip.ParseAddr(strings.Trim(host, "[]"))
	switch {
	// Browsers read even "1.5" as an address, but nobody means it so.
	case notIP == nil && (host[0] == '[' || strings.HasPrefix(authority, host)),
		host == "localhost", strings.HasSuffix(host, ".localhost"), strings.HasSuffix(host, ".local"):
		return "http://" + input, nil
	case notIP != nil && strings.Contains(strings.Trim(host, "."), "."):
		return "https://" + input, nil
	}
	return "", fmt.Errorf("%.80q is no URL; write one such as https://example.com/page", input)
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }

func isPort(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }
