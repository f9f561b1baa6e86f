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

// searchWords returns the distinct words, in lower case, that a search looks for. If the
// search is a short URL, only its path counts.
func (s *Service) searchWords(search string) string {
	if _, path, ok := s.readShortURL(search); ok {
		search = path
	}
	return strings.Join(store.Distinct(strings.Fields(strings.ToLower(search))), " ")
}

// pastedLink returns the link that a visit would reach, if the search is a short URL. It
// returns nil if there is none, or if the link fails a filter of q other than the search.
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
	ok = ok && utf8.ValidString(path) && !strings.ContainsRune(path, 0)
	return domain, strings.TrimRight(path, "/+"), ok
}

// splitPastedURL splits text after the "//" of its scheme, and assumes https if there is
// no scheme. It reports whether the text could be a short URL, which is one word with a
// slash after the host.
func splitPastedURL(text string) (scheme, address string, ok bool) {
	text = strings.TrimLeft(strings.TrimSpace(text), `<(["'“‘«`)
	if decoded, err := url.PathUnescape(text); err == nil && !strings.Contains(text, "/") {
		text = decoded // It was copied out of another URL's query.
	}
	scheme, address, found := strings.Cut(text, "//")
	if !found || strings.ContainsAny(scheme, "/?#") {
		scheme, address = "", text
	}
	ok = strings.Contains(address, "/") && !strings.ContainsFunc(text, unicode.IsSpace)
	return cmp.Or(scheme, "https:") + "//", address, ok
}

// otherWWW takes www. from the front of an address, or puts it there.
func otherWWW(address string) string {
	const www = "www."
	if len(address) > len(www) && strings.EqualFold(address[:len(www)], www) {
		return address[len(www):]
	}
	return www + address
}
