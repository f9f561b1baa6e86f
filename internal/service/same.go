package service

import (
	"context"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

// Serving returns the link with the wanted code, if the caller may see it and it
// Serves as the wanted one.
func (s *Service) Serving(ctx context.Context, who Caller, wanted *store.Wanted) (api.Link, bool) {
	l, err := s.find(ctx, who, api.Ref{Code: wanted.Code, IsSlug: true})
	if err != nil || !l.Serves(wanted, time.Now()) {
		return api.Link{}, false
	}
	return s.show(&l), true
}
