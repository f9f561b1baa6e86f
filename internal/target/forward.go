package target

import (
	"net/url"
	"slices"
	"strings"
)

var pathEscaper = strings.NewReplacer(`\`, "%5C", "?", "%3F", "#", "%23")

// HasPath reports whether a path can be appended to a destination.
func HasPath(destination string) bool {
	return strings.HasPrefix(destination[len(leadingScheme(destination)):], "://")
}

// AppendPath adds a visitor's escaped path to that of a destination. It fails
// if a browser or a server might read the path as leading upwards.
func AppendPath(destination, path string) (string, bool) {
	if !HasPath(destination) || !lacksSegments(path, "..") {
		return "", false
	}
	end := strings.IndexAny(destination+"#", "?#")
	path = pathEscaper.Replace(escape(path))
	start, tail := destination[:end], destination[end:]
	if !strings.HasSuffix(start, "/") || strings.HasSuffix(start, "://") {
		start += "/"
	}
	return start + path + tail, true
}

// lacksSegments reports whether an escaped path is well formed, and has no part that
// a browser or a server might read as one of names.
func lacksSegments(path string, names ...string) bool {
	decoded, err := url.PathUnescape(path)
	if err != nil {
		return false
	}
	for segment := range strings.FieldsFuncSeq(decoded, func(r rune) bool { return r == '/' || r == '\\' }) {
		if name, _, _ := strings.Cut(segment, ";"); slices.Contains(names, name) {
			return false
		}
	}
	return true
}

// AppendQuery adds a visitor's raw query to that of a destination.
func AppendQuery(destination, query string) string {
	if query == "" {
		return destination
	}
	end := strings.IndexByte(destination+"#", '#')
	start, separator := destination[:end], "&"
	if at := strings.IndexByte(start, '?'); at < 0 {
		separator = "?"
	} else if at == len(start)-1 || strings.HasSuffix(start, "&") {
		separator = ""
	}
	return start + separator + strings.ReplaceAll(escape(query), "#", "%23") + destination[end:]
}

// EscapedTail returns the end of an escaped path that decodes to n bytes.
func EscapedTail(path string, n int) string {
	start := len(path)
	for ; n > 0; n-- {
		if start--; start >= 2 && path[start-2] == '%' {
			start -= 2
		}
	}
	return path[start:]
}
