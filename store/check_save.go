package store

import (
	"context"
	"slices"
	"time"
)

// checkResults holds each checked link's Check, under its NumberKey.
func checkResults() Collection[Check] { return Collection[Check]{Name: "checks"} }

// checkFlags repeats the states other than ok, so that those few links can be
// counted and listed without reading the results of all.
func checkFlags() Collection[CheckState] { return Collection[CheckState]{Name: "check_flags"} }

// checksUsed holds one value from the first result on. Until then no reader looks for results.
func checksUsed() Collection[bool] { return Collection[bool]{Name: "checks_used", Cached: true} }

const checksUsedKey = "ever"

// HasChecks reports whether a result has ever been stored. It costs no I/O.
func (s *Store) HasChecks(ctx context.Context) bool {
	used, err := checksUsed().GetOrZero(ctx, s.CachedRecords(), checksUsedKey)
	return used || err != nil // Whoever goes on to read the results will meet the damage.
}

// A LinkHolder is the RecordReader that an engine gives to a RecordUpdate.
type LinkHolder interface {
	// HoldLinks returns the links with these IDs, and keeps them from changing
	// until the update ends. It may leave out one that is being changed just now.
	HoldLinks(ids []uint64) ([]Link, error)
}

// A DeathWatcher is called in the transaction in which a link becomes dead or stops
// being so. The link has its new Check. It must keep to the rules of Update.
type DeathWatcher func(tx *Tx, l *Link) error

// SaveChecks adds findings, each of another link, to those links' results in one commit.
// It drops the finding of a link whose URL has changed meanwhile, and returns the other
// links as they are now, with their Check. A link that keeps its result, since its finding
// is NotSent, is returned with that finding, which tells the caller why.
func (s *Store) SaveChecks(ctx context.Context, findings []Finding, deadAfter time.Duration, watch DeathWatcher) (saved []Link, err error) {
	byID := make(map[uint64]Finding, len(findings))
	ids := make([]uint64, len(findings))
	for i, f := range findings {
		if f.Check.State.Fails() {
			if f.Check.URLSetAt, err = s.urlChangedAt(ctx, f.Link); err != nil {
				return nil, err
			}
		}
		byID[f.Link] = f
		ids[i] = f.Link
	}
	slices.Sort(ids)
	err = s.Update(ctx, func(tx *Tx) error {
		links, err := tx.stored.(LinkHolder).HoldLinks(ids)
		if err != nil {
			return err
		}
		saved = slices.DeleteFunc(links, func(l Link) bool { return l.CheckTarget() != byID[l.ID].CheckTarget })
		previous, err := readChecks(ctx, tx, ids)
		if err != nil {
			return err
		}
		for i := range saved {
			l := &saved[i]
			l.Check = new(byID[l.ID].Check.after(previous[l.ID], deadAfter))
			if byID[l.ID].NotSent && previous[l.ID].State != "" {
				l.Check.Reason += "; the link keeps its last result"
				continue
			}
			if l.Check.State.Fails() && l.Check.URLSetAt.IsZero() {
				l.Check.URLSetAt = l.CreatedAt
			}
			if err := putCheck(ctx, tx, l, previous[l.ID].State, watch); err != nil {
				return err
			}
		}
		// Reading it first makes this no write, except for the first time.
		_, err = checksUsed().GetOrZero(ctx, tx, checksUsedKey)
		checksUsed().Put(tx, checksUsedKey, true)
		return err
	})
	return saved, err
}

// putCheck stores a link's Check. It is the one place where a link becomes dead or alive.
func putCheck(ctx context.Context, tx *Tx, l *Link, was CheckState, watch DeathWatcher) error {
	key, state := NumberKey(l.ID), l.Check.State
	checkResults().Put(tx, key, *l.Check)
	switch {
	case state == was:
	case state != CheckOK:
		checkFlags().Put(tx, key, state)
	case was != "":
		checkFlags().Delete(tx, key)
	}
	dead := state == CheckDead
	if err := setDeadHint(ctx, tx, l.ID, dead); err != nil {
		return err
	}
	if dead == (was == CheckDead) {
		return nil
	}
	return watch(tx, l)
}

// clearStaleCheck is the Recorder of every change. It erases a link's result when
// that no longer holds, as after a new URL, a new password or a purge.
func clearStaleCheck(w RecordWriter, write LinkWrite) {
	if write.Before != nil && write.Before.CheckTarget() != write.After.CheckTarget() {
		eraseCheck(w, write.After.ID)
	}
}

func eraseCheck(w RecordWriter, link uint64) {
	checkResults().Delete(w, NumberKey(link))
	checkFlags().Delete(w, NumberKey(link))
}

// EraseChecks makes some links unchecked again, in one commit.
func (s *Store) EraseChecks(ctx context.Context, links []uint64) error {
	if len(links) == 0 {
		return nil
	}
	return s.Update(ctx, func(tx *Tx) error {
		for _, id := range links {
			eraseCheck(tx, id)
			if err := setDeadHint(ctx, tx, id, false); err != nil {
				return err
			}
		}
		return nil
	})
}

// urlChangedAt returns when a link's URL was last changed, or zero if it never was.
// A change that was undone does not count.
func (s *Store) urlChangedAt(ctx context.Context, link uint64) (time.Time, error) {
	var undone uint64
	for c, err := range s.changes(ctx, link) {
		switch {
		case err != nil:
			return time.Time{}, err
		case undone != 0 && c.ID >= undone:
		case c.Undoes != 0:
			undone = c.Undoes
		case c.Before != nil && c.Before.URL != c.After.URL:
			return c.At, nil
		}
	}
	return time.Time{}, nil
}

// A CheckCursor says how far background checks have come through the links, oldest first.
type CheckCursor struct {
	StartedAt time.Time `json:"started_at"`
	After     *Position `json:"after,omitempty"`
	Done      bool      `json:"done,omitempty"`
}

func checkCursors() Collection[CheckCursor] { return Collection[CheckCursor]{Name: "check_cursors"} }

// CheckCursor returns the cursor of this name, which is zero at first.
func (s *Store) CheckCursor(ctx context.Context, name string) (CheckCursor, error) {
	return checkCursors().GetOrZero(ctx, s.Records(), name)
}

// SetCheckCursor stores the cursor of this name.
func (s *Store) SetCheckCursor(ctx context.Context, name string, cursor CheckCursor) error {
	return s.Update(ctx, func(tx *Tx) error {
		checkCursors().Put(tx, name, cursor)
		return nil
	})
}
