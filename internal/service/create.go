package service

import (
	"context"
	"net/http"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

// Create is the one create operation. created is false if a link is reused.
func (s *Service) Create(ctx context.Context, who Caller, f api.Fields) (link api.Link, created bool, err error) {
	outcomes, err := s.CreateBatch(ctx, who, []api.Fields{f})
	if err != nil {
		return link, false, err
	}
	if outcomes[0].Problem != nil {
		return link, false, outcomes[0].Problem
	}
	return *outcomes[0].Link, outcomes[0].Created, nil
}

// CreateBatch is Create for many links, each of which succeeds or fails alone.
func (s *Service) CreateBatch(ctx context.Context, who Caller, requests []api.Fields) ([]api.Outcome, error) {
	if err := who.Need(store.RoleCreate, store.RoleGuest); err != nil {
		return nil, err
	}
	outcomes := make([]api.Outcome, len(requests))
	drafts := make([]*store.Link, 0, len(requests))
	for i := range requests {
		if draft, err := s.draft(ctx, who, &requests[i]); err != nil {
			outcomes[i].Problem = s.Problem(err)
		} else {
			drafts = append(drafts, draft)
		}
	}
	stored, err := s.store.Create(ctx, who.Actor, drafts, true)
	if err != nil {
		return nil, err
	}
	for i := range outcomes {
		if outcomes[i].Problem != nil {
			continue
		}
		if stored[0].Err != nil {
			outcomes[i].Problem = s.Problem(blameAlias(stored[0].Err, &requests[i]))
		} else {
			outcomes[i] = s.outcome(ctx, who, drafts[0], stored[0].Created)
		}
		stored, drafts = stored[1:], drafts[1:]
	}
	return outcomes, nil
}

func (s *Service) outcome(ctx context.Context, who Caller, l *store.Link, created bool) api.Outcome {
	if created {
		s.metrics.creates.Inc()
	} else if who.Sees(l) {
		l.Check, _ = s.store.CheckOf(ctx, l.ID) // The link is worth more than its result.
	}
	link := s.show(l)
	if !who.Sees(l) {
		link.Clicks, link.BotClicks, link.CreatedBy = 0, 0, who.Name
	}
	return api.Outcome{Link: &link, Created: created}
}

// draft turns a request into a link that is ready to be stored.
func (s *Service) draft(ctx context.Context, who Caller, f *api.Fields) (*store.Link, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if who.IsStranger() {
		if err := s.limits.chargeStranger(who.Client, 1); err != nil {
			return nil, err
		}
	}
	domain, err := s.Domain(f.Domain.Value)
	if err == nil && !domain.Served {
		err = store.Invalid("domain", "%s is no longer served", domain.Host)
	}
	if err != nil {
		return nil, err
	}
	f.URL.Given = true
	f.Owner.Given = f.Owner.Value != "" // A new link is the caller's unless another is named.
	e, err := s.prepare(ctx, who, f)
	if err != nil {
		return nil, err
	}
	l := &store.Link{Domain: domain.ID, OwnerChosen: f.Owner.Given}
	if err := e.apply(l); err != nil {
		return nil, err
	}
	if !l.ExpiresAt.IsZero() && l.ExpiresAt.Before(time.Now()) {
		return nil, store.Invalid("expires_at", "expires_at is in the past: %s", l.ExpiresAt.Format(time.RFC3339))
	}
	l.Reusable = l.Code == "" && len(l.Aliases) == 0 && l.Plain() && (f.Reuse.Value || !f.Reuse.HasValue())
	if ttl := s.config.DefaultTTL; ttl > 0 && l.ExpiresAt.IsZero() {
		l.ExpiresAt, l.Renews = fromNow(max(time.Until(l.StartsAt), 0)+ttl), l.Reusable
	}
	if who.IsStranger() {
		return l, s.chargeForSize(who, l)
	}
	return l, nil
}

// chargeForSize makes a stranger's large link count as several, so that their
// budget bounds the bytes that they store.
func (s *Service) chargeForSize(who Caller, l *store.Link) error {
	size := len(l.AppendRecord(nil))
	if size > maxStrangerLink {
		return api.Problemf(http.StatusRequestEntityTooLarge, "without a key, a link with its title, tags and options holds at most %d KiB", maxStrangerLink>>10)
	}
	return s.limits.chargeStranger(who.Client, size/bytesPerCreate)
}
