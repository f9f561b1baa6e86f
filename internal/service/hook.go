package service

import (
	"context"

	"shorten/internal/api"
)

// Hooks lists the webhooks, with their last deliveries.
func (s *Service) Hooks(ctx context.Context, who Caller) ([]api.Hook, error) {
	if err := who.NeedAdmin(); err != nil {
		return nil, err
	}
	return s.hooks.List(ctx)
}

// AddHook makes a webhook. Its secret is never shown again.
func (s *Service) AddHook(ctx context.Context, who Caller, request api.NewHook) (api.Hook, error) {
	if err := who.NeedAdmin(); err != nil {
		return api.Hook{}, err
	}
	return s.hooks.Add(ctx, who.Actor, request)
}

// RemoveHook ends a webhook, and discards the events that wait for it.
func (s *Service) RemoveHook(ctx context.Context, who Caller, id uint64) error {
	if err := who.NeedAdmin(); err != nil {
		return err
	}
	return s.hooks.Remove(ctx, who.Actor, id)
}

// TestHook sends a webhook one event. A failure to deliver it is in the result, and is no error.
func (s *Service) TestHook(ctx context.Context, who Caller, id uint64) (api.Delivery, error) {
	if err := who.NeedAdmin(); err != nil {
		return api.Delivery{}, err
	}
	return s.hooks.Test(ctx, who.Actor, id)
}
