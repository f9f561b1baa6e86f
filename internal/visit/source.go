package visit

import (
	"net/url"
	"strings"
	"unicode"
)

const maxSource = 100

// Source returns the first utm_source of a raw query as printable text of at
// most 100 bytes, or "". The result may share memory with the query.
// url.ParseQuery would allocate for every redirect that has a query.
func Source(rawQuery string) string {
	for pair := range strings.SplitSeq(rawQuery, "&") {
		source, found := strings.CutPrefix(pair, "utm_source=")
		if !found {
			continue
		}
		if decoded, err := url.QueryUnescape(source); err == nil {
			source = decoded
		}
		source = strings.ToValidUTF8(source[:min(len(source), maxSource)], "")
		source = strings.TrimSpace(strings.Map(printable, source))
		// Names in parentheses, such as (other), have their own meaning in stats.
		if strings.HasPrefix(source, "(") {
			source = strings.Trim(source, "() ")
		}
		return source
	}
	return ""
}

func printable(r rune) rune {
	if unicode.IsGraphic(r) {
		return r
	}
	return -1
}
