package service

import (
	"context"
	"errors"

	"shorten/internal/api"
	"shorten/store"
)

// StateOf returns the state of a link that the caller is known to have made, even as a guest.
// A link that is erased, or that no longer has the code, counts as deleted.
func (s *Service) StateOf(ctx context.Context, made api.Ref) (store.State, error) {
	link, err := s.Link(ctx, Caller{Actor: store.Actor{Name: store.LocalName, Role: store.RoleAdmin}}, made)
	if errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrStale) {
		return store.Deleted, nil
	}
	return link.State, err
}
