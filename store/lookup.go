package store

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
)

// A finder is the part of an Engine that a look-up needs.
type finder interface {
	Resolve(ctx context.Context, domain DomainID, code string) (Link, error)
	Similar(ctx context.Context, domain DomainID, code string) ([]Link, error)
}

// Resolve finds the link that a visitor's path, without its first slash, leads
// to in the first of domains to know it. rest is the end of the path that did not
// name the link: nothing, a plus that asks for a preview, or a path for a link that AnswersBelow.
func (s *Store) Resolve(ctx context.Context, domains []DomainID, path string) (l Link, rest string, err error) {
	return resolve(ctx, s.engine, domains, path)
}

func resolve(ctx context.Context, links finder, domains []DomainID, path string) (l Link, rest string, err error) {
	visit := lookup{links: links, domains: domains}
	if l, err = visit.exact(ctx, path); !errors.Is(err, ErrNotFound) {
		return l, "", err
	}
	spellings := trimmings(path)
	for i, spelling := range spellings[1:] {
		if l, err = visit.exact(ctx, spelling); errors.Is(err, ErrNotFound) {
			continue
		}
		// The slug DOCS must not take /DOCS. from the slug "docs.", which matches more of it.
		for _, longer := range spellings[:i+1] {
			if err == nil && spelling != l.Generated && slugFault(longer) == "" {
				if closer, err := visit.similar(ctx, longer); err == nil {
					return closer, restOf(&closer, path, longer), nil
				}
			}
		}
		return l, restOf(&l, path, spelling), err
	}
	for _, prefix := range prefixes(path) {
		if l, err = visit.exact(ctx, prefix); l.AnswersBelow() || err != nil && !errors.Is(err, ErrNotFound) {
			return l, path[len(prefix):], err
		}
	}
	if visit.doubt != nil {
		return Link{}, "", visit.doubt
	}
	for _, spelling := range spellings {
		if l, err = visit.similar(ctx, spelling); !errors.Is(err, ErrNotFound) {
			return l, restOf(&l, path, spelling), err
		}
	}
	for _, prefix := range prefixes(path) {
		if l, err = visit.similar(ctx, prefix); l.AnswersBelow() || err != nil && !errors.Is(err, ErrNotFound) {
			return l, path[len(prefix):], err
		}
	}
	return Link{}, "", ErrNotFound
}

// restOf returns what was trimmed from a path, unless that was only punctuation.
func restOf(l *Link, path, trimmed string) string {
	switch rest := path[len(trimmed):]; {
	case l.AnswersBelow() && strings.HasPrefix(rest, "/"):
		return rest
	case strings.HasSuffix(rest, "+"):
		return "+"
	}
	return ""
}

// Guess returns the code that a path asks for, if that has the form of a scrambled
// one. Only those are secret: slugs are meant to be guessed, and plain codes count up.
func (s *Store) Guess(path string) (code string, ok bool) {
	first, _, _ := strings.Cut(path, "/")
	spellings := trimmings(first)
	code = spellings[len(spellings)-1]
	_, generated := s.codec.Number(code)
	return code, generated && len(code) == s.engine.Codes().Length
}

// canBeCode spares the engine what cannot be there.
func canBeCode(code string) bool {
	return code != "" && len(code) <= MaxSlug*utf8.UTFMax && utf8.ValidString(code) && strings.IndexByte(code, 0) < 0
}

// A lookup tries the codes that one path may stand for.
type lookup struct {
	links   finder
	domains []DomainID
	doubt   error // set if a code was missing from the cache while the database was away
}

func (k *lookup) exact(ctx context.Context, code string) (Link, error) {
	if canBeCode(code) {
		for _, domain := range k.domains {
			l, err := k.links.Resolve(ctx, domain, code)
			if errors.Is(err, ErrUnconfirmed) {
				k.doubt = err
			} else if !errors.Is(err, ErrNotFound) {
				return l, err
			}
		}
	}
	return Link{}, ErrNotFound
}

// similar returns the only link with a slug that resembles code. A slug that
// differs in Unicode form alone goes before one that differs in case.
func (k *lookup) similar(ctx context.Context, code string) (Link, error) {
	if !canBeCode(code) {
		return Link{}, ErrNotFound
	}
	for _, domain := range k.domains {
		links, err := k.links.Similar(ctx, domain, code)
		if err != nil {
			return Link{}, err
		}
		for _, alike := range []func(string) bool{
			func(slug string) bool { return sameForm(slug) == sameForm(code) },
			func(slug string) bool { return resembles(code, slug) },
		} {
			matches := slices.DeleteFunc(slices.Clone(links), func(l Link) bool { return !slices.ContainsFunc(l.Slugs(), alike) })
			if len(matches) == 1 {
				return matches[0], nil
			}
			if len(matches) > 1 {
				return Link{}, ErrNotFound
			}
		}
	}
	return Link{}, ErrNotFound
}

// trimmings returns path, and then path without a preview's plus and with less and
// less of the punctuation that a sentence may have put after it.
func trimmings(path string) []string {
	return appendTrimmings(make([]string, 0, 2), path) // Once this is inlined, the list is on the caller's stack.
}

func appendTrimmings(spellings []string, path string) []string {
	const punctuation, most = `/.,;:!?)]}>'"*…»”’。、，）！？`, 4
	spellings = append(spellings, path)
	path, preview := strings.CutSuffix(path, "+")
	if preview {
		spellings = append(spellings, path)
	}
	for range most {
		last, size := utf8.DecodeLastRuneInString(path)
		if !strings.ContainsRune(punctuation, last) {
			break
		}
		path = path[:len(path)-size]
		spellings = append(spellings, path)
	}
	return spellings
}

// MaxForwardingDepth is the most parts that the slug of a link with
// ForwardPath or Template may have. It bounds the look-ups of one miss.
const MaxForwardingDepth = 5

// prefixes returns the leading parts of a path, longest first.
func prefixes(path string) []string {
	var found []string
	for i := 0; i < len(path) && len(found) < MaxForwardingDepth; i++ {
		if path[i] == '/' {
			found = append(found, path[:i])
		}
	}
	slices.Reverse(found)
	return found
}
