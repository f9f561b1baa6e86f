package store

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/net/idna"

	"shorten/internal/sorting"
)

// SearchText is what a search looks through, in lower case. It lacks the destinations
// of rules, since the first release's Bloom filters and search column do.
func (l *Link) SearchText() string {
	lines := append(l.Codes(), l.URL, l.Title, asTyped(l.URL))
	for _, split := range l.Split {
		lines = append(lines, split.URL, asTyped(split.URL))
	}
	if l.FallbackURL != "" {
		lines = append(lines, l.FallbackURL, asTyped(l.FallbackURL))
	}
	return strings.ToLower(strings.Join(append(lines, l.Tags...), "\n"))
}

// SortsByAllItsText reports whether each line of SearchText is the Text of a
// Position, a tag, or empty.
func (l *Link) SortsByAllItsText() bool {
	hasMoreLines := len(l.Aliases) > 0 || len(l.Split) > 0 || l.FallbackURL != ""
	return !hasMoreLines && max(len(l.Code), len(l.URL), len(l.Title)) <= longestSortText && asTyped(l.URL) == ""
}

var encodedText = regexp.MustCompile(`(%20|%[89A-Fa-f][0-9A-Fa-f])+|\bxn--[A-Za-z0-9-]+`)

// asTyped undoes what was done to a URL's spaces and other scripts, if anything was.
func asTyped(destination string) string {
	if !strings.Contains(destination, "%") && !strings.Contains(destination, "xn--") {
		return ""
	}
	return encodedText.ReplaceAllStringFunc(destination, func(encoded string) string {
		decode := url.PathUnescape
		if encoded[0] != '%' {
			decode = idna.ToUnicode
		}
		text, _ := decode(encoded) // What is malformed is still found as it is stored.
		return text
	})
}

// Greek has two small letters for one capital, so lower case alone does not
// make its words equal.
const sigma, finalSigma = "σ", "ς"

// holdsWords reports whether each word of a search is somewhere in text.
func holdsWords(text, search string) bool {
	text = strings.ReplaceAll(text, finalSigma, sigma)
	for word := range strings.FieldsSeq(search) {
		if !strings.Contains(text, strings.ReplaceAll(word, finalSigma, sigma)) {
			return false
		}
	}
	return true
}

// Fragments returns pieces of the search, longest first, that the SearchText of
// every match holds byte for byte. Engines rule links out by them.
func (q *Query) Fragments() []string {
	return LongestFields(q.Search, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(sigma+finalSigma, r) })
}

// LongestFields splits text and keeps only a few pieces, since each costs an
// engine time for every link.
func LongestFields(text string, separates func(rune) bool) []string {
	const most = 6
	fields := Distinct(strings.FieldsFunc(text, separates))
	sorting.Stable(fields, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return fields[:min(len(fields), most)]
}
