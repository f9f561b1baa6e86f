package store

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// OwnPath reports whether a path, given without its first slash, is reserved for the
// program, so that no link can have it.
func OwnPath(path string) bool {
	if first, _, below := strings.Cut(path, "/"); below {
		return first == "-" || first == "api" || first == "rest" || first == ".well-known"
	}
	return path == "" || path == "robots.txt" || path == "favicon.ico" || path == "yourls-api.php"
}

// slugFault says why a slug would not work exactly as given. It returns "" for a valid
// slug.
func slugFault(slug string) string {
	switch {
	case slug == "":
		return "is empty"
	case !utf8.ValidString(slug):
		return "is not valid UTF-8"
	case utf8.RuneCountInString(slug) > MaxSlug:
		return fmt.Sprintf("is longer than %d characters", MaxSlug)
	case OwnPath(slug):
		return "is one of the server's own paths"
	}
	for segment := range strings.SplitSeq(slug, "/") {
		switch segment {
		case "":
			return "has a slash at its start or end, or two in a row"
		case ".", "..":
			return "has a . or .. part, which browsers remove"
		}
		for i, r := range segment {
			if !allowedInSlug(r) && (i == 0 || !isCombining(r)) {
				return fmt.Sprintf("holds %q; use letters, digits, emoji, - _ . ~ ! $ & @ + : = , and inner slashes", r)
			}
		}
	}
	return ""
}

func allowedInSlug(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_.~!$&@+:=,", r)
	}
	// Emoji newer than Go's tables lie in the same blocks. A few old ones are
	// classed as punctuation or mathematics.
	emoji := unicode.Is(unicode.So, r) && r != utf8.RuneError || 0x1F000 <= r && r <= 0x1FAFF ||
		strings.ContainsRune("‼⁉〰〽↔◻◼◽◾⤴⤵", r)
	return emoji || unicode.IsLetter(r) || unicode.IsNumber(r)
}

// isCombining reports whether r is part of the character before it: an accent, a
// joiner, or a tag of a flag.
func isCombining(r rune) bool {
	return unicode.IsMark(r) || unicode.Is(unicode.Join_Control, r) || 0xE0020 <= r && r <= 0xE007F
}

// Fold returns a code with its case folded and its Unicode form normalised, so that codes
// which differ only in those ways are equal.
func Fold(code string) string {
	if isASCII(code) {
		return strings.ToLower(code)
	}
	return sameForm(cases.Fold().String(norm.NFD.String(code)))
}

// sameForm normalises a code to NFC. It also drops the variation selector, which only some
// keyboards add to an emoji.
func sameForm(code string) string {
	return norm.NFC.String(strings.ReplaceAll(code, "\uFE0F", ""))
}

// ShortestCaseless is the length from which a visitor may type a slug in any case.
const ShortestCaseless = 4

// resembles reports whether a visitor probably meant slug by what they typed.
func resembles(typed, slug string) bool {
	if utf8.RuneCountInString(sameForm(slug)) < ShortestCaseless {
		return sameForm(typed) == sameForm(slug)
	}
	return Fold(typed) == Fold(slug)
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
