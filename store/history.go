package store

import (
	"context"
	"iter"
)

// changes returns a link's stored changes, newest first.
func (s *Store) changes(ctx context.Context, link uint64) iter.Seq2[Change, error] {
	return s.changesBefore(ctx, link, 0)
}

// changesBefore iterates over what Engine.Changes returns, with no limit. It reads only a
// few changes at a time, since each holds two copies of a link.
func (s *Store) changesBefore(ctx context.Context, link, before uint64) iter.Seq2[Change, error] {
	const pageSize = 4
	return func(yield func(Change, error) bool) {
		for {
			page, err := s.engine.Changes(ctx, link, before, pageSize)
			if err != nil {
				yield(Change{}, err)
				return
			}
			for _, c := range page {
				before = c.ID
				if !yield(c, nil) {
					return
				}
			}
			if len(page) < pageSize {
				return
			}
		}
	}
}

// History calls visit with a link's changes, newest first, down to its creation.
func (s *Store) History(ctx context.Context, l *Link, visit func(Change)) error {
	first := l
	if l.Purged() {
		first = &Link{Domain: l.Domain, Code: l.Code, Aliases: l.Aliases}
	}
	for c, err := range s.changes(ctx, l.ID) {
		if err != nil {
			return err
		}
		visit(c)
		if c.Before != nil && !l.Purged() {
			first = c.Before
		}
	}
	visit(Change{At: l.AddedAt, By: l.CreatedBy, Action: ActionCreate, Link: l.ID, After: first})
	return nil
}
