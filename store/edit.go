package store

import (
	"bytes"
	"context"
	"errors"
)

var (
	ErrUnchanged = errors.New("unchanged")
	errUnchecked = errors.New("not yet checked for a takeover")
	errUnflushed = errors.New("the newest clicks are not yet counted")
)

// change applies edit to a link and records it, unless it changes nothing. If
// versions are given, the link must have one of them. Its Total may lack the last
// second of clicks, since a flush would cost a commit of its own.
func (s *Store) change(ctx context.Context, who Actor, id uint64, versions []string, c Change, edit func(*Link) error) (Link, error) {
	if err := who.Check(); err != nil {
		return Link{}, err
	}
	total, err := s.engine.Total(ctx, id)
	if err != nil {
		return Link{}, err
	}
	ctx = WithRecorder(ctx, clearStaleCheck)
	// The check for a takeover reads other links, which an engine does not allow
	// within Modify. So a change of addresses is tried, checked, and tried again.
	var tried, checked move
	flushed := false
	for {
		var before Link
		after, err := s.engine.Modify(s.watched(ctx), id, func(l *Link) (*Change, error) {
			if err := l.CheckVersion(versions...); err != nil {
				return nil, err
			}
			before = l.Clone()
			if err := edit(l); err != nil {
				return nil, err
			}
			l.tidy()
			// An undo is recorded even so, or the next would try the same change again.
			if sameContent(&before, l) && c.Undoes == 0 {
				return nil, ErrUnchanged
			}
			if gainsLimit(&before, l) && !flushed {
				return nil, errUnflushed
			}
			// Whoever asks for the same link again renews it, even a guest.
			if err := s.checkOwner(ctx, who, &before, l); err != nil && c.Action != ActionRenew {
				return nil, err
			}
			c.record(who, &before, l, total)
			if err := l.Validate(); err != nil {
				return nil, err
			}
			tried = move{before, l.Clone()}
			if tried.needsCheck(who) && !tried.equal(&checked) {
				return nil, errUnchecked
			}
			return &c, nil
		})
		if errors.Is(err, errUnflushed) {
			if total, err = s.total(ctx, id); err != nil {
				return Link{}, err
			}
			flushed = true
			continue
		}
		if errors.Is(err, errUnchecked) {
			if err := s.checkTakeover(ctx, who, &tried); err != nil {
				return Link{}, err
			}
			checked = tried
			continue
		}
		if errors.Is(err, ErrUnchanged) {
			after, err = before, nil
		}
		after.Total = total
		if err == nil {
			after.Check, _ = s.CheckOf(ctx, id) // The change is made, and must not seem to have failed.
		}
		return after, err
	}
}

// record completes the change, and the fields of the link that follow from it.
func (c *Change) record(who Actor, before, after *Link, total Clicks) {
	c.At, c.By, c.Link, c.After = now(), who.Name, after.ID, after
	if c.Action != ActionPurge {
		c.Before = before
	}
	after.UpdatedAt = second(c.At)
	after.Reusable = after.Reusable && c.Action == ActionRenew
	after.Renews = after.Renews && after.Reusable && !after.ExpiresAt.IsZero()
	if gainsLimit(before, after) {
		after.Spent = max(after.Spent, total.People)
	}
}

// gainsLimit reports whether a change sets a limit, against which all clicks so far count.
func gainsLimit(before, after *Link) bool { return before.MaxClicks == 0 && after.MaxClicks > 0 }

// setContent copies all that an edit can change.
func (l *Link) setContent(from *Link) {
	l.Code, l.Aliases, l.URL, l.Title, l.Tags = from.Code, from.Aliases, from.URL, from.Title, from.Tags
	l.Options, l.Deleted, l.Owner = from.Options, from.Deleted, from.Owner
}

func sameContent(a, b *Link) bool {
	var x, y Link
	x.setContent(a)
	y.setContent(b)
	return bytes.Equal(x.AppendRecord(nil), y.AppendRecord(nil))
}

// Edit changes a link that is not deleted. edit may be called more than once,
// and must be quick. A slug is taken from a deleted link that the actor controls.
// If versions are given, it fails with ErrStale unless the link has one of them,
// and so do Delete, Purge and Undo.
func (s *Store) Edit(ctx context.Context, who Actor, id uint64, edit func(*Link) error, versions ...string) (Link, error) {
	for {
		var wanted Link
		l, err := s.change(ctx, who, id, versions, Change{Action: ActionEdit}, func(l *Link) error {
			if l.Deleted {
				return Refuse(ErrConflict, "the link %q is deleted; undo that before you edit it", l.Code)
			}
			err := edit(l)
			wanted = l.Clone()
			return err
		})
		if _, taken := errors.AsType[*Clash](err); !taken {
			return l, err
		}
		if err := s.reclaim(ctx, who, &wanted); err != nil {
			return Link{}, err
		}
	}
}

// Delete makes a link answer "gone" until that is undone.
func (s *Store) Delete(ctx context.Context, who Actor, id uint64, versions ...string) (Link, error) {
	return s.change(ctx, who, id, versions, Change{Action: ActionDelete}, func(l *Link) error {
		l.Deleted = true
		return nil
	})
}

// Purge deletes a link and erases all of it but its codes and its clicks.
func (s *Store) Purge(ctx context.Context, who Actor, id uint64, versions ...string) (Link, error) {
	return s.change(ctx, who, id, versions, Change{Action: ActionPurge}, func(l *Link) error {
		l.setContent(&Link{Code: l.Code, Aliases: l.Aliases, Owner: l.Owner, Deleted: true})
		return nil
	})
}

// Spend commits one click of a link with MaxClicks. It fails with ErrGone if
// the link is no longer active.
func (s *Store) Spend(ctx context.Context, id uint64) error {
	_, err := s.engine.Modify(s.watched(ctx), id, func(l *Link) (*Change, error) {
		if l.State(now()) != Active {
			return nil, ErrGone
		}
		l.Spent++
		return nil, nil
	})
	return err
}
