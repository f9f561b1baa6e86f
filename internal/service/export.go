package service

import (
	"context"
	"iter"
	"net/http"

	"shorten/internal/api"
	"shorten/store"
)

// Records returns every link that the caller may see, oldest first, for an export
// in some format. Without clicks, the records stay the same until a link is changed.
func (s *Service) Records(ctx context.Context, who Caller, format string, clicks bool) (iter.Seq2[api.Record, error], error) {
	q, err := s.exportQuery(who)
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
			record := api.Record{Link: s.show(l), PasswordHash: l.PasswordHash}
			record.Check = api.Check{} // A result is no part of its link, and the next check makes a new one.
			if !clicks {
				keepOnlyEdits(&record)
			}
			if !yield(record, nil) {
				return
			}
		}
	}, nil
}

func (s *Service) exportQuery(who Caller) (store.Query, error) {
	return s.query(who, api.LinkQuery{State: string(store.AnyState), Sort: "oldest"})
}

// keepOnlyEdits clears what changes with visits or with the clock. Of the states,
// only deleted is the result of an edit, and an import needs no other.
func keepOnlyEdits(r *api.Record) {
	r.Clicks, r.BotClicks = 0, 0
	if r.State != store.Deleted {
		r.State = ""
	}
}
