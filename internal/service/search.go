package service

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"shorten/internal/target"
	"shorten/store"
)

// searchWords returns what a search looks for in the text of links. Of a short
// URL that is its path.
func (s *Service) searchWords(search string) string {
	if _, path, ok := s.readShortURL(search); ok {
		search = path
	}
	return strings.Join(store.Distinct(strings.Fields(strings.ToLower(search))), " ")
}

// pastedLink returns the link that a search leads to if it is a short URL, as a
// visit would, or nil. The link passes all filters of q but its words.
func (s *Service) pastedLink(ctx context.Context, search string, q store.Query) (*store.Link, error) {
	domain, path, ok := s.readShortURL(search)
	if !ok {
		return nil, nil
	}
	l, _, err := s.store.Resolve(ctx, s.config.Domains.SearchOrder(domain), path)
	if err == nil { // A visit may read from a cache, and reads no clicks.
		l, err = s.store.Get(ctx, []store.DomainID{l.Domain}, l.Code)
	}
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	q.Search, q.Now = "", time.Now()
	if err != nil || !q.Matches(&l) {
		return nil, err
	}
	return &l, nil
}

// readShortURL finds the domain and the decoded path of a short URL, however it was pasted.
func (s *Service) readShortURL(text string) (domain store.Domain, path string, ok bool) {
	scheme, address, ok := splitPastedURL(text)
	if !ok {
		return domain, "", false
	}
	isOurs := func(address string) bool {
		host := target.Host(scheme + address)
		return slices.ContainsFunc(s.config.Domains, func(d store.Domain) bool { return d.Host == host })
	}
	if !isOurs(address) && isOurs(otherWWW(address)) {
		address = otherWWW(address)
	}
	domain, _ = s.config.Domains.ByHost(target.Host(scheme + address))
	path, ok = target.PathBelow(scheme+address, domain.BaseURL)
	return domain, strings.TrimRight(path, "/+"), ok && utf8.ValidString(path) && !strings.ContainsRune(path, 0)
}

// splitPastedURL cuts one word with a slash in it behind its scheme's slashes.
// It takes https for a scheme that is left out.
func splitPastedURL(text string) (scheme, address string, ok bool) {
	text = strings.TrimLeft(strings.TrimSpace(text), `<(["'“‘«`)
	if decoded, err := url.PathUnescape(text); err == nil && !strings.Contains(text, "/") {
		text = decoded // It was copied out of another URL's query.
	}
	scheme, address, found := strings.Cut(text, "//")
	if !found || strings.ContainsAny(scheme, "/?#") {
		scheme, address = "", text
	}
	return cmp.Or(scheme, "https:") + "//", address, strings.Contains(address, "/") && !strings.ContainsFunc(text, unicode.IsSpace)
}

// otherWWW takes www. from the front of an address, or puts it there.
func otherWWW(address string) string {
	const www = "www."
	if len(address) > len(www) && strings.EqualFold(address[:len(www)], www) {
		return address[len(www):]
	}
	return www + address
}
