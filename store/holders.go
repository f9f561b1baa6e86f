package store

import (
	"context"
)

// Holders returns, for each code, the link in the domain beside it that has the
// code, or nil. It asks the engine once for all.
func (s *Store) Holders(ctx context.Context, domains []DomainID, codes []string) ([]*Link, error) {
	var wanted []*Link
	var places []int
	for i, code := range codes {
		if canBeCode(code) {
			wanted, places = append(wanted, &Link{Domain: domains[i], Code: code}), append(places, i)
		}
	}
	clashes, err := s.engine.Clashes(ctx, wanted)
	if err != nil {
		return nil, err
	}
	holders := make([]*Link, len(codes))
	for i, clash := range clashes {
		if clash != nil {
			holders[places[i]] = &clash.Holder
		}
	}
	return holders, nil
}
