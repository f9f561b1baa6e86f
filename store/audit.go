package store

import (
	"context"
	"iter"
)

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
	nextChange, stop := iter.Pull2(s.auditedChanges(ctx, mark.Change))
	defer stop()
	change, err, hasChange := nextChange()
	var page []Change
	size := 0
	add := func(c Change) {
		page = append(page, c)
		size += c.Size()
	}
	for err == nil && (hasChange || len(links) > 0 || moreLinks) {
		// A link that has not been read may be newer than the next change.
		if len(page) == limit || size >= PageBytes || len(links) == 0 && moreLinks {
			return page, &mark, nil
		}
		if hasChange && (len(links) == 0 || !change.At.Before(links[0].AddedAt)) {
			add(change)
			mark.Change = change.ID
			change, err, hasChange = nextChange()
			continue
		}
		var creation Change
		err = s.History(ctx, &links[0], func(c Change) { creation = c })
		add(creation)
		mark.Link = new(links[0].Position(Newest))
		links = links[1:]
	}
	return page, nil, err
}
