package store

import (
	"context"
	"errors"
	"slices"
)

// An Undone is a link after an undo.
type Undone struct {
	Link
	// LostCodes could not return, since they lead to other links now. A code
	// followed by /* stands for the paths below it, which can no longer be forwarded.
	LostCodes []string
}

// Undo takes back the newest change that is not yet taken back, so that
// repeating it walks towards the link as it was created.
func (s *Store) Undo(ctx context.Context, who Actor, link *Link, versions ...string) (Undone, error) {
	// The plan must start from what the history ends with, which may be newer than link.
	newest, err := s.engine.Changes(ctx, link.ID, 0, 1)
	if err != nil {
		return Undone{}, err
	}
	if len(newest) > 0 {
		link = newest[0].After
	}
	if err := link.CheckVersion(versions...); err != nil {
		return Undone{}, err
	}
	undone, change, err := s.planUndo(ctx, who, link)
	if err != nil {
		return Undone{}, err
	}
	planned := undone.Link
	undone.Link, err = s.change(ctx, who, link.ID, versions, Change{Action: ActionUndo, Undoes: change}, func(l *Link) error {
		if l.Version() != link.Version() {
			return Refuse(ErrConflict, "the link %q was changed just now; look at it again", l.Code)
		}
		l.setContent(&planned)
		return nil
	})
	return undone, err
}

// NextUndo returns what Undo would make of the link, and changes nothing.
func (s *Store) NextUndo(ctx context.Context, who Actor, link *Link) (Undone, error) {
	undone, _, err := s.planUndo(ctx, who, link)
	return undone, err
}

// planUndo returns the link as it will be, and the ID of the change to take back.
func (s *Store) planUndo(ctx context.Context, who Actor, link *Link) (Undone, uint64, error) {
	c, err := s.lastStep(ctx, link)
	if err != nil {
		return Undone{}, 0, err
	}
	undone := Undone{Link: link.Clone()}
	undone.setContent(c.Before)
	// A deleted link's tags may have been renamed, which is no step to take back.
	if slices.Equal(c.Before.Tags, c.After.Tags) {
		undone.Tags = link.Tags
	}
	// Nor is its passing to another owner. A removed user gets no link back.
	if c.Before.Owner == c.After.Owner {
		undone.Owner = link.Owner
	} else if undone.Owner, err = s.heirOf(ctx, undone.Owner); err != nil {
		return Undone{}, 0, err
	}
	if err := s.checkOwner(ctx, who, link, &undone.Link); err != nil {
		return Undone{}, 0, err
	}
	undone.Code, undone.Aliases = link.Code, link.Aliases
	return undone, c.ID, s.takeBackAddresses(ctx, who, &undone, &c, link)
}

// lastStep returns the change that an undo takes back.
func (s *Store) lastStep(ctx context.Context, link *Link) (Change, error) {
	if link.Purged() {
		return Change{}, Refuse(ErrConflict, "the link %q was purged, which cannot be undone", link.Code)
	}
	takenBack := map[uint64]bool{}
	for c, err := range s.changes(ctx, link.ID) {
		if err != nil {
			return Change{}, err
		}
		takenBack[c.Undoes] = true
		// What happens to a deleted link, such as giving up a slug, is no step of its own.
		if c.Action != ActionUndo && !takenBack[c.ID] && c.Before != nil && !c.Before.Deleted {
			return c, nil
		}
	}
	if !link.Deleted {
		return Change{}, Refuse(ErrConflict, "the link %q is as it was created: there is nothing to undo", link.Code)
	}
	// The link was imported as a deleted one.
	live := link.Clone()
	live.Deleted = false
	return Change{Before: &live, After: link}, nil
}

// takeBackAddresses gives a link the codes that it had before a change, and the
// paths below them, as far as other links allow that now.
func (s *Store) takeBackAddresses(ctx context.Context, who Actor, u *Undone, c *Change, current *Link) error {
	// try makes one step, and reports whether that was allowed.
	var failure error
	try := func(codes []string, options Options) bool {
		m := move{u.Link, u.Link}
		m.after.Code, m.after.Aliases, m.after.Options = codes[0], codes[1:], options
		err := s.checkMove(ctx, who, &m)
		if err == nil {
			u.Link = m.after
		} else if !errors.Is(err, ErrConflict) && !errors.Is(err, ErrInvalid) {
			failure = err
		}
		return err == nil
	}
	// Taking back the paths below the codes is a step of its own, which comes last.
	withPaths := u.Options
	if !current.AnswersBelow() {
		u.ForwardPath, u.Template = false, false
	}
	wanted := c.Before.Codes()
	if !slices.Equal(wanted, c.After.Codes()) || c.After.Deleted {
		for _, code := range wanted {
			if !u.Has(code) && !try(append(u.Codes(), code), u.Options) {
				u.LostCodes = append(u.LostCodes, code)
			}
		}
		for _, added := range slices.DeleteFunc(c.After.Codes(), c.Before.Has) {
			// A link keeps its last code.
			if rest := slices.DeleteFunc(u.Codes(), func(code string) bool { return code == added }); len(rest) > 0 {
				try(rest, u.Options)
			}
		}
		codes := Distinct(append(slices.DeleteFunc(wanted, func(code string) bool { return !u.Has(code) }), u.Codes()...))
		u.Code, u.Aliases = codes[0], codes[1:]
	}
	if c.Before.AnswersBelow() && !c.After.AnswersBelow() && !try(u.Codes(), withPaths) {
		u.LostCodes = append(u.LostCodes, u.Code+"/*")
	}
	return failure
}

// checkMove fails if a link could not be stored with its new addresses.
func (s *Store) checkMove(ctx context.Context, who Actor, m *move) error {
	for _, code := range slices.DeleteFunc(m.after.Codes(), m.before.Has) {
		holder, err := s.engine.Find(ctx, m.after.Domain, code)
		if err == nil {
			return &Clash{Holder: holder, Code: code}
		} else if !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	return s.checkTakeover(ctx, who, m)
}
