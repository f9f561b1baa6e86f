package store

import (
	"context"
	"time"
)

// ChangeOf returns one change of a link. It fails with ErrNotFound if a purge has erased it.
func (s *Store) ChangeOf(ctx context.Context, link, id uint64) (Change, error) {
	page, err := s.engine.Changes(ctx, link, id+1, 1)
	if err != nil {
		return Change{}, err
	}
	if len(page) == 0 || page[0].ID != id {
		return Change{}, ErrNotFound
	}
	return page[0], nil
}

// LinkAt returns a link as it was at a past moment, with the Total that it has now.
// A purged link has no past, and is returned as it is.
func (s *Store) LinkAt(ctx context.Context, l *Link, at time.Time) (*Link, error) {
	past := l
	for c, err := range s.changes(ctx, l.ID) {
		if err != nil {
			return nil, err
		}
		if c.Action == ActionPurge {
			return c.After, nil
		}
		if !c.At.After(at) {
			break
		}
		past = c.Before
		past.Total = l.Total
	}
	return past, nil
}
