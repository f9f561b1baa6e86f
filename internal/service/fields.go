package service

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

// An edit is a request's fields with all slow work done, so that applying them
// holds up no other write.
type edit struct {
	*api.Fields
	startsAt, expiresAt time.Time
	passwordHash        string
	domains             store.Domains
	owner               *store.Owner // nil if it stays
}

func (s *Service) prepare(ctx context.Context, who Caller, f *api.Fields) (e edit, err error) {
	e.Fields, e.domains = f, s.config.Domains
	if who.IsStranger() && (f.Slug.Value != "" || len(f.Aliases.Value)+len(f.AddAliases.Value) > 0) {
		p := api.Problemf(http.StatusForbidden, "choosing a slug needs a key")
		p.Field = "slug"
		return e, p
	}
	if e.owner, err = s.newOwner(ctx, who, f.Owner); err != nil {
		return e, err
	}
	if f.MaxClicks.HasValue() && f.MaxClicks.Value < 1 {
		return e, store.Invalid("max_clicks", "max_clicks must be at least 1")
	}
	if f.URL.Given {
		if f.URL.Value, err = s.cleanDestination(who, "url", f.URL.Value); err != nil {
			return e, err
		}
	}
	if err := s.cleanOptions(who, f); err != nil {
		return e, err
	}
	if e.startsAt, err = futureTime("starts_at", f.StartsAt.Value); err != nil {
		return e, err
	}
	if e.expiresAt, err = futureTime("expires_at", f.ExpiresAt.Value); err != nil || f.Password.Value == "" {
		return e, err
	}
	hash := func() { e.passwordHash, err = store.HashPassword(f.Password.Value) }
	if !who.IsStranger() {
		hash()
	} else if err := s.limits.slowly(ctx, hash); err != nil {
		return e, err
	}
	return e, err
}

// cleanOptions cleans the addresses that a request gives besides its URL.
func (s *Service) cleanOptions(who Caller, f *api.Fields) error {
	if !f.Rules.Given && !f.HasExtras() {
		return nil
	}
	given := store.Link{Options: store.Options{Rules: f.Rules.Value}}
	f.ApplyExtras(&given.Extras)
	given = given.Clone()
	if err := s.cleanLink(who, &given); err != nil {
		return err
	}
	f.Rules.Value = given.Rules
	f.ReplaceExtras(&given.Extras)
	return nil
}

func futureTime(field, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	return api.ParseTime(field, text, time.UTC, fromNow)
}

// fromNow rounds up to the second, so that a link lasts at least its span.
func fromNow(span time.Duration) time.Time {
	return time.Now().Add(span + time.Second - 1).UTC().Truncate(time.Second)
}

func (e edit) apply(l *store.Link) error {
	e.URL.Apply(&l.URL)
	e.Title.Apply(&l.Title)
	e.MaxClicks.Apply(&l.MaxClicks)
	e.RedirectStatus.Apply(&l.RedirectStatus)
	e.ForwardQuery.Apply(&l.ForwardQuery)
	e.ForwardPath.Apply(&l.ForwardPath)
	e.Rules.Apply(&l.Rules)
	e.ApplyExtras(&l.Extras)
	if e.Tags.Given {
		l.Tags = slices.Clone(e.Tags.Value)
	}
	l.Tags = slices.DeleteFunc(l.Tags, func(tag string) bool { return slices.Contains(e.RemoveTags.Value, tag) })
	l.Tags = append(l.Tags, e.AddTags.Value...)
	if e.Aliases.Given {
		l.Aliases = slices.Clone(e.Aliases.Value)
	}
	if e.Slug.Value != "" {
		l.Rename(e.Slug.Value)
	}
	for _, alias := range e.RemoveAliases.Value {
		if !slices.Contains(l.Aliases, alias) || alias == l.Code {
			return store.Invalid("remove_aliases", "%.60q is no alias of the link", alias)
		}
		l.Aliases = slices.DeleteFunc(l.Aliases, func(a string) bool { return a == alias })
	}
	l.Aliases = append(l.Aliases, e.AddAliases.Value...)
	if e.StartsAt.Given {
		l.StartsAt = e.startsAt
	}
	if e.ExpiresAt.Given {
		l.ExpiresAt = e.expiresAt
	}
	if e.owner != nil {
		l.Owner = *e.owner
	}
	if e.Password.Given {
		l.PasswordHash = e.passwordHash
	}
	return checkPaths(l, e.domains)
}

// blameAlias names the right field if the code that is taken is not the slug.
func blameAlias(err error, f *api.Fields) error {
	if clash, ok := errors.AsType[*store.Clash](err); ok && clash.Code != f.Slug.Value {
		return &store.Refusal{Kind: store.ErrConflict, Field: "aliases", Reason: clash.Error()}
	}
	return err
}
