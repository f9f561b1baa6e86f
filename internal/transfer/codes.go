package transfer

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"shorten/store"
)

// splitAddress takes apart a whole short URL or its path, and reports whether
// the cell is either. A cell that is known to hold URLs may lack the scheme.
func splitAddress(cell string, isURL bool) (host, path string, ok bool) {
	if _, rest, found := strings.Cut(cell, "://"); found {
		host, path, _ = strings.Cut(rest, "/")
		return strings.ToLower(host), path, true
	}
	host, path, found := strings.Cut(cell, "/")
	return strings.ToLower(host), path, found && (host == "" || isURL && isHost(host))
}

func isHost(s string) bool {
	dot := strings.LastIndexByte(s, '.')
	return dot > 0 && strings.ContainsFunc(s[dot:], unicode.IsLetter)
}

// codeIn returns the code that an address names. Any other cell is a code as it stands.
func (d *draft) codeIn(cell string, isURL bool) (host, code string, err error) {
	host, path, isAddress := splitAddress(cell, isURL)
	if !isAddress {
		return "", cell, nil
	}
	if end := strings.IndexAny(path, "?#"); end >= 0 {
		path = path[:end]
	}
	code, err = url.PathUnescape(strings.Trim(path, "/"))
	if err != nil || code == "" {
		return "", "", fault("holds no code")
	}
	return host, d.belowBasePath(host, code), nil
}

// belowBasePath drops the sub-path that this server answers under, so that the
// address stays what it was.
func (d *draft) belowBasePath(host, path string) string {
	if len(d.domains) == 0 {
		return path
	}
	base := d.domains.ServedAs((&url.URL{Host: cmp.Or(host, d.Domain)}).Hostname()).Path()
	if base == "" {
		return path
	}
	return strings.TrimPrefix(path, base[1:]+"/")
}

var placeholder = regexp.MustCompile(`(^|/):\w|\*`)

// setCodes takes one code, or a list of a code and its aliases.
func (d *draft) setCodes(cell string) error {
	if !strings.HasPrefix(cell, "[") {
		return d.setCode(cell)
	}
	list, isList := parseJSONList(cell, "")
	if !isList {
		return d.setCode(cell)
	}
	var codes []string
	for _, item := range list {
		if err := d.setCode(item); err != nil {
			return err
		}
		codes = append(codes, d.Code)
	}
	if len(codes) > 0 {
		d.Code, d.Aliases = codes[0], append(d.Aliases, codes[1:]...)
	}
	return nil
}

// setCode takes a code, or the source of a redirect rule, which may match more or less than one code.
func (d *draft) setCode(cell string) error {
	if !strings.HasPrefix(cell, "/") && !strings.Contains(cell, "://") {
		cell = d.program.codePrefix + cell
	}
	if _, path, isAddress := splitAddress(cell, false); isAddress {
		switch {
		case strings.Contains(path, "?"):
			return fault("has a query or is a pattern, and so is no single link")
		case strings.ContainsAny(path, ":*") && placeholder.MatchString(path):
			return fault("has a splat or a placeholder, and so is no single link")
		}
	}
	host, code, err := d.codeIn(cell, false)
	d.Code, d.host = code, cmp.Or(host, d.host)
	return err
}

func (d *draft) addAliases(cell string) error {
	list := parseAliases(cell)
	for i, item := range list {
		host, code, err := d.codeIn(item, !d.own)
		if err != nil {
			return err
		}
		list[i], d.host = code, cmp.Or(host, d.host)
	}
	if d.Aliases != nil {
		list = append(d.Aliases, list...)
	}
	d.Aliases = list
	return nil
}

// chooseCodes takes from the short URL what no other cell gave. The host of a
// second short URL wins: that one is the customer's, the first often bit.ly.
func (d *draft) chooseCodes() error {
	if d.own && (d.Code != "" || len(d.Aliases) > 0) {
		return nil
	}
	host, code, err := d.codeIn(d.ShortURL, true)
	if err != nil && d.Code == "" {
		return store.Invalid("short_url", "the short URL %.60q %v", d.ShortURL, err)
	}
	if d.Code != "" && code != "" && !namesCode(code, d.Code) {
		d.warn("the short URL %.60q names another code, which was not kept", d.ShortURL)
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

// namesCode allows for a base path before the code, and for a code in Punycode.
func namesCode(path, code string) bool {
	return strings.HasSuffix(store.Fold(path), store.Fold(code)) || strings.Contains(code, "xn--")
}
