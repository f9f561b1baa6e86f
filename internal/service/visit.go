package service

import (
	"context"
	"errors"
	"time"

	"shorten/store"
)

// A Visit is a request for a short link.
type Visit struct {
	Domains []store.DomainID // in the order in which they are searched
	Path    string           // without its first slash
	Time    time.Time
}

// Resolve finds the link that a visit leads to, and the rest of its path as
// store.Resolve has it. It calls client only if the limit on guesses may apply.
func (s *Service) Resolve(ctx context.Context, v Visit, client func() Client) (link store.Link, rest string, err error) {
	link, rest, err = s.store.Resolve(ctx, v.Domains, v.Path)
	if err != nil || s.limits.misses.anyEmpty(v.Time) {
		err = s.limitGuessing(v, client(), link.Generated, err)
	}
	return link, rest, err
}

// limitGuessing returns the error of a look-up, or refuses a client who has asked
// for too many unknown codes. generated is the generated code of the link that was found.
func (s *Service) limitGuessing(v Visit, c Client, generated string, err error) error {
	missed := errors.Is(err, store.ErrNotFound)
	wait := s.limits.misses.wait(c.account(), v.Time)
	if !c.distinct() || !missed && wait == 0 {
		return err
	}
	switch code, guessed := s.store.Guess(v.Path); {
	case !guessed:
	// A real generated code is refused too, or the answer would still tell it apart.
	case wait > 0 && (missed || code == generated):
		return tooMany("unknown codes", wait)
	case missed:
		s.limits.chargeMiss(c, code, v.Time)
	}
	return err
}

// Blocks reports whether a destination is on the blocklist.
func (s *Service) Blocks(destination string) bool { return s.blocklist.Load().Blocks(destination) }

// CheckPassword reports whether a visitor's password opens a link. Only a wrong
// one counts against the limits.
func (s *Service) CheckPassword(ctx context.Context, c Client, link *store.Link, password string) (right bool, err error) {
	refund, err := s.limits.chargePassword(c, link.ID)
	if err != nil {
		return false, err
	}
	err = s.limits.slowly(ctx, func() { right = link.Opens(password) })
	if right || err != nil {
		refund()
	}
	return right, err
}

// SpendClick commits one click of a link with a limit. It fails with
// store.ErrGone if none is left.
func (s *Service) SpendClick(ctx context.Context, link uint64) error { return s.store.Spend(ctx, link) }

// CountRedirect counts, in the metrics, a visit that was sent on.
func (s *Service) CountRedirect() { s.metrics.redirects.Inc() }

// CountMiss counts, in the metrics, a visit to an unknown code.
func (s *Service) CountMiss() { s.metrics.misses.Inc() }

// RecordClick adds a click to a link's stats. It never waits for the disk.
func (s *Service) RecordClick(link uint64, at time.Time, v store.Visitor, route store.Route) {
	s.store.ClickVia(link, at, v, route)
}
