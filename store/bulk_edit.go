package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
)

// A BulkEdit is what a bulk change does to one link.
type BulkEdit struct {
	Link Link // as it was last read
	// Edit changes a copy of Link. It is called again if the link has changed
	// meanwhile. It runs outside any transaction, so it may be slow.
	Edit func(*Link) error
	// LostCodes are those of an Undone, if the edit restores a link.
	LostCodes []string

	undoes  uint64 // the change that it takes back, if any
	assumed bool   // whether Link comes from the history, and has not been read

	// Bulk.Apply sets these. With neither, there was nothing to change.
	After *Link
	Err   error // why this link was left alone

	total Clicks // read only where a new limit of clicks needs it
}

// A BulkStep gathers as many edits as should share a commit.
type BulkStep struct {
	Edits []BulkEdit
	bytes int
}

// bulkStepLinks makes the sync of a commit a small part of its cost, and still
// holds other writes up for only some milliseconds.
const bulkStepLinks = 1000

// Add adds an edit, and reports whether the step is full.
func (s *BulkStep) Add(edit BulkEdit) (full bool) {
	s.Edits = append(s.Edits, edit)
	s.bytes += edit.Link.Size()
	return len(s.Edits) >= bulkStepLinks || s.bytes >= PageBytes/2
}

// Reset empties the step.
func (s *BulkStep) Reset() {
	clear(s.Edits)
	*s = BulkStep{Edits: s.Edits[:0]}
}

// Apply makes the edits in order, and sets the result of each. A dry run only sets
// the results. An error is about the store, and not about a link: then any of the
// edits may have been made.
func (b *Bulk) Apply(ctx context.Context, edits []BulkEdit) error {
	if b.dryRun { // It has no commit that would find an assumption wrong.
		if err := b.readAssumed(ctx, edits); err != nil {
			return err
		}
	}
	var group commitGroup
	for i := range edits {
		e := &edits[i]
		if err := b.plan(ctx, e); err != nil {
			return err
		}
		if e.After == nil || b.dryRun {
			continue
		}
		// Checks of codes look at stored links, so a change of codes is stored at once.
		movesCodes := !slices.Equal(e.Link.Aliases, e.After.Aliases) || e.Link.Code != e.After.Code
		if movesCodes || group.has(e.Link.ID) || group.bytes >= PageBytes {
			if err := b.commit(ctx, group.take()); err != nil {
				return err
			}
		}
		group.add(e)
		if movesCodes {
			if err := b.commit(ctx, group.take()); err != nil {
				return err
			}
		}
	}
	return b.commit(ctx, group.take())
}

// readAssumed gives the edits whose links are only assumed those links as they are now.
func (b *Bulk) readAssumed(ctx context.Context, edits []BulkEdit) error {
	var ids []uint64
	for i := range edits {
		if edits[i].assumed {
			ids = append(ids, edits[i].Link.ID)
		}
	}
	current, err := b.store.LinksByID(ctx, ids)
	for i := range edits {
		if l := current[edits[i].Link.ID]; l != nil {
			edits[i].Link = *l
		}
	}
	return err
}

// A commitGroup is planned edits of distinct links.
type commitGroup struct {
	edits []*BulkEdit
	links map[uint64]bool
	bytes int
}

func (g *commitGroup) has(link uint64) bool { return g.links[link] }

func (g *commitGroup) add(e *BulkEdit) {
	if g.links == nil {
		g.links = map[uint64]bool{}
	}
	g.edits, g.links[e.Link.ID] = append(g.edits, e), true
	g.bytes += e.After.Size()
}

// take empties the group, and returns its edits in the order that engines store fastest.
func (g *commitGroup) take() []*BulkEdit {
	edits := g.edits
	*g = commitGroup{}
	slices.SortFunc(edits, func(a, b *BulkEdit) int { return cmp.Compare(a.Link.ID, b.Link.ID) })
	return edits
}

