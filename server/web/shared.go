package web

import (
	"regexp"
	"strings"
)

// urlInText ends at white space, and at punctuation that no URL holds unescaped.
var urlInText = regexp.MustCompile(`(?i)https?://[^\s\p{Z}<>"“”«»「」。，、！？]+`)

// sharedURL finds the URL in a shared text, which is where Android puts it. It
// leaves out the punctuation of the sentence around it, but keeps the brackets
// that open within it.
func sharedURL(text string) string {
	found := urlInText.FindString(text)
	openers := map[rune]rune{')': '(', ']': '[', '}': '{', '）': '（'}
	open := map[rune]int{}
	for i, r := range found {
		opener, closes := openers[r]
		if !closes {
			open[r]++
			continue
		}
		if open[opener] == 0 {
			found = found[:i]
			break
		}
		open[opener]--
	}
	return strings.TrimRight(found, ".,;:!?'’…")
}
