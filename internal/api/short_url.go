package api

import (
	"net/url"
	"slices"
	"strings"
)

// ShortURLOf returns the short URL of the alias that was asked for, by itself or
// by its short URL. For anything else it returns the link's own.
func (l *Link) ShortURLOf(asked string) string {
	escape := func(code string) string { return (&url.URL{Path: code}).EscapedPath() }
	base := strings.TrimSuffix(l.ShortURL, escape(l.Code))
	if given, err := url.Parse(asked); err == nil && given.Scheme != "" && given.Host != "" {
		if root, err := url.Parse(base); err == nil {
			asked = strings.TrimPrefix(given.Path, root.Path)
		}
	}
	if slices.Contains(l.Aliases, asked) {
		return base + escape(asked)
	}
	return l.ShortURL
}