// plan sets the result that an edit has on its link as last read.
func (b *Bulk) plan(ctx context.Context, e *BulkEdit) error {
	e.After, e.Err = nil, nil
	after := new(e.Link.Clone())
	err := e.Edit(after)
	if err == nil {
		after.tidy()
		if sameContent(&e.Link, after) {
			return nil
		}
		err = b.check(ctx, &e.Link, after)
	}
	if err == nil && !b.dryRun && gainsLimit(&e.Link, after) {
		e.total, err = b.store.total(ctx, after.ID)
	}
	switch {
	case err == nil:
		e.After = after
	case IsRefusal(err):
		e.Err = err
	default:
		return err
	}
	return nil
}

// IsRefusal reports whether an error is about what was asked, and not about the store.
func IsRefusal(err error) bool {
	return errors.Is(err, ErrInvalid) || errors.Is(err, ErrConflict) || errors.Is(err, ErrNotFound) || errors.Is(err, ErrStale)
}

func (b *Bulk) check(ctx context.Context, before, after *Link) error {
	if err := b.store.checkOwner(ctx, b.who, before, after); err != nil {
		return err
	}
	if err := after.Validate(); err != nil {
		return err
	}
	return b.store.checkMove(ctx, b.who, &move{*before, *after})
}

var (
	errPlanIsStale = errors.New("the link has changed since its edit was planned")
	errNotBegun    = errors.New("the bulk change has no ID yet")
)

// commit stores planned edits. A link that has changed meanwhile is planned again.
// The bulk change begins only once a plan has held, so that no entry stands for nothing.
func (b *Bulk) commit(ctx context.Context, edits []*BulkEdit) error {
	for len(edits) > 0 {
		refusals, err := b.modify(ctx, edits)
		if err != nil {
			return err
		}
		var again []*BulkEdit
		for i, e := range edits {
			switch {
			case errors.Is(refusals[i], errNotBegun):
				if err := b.begin(ctx); err != nil {
					return err
				}
				again = append(again, e)
			case errors.Is(refusals[i], errPlanIsStale):
				if err := b.plan(ctx, e); err != nil {
					return err
				}
				if e.After != nil {
					again = append(again, e)
				}
			case refusals[i] != nil:
				e.After, e.Err = nil, refusals[i]
			}
		}
		edits = again
	}
	return nil
}

// modify is one commit, which also records where its changes lie.
func (b *Bulk) modify(ctx context.Context, edits []*BulkEdit) (refusals []error, err error) {
	ids := make([]uint64, len(edits))
	for i, e := range edits {
		ids[i] = e.Link.ID
	}
	changes := make([]Change, len(edits))
	current := make([]*Link, len(edits)) // of the links whose plans are stale
	lastRun := b.lastRun
	refusals, err = b.store.engine.ModifyAll(WithRecorder(b.store.watched(ctx), clearStaleCheck), Modification{
		IDs: ids,
		Edit: func(i int, l *Link) (*Change, error) {
			e, c := edits[i], &changes[i]
			*c = Change{Action: e.action(), Undoes: e.undoes, Bulk: b.info.ID}
			if !sameContent(l, &e.Link) {
				current[i] = l
				return nil, errPlanIsStale
			}
			if b.info.ID == 0 {
				return nil, errNotBegun
			}
			before := *l
			l.setContent(e.After)
			c.record(b.who, &before, l, e.total)
			return c, nil
		},
		Finish: func() ([]Record, error) {
			var w writeSet
			lastRun = putRuns(&w, b.lastRun, changes)
			return w.sorted()
		},
	})
	if err != nil {
		return nil, err
	}
	b.lastRun = lastRun
	for i, refusal := range refusals {
		if errors.Is(refusal, errPlanIsStale) {
			edits[i].Link = *current[i]
		}
	}
	return refusals, nil
}

func (e *BulkEdit) action() Action {
	switch {
	case e.undoes != 0 || e.Link.Deleted && !e.After.Deleted:
		return ActionUndo
	case e.After.Deleted && !e.Link.Deleted:
		return ActionDelete
	}
	return ActionEdit
}
