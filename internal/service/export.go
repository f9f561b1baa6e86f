package service

import (
	"context"
	"iter"
	"net/http"

	"shorten/internal/api"
	"shorten/store"
)

// Records returns every link that the caller may see, oldest first, for an export
// in some format.
func (s *Service) Records(ctx context.Context, who Caller, format string) (iter.Seq2[api.Record, error], error) {
	q, err := s.query(who, api.LinkQuery{State: string(store.AnyState), Sort: "oldest"})
	if err != nil {
		return nil, err
	}
	// That format holds the hashes of passwords.
	if format == "jsonl" && who.NeedAdmin() != nil {
		return nil, api.Problemf(http.StatusForbidden, "the JSON Lines export is for admins; ask for the format csv")
	}
	return func(yield func(api.Record, error) bool) {
		for l, err := range s.store.All(ctx, q) {
			if err != nil {
				yield(api.Record{}, err)
				return
			}
			if !yield(api.Record{Link: s.show(l), PasswordHash: l.PasswordHash}, nil) {
				return
			}
		}
	}, nil
}
