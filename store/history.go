package store

import (
	"context"
	"iter"
)

// changes returns a link's stored changes, newest first.
func (s *Store) changes(ctx context.Context, link uint64) iter.Seq2[Change, error] {
	return s.changesBefore(ctx, link, 0)
}

// changesBefore is Engine.Changes without a limit. It reads few at a time, since
// each holds a link twice.
func (s *Store) changesBefore(ctx context.Context, link, before uint64) iter.Seq2[Change, error] {
	const pageSize = 4
	return func(yield func(Change, error) bool) {
		for {
			page, err := s.Engine.Changes(ctx, link, before, pageSize)
			if err != nil {
				yield(Change{}, err)
				return
			}
			for _, c := range page {
				if before = c.ID; !yield(c, nil) {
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
		if visit(c); c.Before != nil && !l.Purged() {
			first = c.Before
		}
	}
	visit(Change{At: l.AddedAt, By: l.CreatedBy, Action: ActionCreate, Link: l.ID, After: first})
	return nil
}

// An AuditMark is how far the audit list has been read. The zero mark is its start.
type AuditMark struct {
	Link   *Position `json:"link,omitempty"`
	Change uint64    `json:"change,omitempty"`
}

// Audit returns a page of all changes, newest first, and the mark of the next
// page if there is one. It merges the stored changes with the links' creations.
// A page of large changes has fewer than limit.
func (s *Store) Audit(ctx context.Context, mark AuditMark, limit int) ([]Change, *AuditMark, error) {
	links, moreLinks, err := s.Page(ctx, Query{State: AnyState, Sort: Newest, After: mark.Link, Limit: limit})
	if err != nil {
		return nil, nil, err
	}
	nextChange, stop := iter.Pull2(s.changesBefore(ctx, 0, mark.Change))
	defer stop()
	change, err, hasChange := nextChange()
	var page []Change
	for size := 0; err == nil && (hasChange || len(links) > 0 || moreLinks); size += page[len(page)-1].Size() {
		// A link that has not been read may be newer than the next change.
		if len(page) == limit || size >= PageBytes || len(links) == 0 && moreLinks {
			return page, &mark, nil
		}
		if hasChange && (len(links) == 0 || !change.At.Before(links[0].AddedAt)) {
			page, mark.Change = append(page, change), change.ID
			change, err, hasChange = nextChange()
			continue
		}
		var creation Change
		err = s.History(ctx, &links[0], func(c Change) { creation = c })
		page, mark.Link, links = append(page, creation), new(links[0].Position(Newest)), links[1:]
	}
	return page, nil, err
}
