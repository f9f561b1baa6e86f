package target

import (
	"errors"
	"fmt"
	"iter"
	"net/url"
	"strings"
)

// A placeholder is {1} to {9} or {rest} in a template. All other braces are literal.
type placeholder struct {
	start, end int
	number     int // 0 for {rest}
}

const restPlaceholder = "{rest}"

func placeholders(template string) iter.Seq[placeholder] {
	return func(yield func(placeholder) bool) {
		for at := 0; ; at++ {
			p, found := nextPlaceholder(template, at)
			if !found || !yield(p) {
				return
			}
			at = p.start
		}
	}
}

func nextPlaceholder(template string, from int) (placeholder, bool) {
	for at := from; ; at++ {
		skipped := strings.IndexByte(template[at:], '{')
		if skipped < 0 {
			return placeholder{}, false
		}
		at += skipped
		switch text := template[at:]; {
		case strings.HasPrefix(text, restPlaceholder):
			return placeholder{at, at + len(restPlaceholder), 0}, true
		case len(text) >= 3 && '1' <= text[1] && text[1] <= '9' && text[2] == '}':
			return placeholder{at, at + 3, int(text[1] - '0')}, true
		}
	}
}

// HasPlaceholder reports whether a destination holds {1} to {9} or {rest}.
func HasPlaceholder(destination string) bool {
	_, found := nextPlaceholder(destination, 0)
	return found
}

// keepPlaceholders undoes the escaping of braces that parsing does to a path.
// A browser escapes them again, so a link that is no template loses nothing.
func keepPlaceholders(parsed, typed string) string {
	restored := map[string]bool{}
	lower := strings.ToLower(typed)
	for p := range placeholders(typed) {
		name := typed[p.start+1 : p.end-1]
		if !restored[name] && !strings.Contains(lower, "%7b"+name+"%7d") {
			parsed = strings.ReplaceAll(parsed, "%7B"+name+"%7D", "{"+name+"}")
		}
		restored[name] = true
	}
	return parsed
}

// pathBounds returns where the path of a clean destination starts and ends. In
// one such as mailto:a@example.com, all before the query counts as the host.
func pathBounds(destination string) (start, end int) {
	// Two searches for one byte are several times as fast as IndexAny.
	beforeFragment, _, _ := strings.Cut(destination, "#")
	beforeQuery, _, _ := strings.Cut(beforeFragment, "?")
	end = len(beforeQuery)
	if !HasPath(destination) {
		return end, end
	}
	host := strings.Index(destination, "://") + len("://")
	slash := strings.IndexByte(destination[host:end], '/')
	if slash < 0 {
		return end, end
	}
	return host + slash, end
}

// CheckTemplate refuses a clean destination in which a value could change the
// scheme or the host, or whose path Fill could not keep from leading upwards.
func CheckTemplate(template string) error {
	first, found := nextPlaceholder(template, 0)
	if !found {
		return nil
	}
	start, end := pathBounds(template)
	switch {
	case first.start < start:
		return fmt.Errorf("%s would let a visitor choose the host or the recipient; put it in the path, the query or the fragment",
			template[first.start:first.end])
	case first.start < end && !staysDown(template[start:end]):
		return errors.New("the path of a template may hold no part that is . or .., and no % that starts no escape")
	}
	return nil
}

// staysDown reports whether an escaped path is well formed, and has no part that
// a browser or a server might read as "." or "..".
func staysDown(path string) bool {
	if !strings.ContainsAny(path, ".%") {
		return true
	}
	return lacksSegments(path, ".", "..")
}

// MayLeadBelow reports whether some values would take a template's visitor below a
// base URL, though the template's fixed part is above it.
func MayLeadBelow(template, base string) bool {
	first, found := nextPlaceholder(template, 0)
	start, end := pathBounds(template)
	if !found || first.start < start || first.start >= end {
		return false
	}
	baseStart, _ := pathBounds(base)
	basePath := base[baseStart:] + "/"
	_, sameSite := PathBelow(template[:start]+basePath, base)
	return sameSite && strings.HasPrefix(basePath, template[start:first.start])
}

// values are what a visitor put after a template's code, still escaped. The first
// is for {rest}: all that follows the part with the highest number in use.
type values [10]string

func valuesFor(template, path string) (v values, err error) {
	var used [len(v)]bool
	highest := 0
	for p := range placeholders(template) {
		used[p.number], highest = true, max(highest, p.number)
	}
	for number := 1; number <= highest; number++ {
		v[number], path, _ = strings.Cut(path, "/")
	}
	v[0] = path

	var missing []string
	for number := 1; number <= highest; number++ {
		if used[number] && v[number] == "" {
			missing = append(missing, fmt.Sprintf("{%d}", number))
		}
	}
	if used[0] && v[0] == "" {
		missing = append(missing, restPlaceholder)
	}
	switch {
	case len(missing) > 0:
		return v, fmt.Errorf("this link needs a value for %s; put each after the code, with a slash in front", strings.Join(missing, " and "))
	case !used[0] && v[0] != "":
		return v, fmt.Errorf("this link has no place for %.40q, which follows its last value", v[0])
	}
	return v, nil
}

// Fill puts the parts of a visitor's escaped path into a template that has passed
// CheckTemplate. Its errors are for the visitor, and tell nothing of the destination.
func Fill(template, path string) (string, error) {
	if !HasPlaceholder(template) {
		return template, nil
	}
	v, err := valuesFor(template, path)
	if err != nil {
		return "", err
	}
	_, pathEnd := pathBounds(template)
	fragment := strings.IndexByte(template, '#')
	var filled strings.Builder
	filled.Grow(len(template) + len(path))
	copied, fillsPath := 0, false
	for p := range placeholders(template) {
		filled.WriteString(template[copied:p.start])
		copied = p.end
		switch {
		case p.start < pathEnd:
			fillsPath = true
			err = writeValue(&filled, v[p.number], url.PathEscape, "/")
		case 0 <= fragment && fragment < p.start:
			err = writeValue(&filled, v[p.number], escapeAll, "/")
		default:
			err = writeValue(&filled, v[p.number], escapeAll, "%2F")
		}
		if err != nil {
			return "", err
		}
		if filled.Len()+len(template)-copied > MaxLength {
			return "", errTooLong
		}
	}
	filled.WriteString(template[copied:])
	destination := filled.String()
	if !fillsPath {
		return destination, nil
	}
	if start, end := pathBounds(destination); !staysDown(destination[start:end]) {
		return "", errors.New("a value may not be . or .., or lead upwards")
	}
	return destination, nil
}

// writeValue escapes each part of a value afresh, and writes slash between them.
func writeValue(to *strings.Builder, value string, escape func(string) string, slash string) error {
	for {
		part, rest, more := strings.Cut(value, "/")
		decoded, err := url.PathUnescape(part)
		if err != nil {
			return errors.New("a value holds a % that starts no escape")
		}
		to.WriteString(escape(decoded))
		if !more {
			return nil
		}
		to.WriteString(slash)
		value = rest
	}
}

// escapeAll writes a space as %20, since only forms read a plus as one.
func escapeAll(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
