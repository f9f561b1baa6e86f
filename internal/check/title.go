package check

import (
	"io"
	"mime"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
)

// maxTitle is how many characters of a title are kept.
const maxTitle = 200

// readTitle returns the title of an HTML page, or "". It reads no further than it must.
func readTitle(body io.Reader, contentType string) string {
	kind, _, _ := mime.ParseMediaType(contentType)
	if kind != "text/html" && kind != "application/xhtml+xml" {
		return ""
	}
	text, err := charset.NewReader(body, contentType)
	if err != nil {
		return ""
	}
	tokens := html.NewTokenizer(text)
	for {
		switch tokens.Next() {
		case html.ErrorToken:
			return ""
		case html.StartTagToken:
			name, _ := tokens.TagName()
			tag := atom.Lookup(name)
			if tag == atom.Body || tag == atom.Svg { // A picture may have a title of its own.
				return ""
			}
			if tag == atom.Title && tokens.Next() == html.TextToken {
				return cleanTitle(string(tokens.Text()))
			}
		default:
		}
	}
}

// cleanTitle makes one short line of a stranger's text.
func cleanTitle(text string) string {
	breaks := func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}
	letters := []rune(strings.Join(strings.FieldsFunc(text, breaks), " "))
	return string(letters[:min(len(letters), maxTitle)])
}
