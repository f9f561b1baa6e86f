package transfer

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"shorten/store"
)

// spellings returns the other ways to type a code that worked in the old
// program, and that would not work here without an alias.
func (p *program) spellings(code string) []string {
	if !p.ignoresCase && !p.ignoresHyphens {
		return nil
	}
	all := []string{code}
	if joined := strings.ReplaceAll(code, "-", ""); p.ignoresHyphens && joined != code && !store.OwnPath(joined+"/") && !store.OwnPath(joined) {
		all = append(all, joined)
	}
	for _, spelling := range slices.Clone(all) {
		if p.ignoresCase && utf8.RuneCountInString(spelling) < store.ShortestCaseless {
			all = append(all, everyCase(spelling)...)
		}
	}
	return store.Distinct(all)[1:]
}

// everyCase returns a text with its letters in each mixture of upper and lower case.
func everyCase(text string) []string {
	all := []string{""}
	for _, r := range text {
		var longer []string
		for _, start := range all {
			longer = append(longer, start+string(unicode.ToLower(r)), start+string(unicode.ToUpper(r)))
		}
		all = longer
	}
	return all
}
