package target

import (
	"errors"
	"strings"
)

// A Prefix is the start of some destinations. It ends at a boundary between the
// parts of a URL, so https://example.com/a is no Prefix of https://example.com/ab.
type Prefix struct {
	origin string // the scheme and the authority, whose case does not count
	rest   string
}

// ParsePrefix reads a URL as Clean does, whatever its scheme. It also takes a
// scheme alone, such as http://.
func ParsePrefix(input string) (Prefix, error) {
	input = strings.TrimSpace(input)
	scheme := leadingScheme(input)
	if scheme != "" && input[len(scheme):] == "://" {
		return Prefix{origin: input}, nil
	}
	schemes := WebSchemes()
	// What stands before the colon of example.com:8080 is no scheme.
	authority, _ := cutAuthority(input)
	isHostAndPort := strings.Contains(scheme, ".") && isPort(authority[len(scheme)+1:])
	if scheme != "" && !isHostAndPort {
		schemes = append(schemes, scheme)
	}
	url, err := schemes.Clean(input)
	if err != nil {
		return Prefix{}, err
	}
	end := strings.IndexByte(url, ':') + 1
	if afterSlashes, ok := strings.CutPrefix(url[end:], "//"); ok {
		authority, _ := cutAuthority(afterSlashes)
		end += len("//") + len(authority)
	}
	return Prefix{origin: url[:end], rest: url[end:]}, nil
}

func (p Prefix) String() string { return p.origin + p.rest }

func (p Prefix) isScheme() bool { return p.rest == "" && strings.HasSuffix(p.origin, "://") }

// cut returns what follows the prefix in a destination.
func (p Prefix) cut(destination string) (tail string, ok bool) {
	if len(destination) < len(p.origin) || !strings.EqualFold(destination[:len(p.origin)], p.origin) {
		return "", false
	}
	tail = destination[len(p.origin):]
	if p.rest == "/" && (tail == "" || tail[0] == '?' || tail[0] == '#') {
		return tail, true // A host with no path has the path /.
	}
	if tail, ok = strings.CutPrefix(tail, p.rest); !ok {
		return "", false
	}
	boundaries := "/?#"
	if strings.Contains(p.rest, "?") {
		boundaries = "&#"
	}
	endsPart := p.isScheme() || p.rest != "" && strings.IndexByte(boundaries+"?=", p.rest[len(p.rest)-1]) >= 0
	return tail, endsPart || tail == "" || strings.IndexByte(boundaries, tail[0]) >= 0
}

// A Replacement swaps the start of destinations.
type Replacement struct {
	from, to Prefix
	extends  bool // to starts with from, as when pages move into a folder
}

// NewReplacement fails if only one of the two is a scheme alone.
func NewReplacement(from, to Prefix) (Replacement, error) {
	if from.isScheme() != to.isScheme() {
		return Replacement{}, errors.New("a scheme alone, such as http://, can only be swapped for another")
	}
	tail, within := from.cut(to.String())
	return Replacement{from: from, to: to, extends: within && tail != "" && tail != "/"}, nil
}

// Matches reports whether a destination starts with what is replaced.
func (r Replacement) Matches(destination string) bool {
	_, matches := r.from.cut(destination)
	return matches
}

// IsMoved reports whether a destination Matches only because it has the new start,
// which begins with the old. To replace it would move it further on every run.
func (r Replacement) IsMoved(destination string) bool {
	_, hasNewStart := r.to.cut(destination)
	return r.extends && hasNewStart
}

// Apply returns a destination that Matches with its new start. The rest stays byte
// for byte. One slash joins the two where the path goes on, whichever start ends in one.
func (r Replacement) Apply(destination string) (string, error) {
	tail, _ := r.from.cut(destination)
	from, to := r.from.rest, r.to.String()
	if tail == "" || tail[0] == '#' {
		return to + tail, nil
	}
	fromQuery, toQuery := strings.Contains(from, "?"), strings.Contains(to, "?")
	switch {
	case fromQuery && toQuery, toQuery && strings.HasSuffix(to, "="):
	case toQuery, fromQuery && tail[0] == '&':
		return "", errors.New("the rest of the URL cannot follow the new start, since only one of the two starts has a query")
	case tail[0] == '?':
	case strings.HasSuffix(from, "/") || fromQuery:
		to = strings.TrimSuffix(to, "/") + "/"
	case tail[0] == '/':
		to = strings.TrimSuffix(to, "/")
	}
	return to + tail, nil
}
