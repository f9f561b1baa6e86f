package postgres

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// tagsHold returns a condition, and its argument, that passes every link whose
// tags hold a text in any case. Tags are stored as they were typed, and the
// database's idea of case outside ASCII depends on its locale.
func tagsHold(lowerCase string) (condition string, argument any) {
	isEscaped := func(r rune) bool { return r >= utf8.RuneSelf || r == '\\' || r == 0 }
	if strings.ContainsFunc(lowerCase, isEscaped) {
		return `encode(tags, 'hex') ~ ?`, hexInAnyCase(lowerCase)
	}
	// This takes a quarter of the time of a regular expression.
	patterns := []string{string(containing(lowerCase))}
	if strings.ContainsAny(lowerCase, "ik") { // They are also the lower cases of İ and the Kelvin sign.
		patterns = append(patterns, `%\\304\\260%`, `%\\342\\204\\252%`)
	}
	return `lower(encode(tags, 'escape') COLLATE "C") LIKE ANY(?)`, patterns
}

// hexInAnyCase returns a regular expression for the hexadecimal form of a text's
// first letters, each in any case.
func hexInAnyCase(lowerCase string) string {
	const mostLetters = 16
	letters := []rune(lowerCase)
	var pattern strings.Builder
	for _, letter := range letters[:min(len(letters), mostLetters)] {
		fmt.Fprintf(&pattern, "(?:%x", string(letter))
		for other := unicode.SimpleFold(letter); other != letter; other = unicode.SimpleFold(other) {
			fmt.Fprintf(&pattern, "|%x", string(other))
		}
		if letter == 'i' { // SimpleFold leaves this capital out.
			fmt.Fprintf(&pattern, "|%x", "İ")
		}
		pattern.WriteString(")")
	}
	return pattern.String()
}
