package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A move is a link before and after a change. Before a creation it is the zero Link.
type move struct{ before, after Link }

// needsCheck reports whether the move could be a takeover: it changes the link's
// addresses, and the actor is not among the admins, who may do that.
func (m *move) needsCheck(who Actor) bool { return !who.mayTakeOver() && len(m.codes()) > 0 }

// codes returns those whose addresses the move changes.
func (m *move) codes() []string {
	gained, lost := slices.DeleteFunc(m.after.Codes(), m.before.Has), slices.DeleteFunc(m.before.Codes(), m.after.Has)
	if m.after.AnswersBelow() && !m.before.AnswersBelow() {
		gained = m.after.Codes()
	}
	return append(gained, lost...)
}

func (m *move) equal(other *move) bool {
	same := func(a, b *Link) bool {
		return slices.Equal(a.Codes(), b.Codes()) && a.AnswersBelow() == b.AnswersBelow()
	}
	return same(&m.before, &other.before) && same(&m.after, &other.after)
}

// checkTakeover refuses a move that alters where an address of another owner's
// link leads. It runs the visitors' own look-up, with the move and without it,
// on every address at which the two links can meet. Only the actor's own links may
// yield, whoever has the moved link or gets it, so a change of owner is no way round.
func (s *Store) checkTakeover(ctx context.Context, who Actor, m *move) error {
	if !m.needsCheck(who) {
		return nil
	}
	settings, err := s.cachedSettings(ctx)
	if err != nil {
		return err
	}
	before := newSnapshot(s.engine)
	after := overlay{before, &m.after}
	for _, order := range settings.Domains.ordersWith(m.after.Domain) {
		for _, code := range m.codes() {
			addresses, err := s.contested(ctx, before, order, code, &m.after, who.Owner)
			if err != nil {
				return err
			}
			for _, address := range addresses {
				old, _, err := resolve(ctx, before, order, address)
				if errors.Is(err, ErrNotFound) || err == nil && (old.Owner == who.Owner || old.ID == m.after.ID) {
					continue
				} else if err != nil {
					return err
				}
				l, _, err := resolve(ctx, after, order, address)
				if err != nil && !errors.Is(err, ErrNotFound) {
					return err
				}
				if l.ID != old.ID {
					return m.refusal(code)
				}
			}
		}
	}
	return nil
}

// refusal tells nothing of the other link.
func (m *move) refusal(code string) error {
	const why = "an address of another owner's link would lead elsewhere"
	switch {
	case !m.after.Has(code):
		return &Refusal{ErrConflict, "aliases", fmt.Sprintf("the alias %q must stay: %s", code, why)}
	case m.before.Has(code):
		return &Refusal{ErrConflict, m.after.belowField(), fmt.Sprintf("the paths below %q cannot be forwarded: %s", code, why)}
	case code == m.after.Code:
		return &Refusal{ErrConflict, "slug", fmt.Sprintf("the slug %q is taken: %s", code, why)}
	}
	return &Refusal{ErrConflict, "aliases", fmt.Sprintf("the slug %q is taken: %s", code, why)}
}

// contested returns addresses that both a code of l and another link may answer.
// There is no end to those, so it returns one of each kind that the look-up tells apart.
func (s *Store) contested(ctx context.Context, links finder, order []DomainID, code string, l *Link, own Owner) ([]string, error) {
	meetings := []string{code}
	// Another link may have the code, or a leading part of it, in another spelling.
	for _, part := range append(trimmings(code), prefixes(code)...) {
		for _, domain := range order {
			alike, err := links.Similar(ctx, domain, part)
			if err != nil {
				return nil, err
			}
			for _, other := range alike {
				for _, slug := range other.Slugs() {
					if Fold(slug) == Fold(part) {
						meetings = append(meetings, respellings(slug, code[len(part):])...)
						meetings = append(meetings, respellings(part, code[len(part):])...)
					}
				}
			}
		}
	}
	if l.AnswersBelow() {
		below, err := s.slugsBelow(ctx, code, own)
		if err != nil {
			return nil, err
		}
		for _, slug := range below {
			rest := strings.SplitN(slug, "/", strings.Count(code, "/")+2)
			meetings = append(meetings, respellings(slug, "")...)
			meetings = append(meetings, respellings(code+"/"+rest[len(rest)-1], "")...)
		}
	}
	var addresses []string
	for _, meeting := range Distinct(meetings) {
		addresses = append(addresses, meeting, meeting+".", meeting+"/~")
	}
	return addresses, nil
}

// respellings returns a slug as it is, in another Unicode form, and in other
// cases, each followed by rest.
func respellings(slug, rest string) []string {
	const formSelector = "\uFE0F" // The look-up ignores it, and no slug is likely to end in two.
	runes := []rune(slug)
	half := len(runes) / 2
	var spellings []string
	for _, spelling := range []string{
		slug, strings.ToUpper(slug), strings.ToLower(slug), strings.ToLower(string(runes[:half])) + strings.ToUpper(string(runes[half:])),
	} {
		spellings = append(spellings, spelling+rest, spelling+formSelector+formSelector+rest)
	}
	return spellings
}

// slugsBelow returns the slugs of other owners that start with code and a slash,
// in any spelling. No index has them, so it searches.
func (s *Store) slugsBelow(ctx context.Context, code string, owner Owner) (slugs []string, err error) {
	search := "/"
	if isASCII(code) {
		search = strings.ToLower(code) + "/"
	}
	for l, err := range s.All(ctx, Query{Search: search, State: AnyState, Sort: Newest}) {
		if err != nil {
			return nil, err
		}
		for _, slug := range l.Slugs() {
			if l.Owner != owner && strings.HasPrefix(Fold(slug), Fold(code)+"/") {
				slugs = append(slugs, slug)
			}
		}
	}
	return slugs, nil
}
