package transfer

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"shorten/store"
)

// splitShortURL takes apart a whole short URL or its path. Anything else is a
// code as it stands, unless the cell is known to hold URLs, which may then lack
// their scheme.
func splitShortURL(cell string, isURL bool) (host, code string, err error) {
	var path string
	if _, rest, ok := strings.Cut(cell, "://"); ok {
		host, path, _ = strings.Cut(rest, "/")
	} else if first, rest, ok := strings.Cut(cell, "/"); ok && (first == "" || isURL && isHost(first)) {
		host, path = first, rest
	} else {
		return "", cell, nil
	}
	path, _, _ = strings.Cut(path, "#")
	path, _, _ = strings.Cut(path, "?")
	if code, err = url.PathUnescape(strings.Trim(path, "/")); err != nil || code == "" {
		return "", "", fault("holds no code")
	}
	return strings.ToLower(host), code, nil
}

func isHost(s string) bool {
	dot := strings.LastIndexByte(s, '.')
	return dot > 0 && strings.ContainsFunc(s[dot:], unicode.IsLetter)
}

func (d *draft) code(cell string, isURL bool) (string, error) {
	host, code, err := splitShortURL(cell, isURL && !d.own)
	d.host = cmp.Or(host, d.host)
	return code, err
}

func (d *draft) addAliases(cell string) error {
	list := parseList(cell)
	for i, item := range list {
		var err error
		if list[i], err = d.code(item, true); err != nil {
			return err
		}
	}
	if d.Aliases != nil {
		list = append(d.Aliases, list...)
	}
	d.Aliases = list
	return nil
}

// settleCodes takes from the short URL what no other cell gave. The host of a
// second short URL wins: that one is the customer's, the first often bit.ly.
func (d *draft) settleCodes() error {
	if d.own && (d.Code != "" || len(d.Aliases) > 0) {
		return nil
	}
	host, code, err := splitShortURL(d.ShortURL, true)
	if err != nil && d.Code == "" {
		return store.Invalid("short_url", "the short URL %.60q %v", d.ShortURL, err)
	}
	if _, bare, ok := strings.Cut(d.Domain, "://"); ok {
		d.Domain = strings.TrimRight(bare, "/")
	}
	d.Code, d.Domain, d.ShortURL = cmp.Or(d.Code, code), cmp.Or(strings.ToLower(d.Domain), d.host, host), ""
	if len(d.Aliases) > 0 {
		d.Code = cmp.Or(d.Code, d.Aliases[0])
		d.Aliases = slices.DeleteFunc(store.Distinct(d.Aliases), func(alias string) bool { return alias == d.Code })
	}
	if len(d.Aliases) == 0 {
		d.Aliases = nil
	}
	return nil
}
