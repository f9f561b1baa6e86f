package service

import (
	"context"
	"encoding/json"

	"shorten/internal/api"
	"shorten/store"
)

const bulkFollowMoves store.BulkKind = "follow_moves"

// FollowMoves points the selected links whose last result is moved at their new
// addresses, as one bulk change. It requests no destination. progress is as for Bulk.
func (s *Service) FollowMoves(ctx context.Context, who Caller, request api.MovesRequest, progress func(api.BulkReport)) (api.BulkReport, error) {
	q, err := s.checkQuery(ctx, who, request.CheckFilter, string(store.CheckMoved))
	if err != nil {
		return api.BulkReport{}, err
	}
	identity, _ := json.Marshal(request.CheckFilter) // It holds only text.
	job, err := s.startBulk(ctx, who, store.BulkRequest{Kind: bulkFollowMoves, Identity: identity, DryRun: request.DryRun}, progress)
	if err != nil {
		return api.BulkReport{}, err
	}
	return job.run(ctx, func(yield func(store.BulkEdit, error) bool) {
		for l, err := range s.store.All(ctx, q) {
			if err == nil { // Read the link again, so that the result is no older than its URL.
				*l, err = s.store.Get(ctx, []store.DomainID{l.Domain}, l.Code)
			}
			if err != nil {
				yield(store.BulkEdit{}, err)
				return
			}
			moved := l.Check != nil && l.Check.State == store.CheckMoved
			if moved && who.Controls(l) && !yield(s.moveEdit(who, *l), nil) {
				return
			}
		}
	})
}

func (s *Service) moveEdit(who Caller, l store.Link) store.BulkEdit {
	from, to := l.URL, l.Check.MovedTo
	return store.BulkEdit{Link: l, Edit: s.redirectEdit(who, func(destination string) (string, error) {
		if destination == from {
			return to, nil
		}
		return destination, nil
	})}
}
