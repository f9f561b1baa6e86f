package service

import (
	"time"

	"shorten/internal/api"
	"shorten/store"
)

// show returns a link as the API has it.
func (s *Service) show(l *store.Link) api.Link {
	domain, clicks := s.config.Domains.ByID(l.Domain), l.Clicks()
	extras := l.Extras
	extras.Split = orEmpty(extras.Split)
	return api.Link{
		Code: l.Code, ShortURL: domain.ShortURL(l.Code), URL: l.URL, Domain: domain.Host,
		Aliases: orEmpty(l.Aliases), Title: l.Title, Tags: orEmpty(l.Tags),
		CreatedAt: l.CreatedAt, UpdatedAt: l.UpdatedAt, CreatedBy: l.CreatedBy,
		StartsAt: orNil(l.StartsAt), ExpiresAt: orNil(l.ExpiresAt), MaxClicks: orNil(l.MaxClicks),
		HasPassword: l.PasswordHash != "", RedirectStatus: orNil(l.RedirectStatus),
		ForwardQuery: l.ForwardQuery, ForwardPath: l.ForwardPath, Rules: orEmpty(l.Rules),
		Clicks: clicks.People, BotClicks: clicks.Bots, State: l.State(time.Now()), Extras: extras,
		Owner: s.store.UserName(l.Owner), OwnerID: l.Owner,
		ID: l.ID, Version: l.Version(), Check: api.CheckOf(l.Check),
	}
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

func orNil[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return new(value)
}

func orZero[T any](value *T) (zero T) {
	if value == nil {
		return zero
	}
	return *value
}
