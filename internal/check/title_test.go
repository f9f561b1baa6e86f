package check

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// FuzzTitle checks that whatever a stranger's page holds, its title is one short line of text.
func FuzzTitle(f *testing.F) {
	f.Add("<title>A\x1b[2J &amp;\n b\xff</title>", "utf-8")
	f.Add("<meta charset=windows-1252><title>K\xe4the\x85</title>", "")
	f.Fuzz(func(t *testing.T, page, charset string) {
		title := readTitle(strings.NewReader(page), "text/html; charset="+charset)
		if !utf8.ValidString(title) || utf8.RuneCountInString(title) > maxTitle || strings.ContainsFunc(title, unicode.IsControl) {
			t.Errorf("the title is %q", title)
		}
	})
}
