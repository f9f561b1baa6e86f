package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// reclaim frees the slugs of l that deleted links hold. If any slug of l is taken and
// cannot be freed, it frees none and returns that Clash.
func (s *Store) reclaim(ctx context.Context, who Actor, l *Link) error {
	var clashes []*Clash
	for _, code := range l.Codes() {
		holder, err := s.engine.Find(ctx, l.Domain, code)
		if errors.Is(err, ErrNotFound) || err == nil && holder.ID == l.ID {
			continue
		}
		if err != nil {
			return err
		}
		clash := &Clash{Holder: holder, Code: code}
		if !holder.Deleted || !who.Controls(&holder) || code == holder.Generated {
			return clash
		}
		clashes = append(clashes, clash)
	}
	for _, clash := range clashes {
		if err := s.release(ctx, who, clash); err != nil {
			return err
		}
	}
	return nil
}

// release takes a slug from a deleted link. If that was its last code, the link
// gets another, so that it stays within reach.
func (s *Store) release(ctx context.Context, who Actor, clash *Clash) error {
	generated, err := s.codec.Code(clash.Holder.ID)
	if err != nil {
		return err
	}
	for _, spare := range []string{generated, fmt.Sprint("deleted-", clash.Holder.ID)} {
		_, err := s.change(ctx, who, clash.Holder.ID, nil, Change{Action: ActionEdit}, func(l *Link) error {
			codes := slices.DeleteFunc(l.Codes(), func(code string) bool { return code == clash.Code })
			if !l.Deleted || len(codes) == 0 && spare == clash.Code {
				return clash
			}
			if len(codes) == 0 {
				codes = []string{spare}
				if spare == generated {
					l.Generated = spare
				}
			}
			l.Code, l.Aliases = codes[0], codes[1:]
			return nil
		})
		if !errors.Is(err, ErrConflict) {
			return err
		}
	}
	return clash
}
