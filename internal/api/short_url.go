package api

import (
	"net/url"
	"slices"
	"strings"
)

// ParsePasted parses a short URL that may lack its scheme, and drops a final slash from its path.
func ParsePasted(text string) (*url.URL, error) {
	short, err := url.Parse(text)
	if err != nil || short.Host == "" {
		short, err = url.Parse("//" + text)
	}
	if err != nil {
		return nil, err
	}
	short.Path = strings.TrimSuffix(short.Path, "/")
	return short, nil
}

// ShortURLOf returns the short URL of the alias that was asked for, by itself or
// by its short URL. For anything else it returns the link's own.
func (l *Link) ShortURLOf(asked string) string {
	escape := func(code string) string { return (&url.URL{Path: code}).EscapedPath() }
	base := strings.TrimSuffix(l.ShortURL, escape(l.Code))
	if given, err := ParsePasted(asked); err == nil && asked != l.Code && !slices.Contains(l.Aliases, asked) {
		if root, err := url.Parse(base); err == nil {
			asked = strings.TrimPrefix(given.Path, root.Path)
		}
	}
	if slices.Contains(l.Aliases, asked) {
		return base + escape(asked)
	}
	return l.ShortURL
}
