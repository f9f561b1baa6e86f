package service

import (
	"context"
	"errors"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

// showShare converts a share's token to its API form, or passes on the error. The token
// goes in the query, which the access log leaves out.
func (s *Service) showShare(token string, err error) (api.Share, error) {
	if err != nil {
		return api.Share{}, err
	}
	return api.Share{URL: s.config.Domains[0].BaseURL + "/-/shared?token=" + token}, nil
}

// ShareOf returns the address that shows a link's clicks, or store.ErrNotFound. Only those
// who may revoke it learn it, since it outlasts their own access.
func (s *Service) ShareOf(ctx context.Context, who Caller, ref api.Ref) (api.Share, error) {
	l, err := s.findToChange(ctx, who, ref)
	if err != nil {
		return api.Share{}, err
	}
	return s.showShare(s.store.ShareToken(ctx, l.ID))
}

// Share is like ShareOf, but makes the address if there is none.
func (s *Service) Share(ctx context.Context, who Caller, ref api.Ref) (api.Share, error) {
	l, err := s.findToChange(ctx, who, ref)
	if err != nil {
		return api.Share{}, err
	}
	if l.Deleted {
		return api.Share{}, store.Refuse(store.ErrConflict, "the link %q is deleted; restore it before you share its clicks", l.Code)
	}
	return s.showShare(s.store.Share(ctx, who.Actor, &l))
}

// Unshare revokes the address that shows a link's clicks.
func (s *Service) Unshare(ctx context.Context, who Caller, ref api.Ref) error {
	l, err := s.findToChange(ctx, who, ref)
	if err != nil {
		return err
	}
	return s.store.Unshare(ctx, who.Actor, &l)
}

// A SharedLink is all that the holder of a share's token may learn of a link.
type SharedLink struct {
	// ShortURL is empty for a link that hides its destination. Whoever knows the
	// short URL of a limited link can open it.
	ShortURL string

	service *Service
	link    store.Link
}

// SharedLink returns the link of a share's token.
func (s *Service) SharedLink(ctx context.Context, token string) (SharedLink, error) {
	l, err := s.store.SharedLink(ctx, token)
	if errors.Is(err, store.ErrNotFound) {
		err = store.Refuse(store.ErrNotFound, "this address shows no clicks: it is mistyped or revoked, or its link is deleted")
	}
	if err != nil {
		return SharedLink{}, err
	}
	if _, wait := s.limits.sharedViews.spend(account{link: l.ID}, time.Now()); wait > 0 {
		return SharedLink{}, tooMany("views of these clicks", wait)
	}
	shared := SharedLink{service: s, link: l}
	if !l.HidesDestination() {
		shared.ShortURL = s.show(&l).ShortURL
	}
	return shared, nil
}

// Stats returns the link's clicks in q's period. It ignores q's filters, by which a
// destination or an alias could be guessed, and gives only the lists about visitors.
func (l SharedLink) Stats(ctx context.Context, q api.StatsQuery) (api.Stats, error) {
	period, err := parsePeriod(q, l.link.AddedAt)
	if err != nil {
		return api.Stats{}, err
	}
	all, err := l.service.store.QueryStats(ctx, store.StatsQuery{Period: period, Links: store.LinkSet{l.link.ID}, Domains: l.service.config.Domains})
	return api.Stats{ImportedClicks: l.link.Imported.People, Stats: store.Stats{
		Clicks: all.Clicks, BotClicks: all.BotClicks, PreviousClicks: all.PreviousClicks,
		From: all.From, To: all.To, Interval: all.Interval, Series: all.Series, CutDays: all.CutDays,
		Referrers: all.Referrers, Countries: all.Countries, Browsers: all.Browsers, Systems: all.Systems, Devices: all.Devices,
	}}, err
}
