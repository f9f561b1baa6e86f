package visit

import (
	"net/url"
	"strings"
)

// ReferrerName returns the name under which clicks from a host or a URL are stored, or "" if it has none.
func ReferrerName(text string) string {
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	return referrerHost(text)
}

// CountryName returns the name under which a country's clicks are stored, or "" if text is no code.
// UK looks like one, but the United Kingdom's is GB.
func CountryName(text string) string {
	if strings.EqualFold(text, "UK") {
		return ""
	}
	return countryCode(text)
}

// SourceName returns the name under which the clicks with a utm_source are stored.
func SourceName(text string) string { return Source("utm_source=" + url.QueryEscape(text)) }
