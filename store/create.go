package store

import (
	"context"
	"time"
)

// An Outcome is what became of a link that was to be created.
type Outcome struct {
	Created bool  // false with no Err: an existing link is reused
	Err     error // a *Clash if a code is taken
}

// Create stores links for an actor, in order. Each becomes the stored link, or
// the one that is reused. Only a link that is Reusable can be answered by
// another. With reclaim, a slug is taken from a deleted link that the actor controls.
func (s *Store) Create(ctx context.Context, who Actor, links []*Link, reclaim bool) ([]Outcome, error) {
	if err := who.Check(); err != nil {
		return nil, err
	}
	outcomes := make([]Outcome, len(links))
	valid := make([]*Link, 0, len(links))
	at := now()
	for i, l := range links {
		// Distinct times keep the links of a batch in order on every engine.
		l.begin(who, at.Add(time.Duration(i-len(links))*time.Microsecond))
		outcomes[i].Err = l.Validate()
		if outcomes[i].Err == nil && !who.mayTakeOver() {
			outcomes[i].Err = s.checkTakeover(ctx, who, &move{after: *l})
		}
		if outcomes[i].Err == nil {
			valid = append(valid, l)
		}
	}
	clashes, err := s.engine.Insert(s.watched(ctx), valid)
	if err != nil {
		return nil, err
	}
	for i, l := range links {
		if outcomes[i].Err == nil {
			outcomes[i] = s.resolveClash(ctx, who, l, clashes[0], reclaim)
			clashes = clashes[1:]
		}
	}
	return outcomes, nil
}

func (l *Link) begin(who Actor, at time.Time) {
	if !l.OwnerChosen || !who.Role.May(ChangeAllLinks) {
		l.Owner = who.Owner
	}
	l.OwnerChosen, l.AddedAt, l.Total = false, at, l.Imported
	if l.CreatedBy == "" {
		l.CreatedBy = who.Name
	}
	if l.CreatedAt.IsZero() {
		l.CreatedAt = second(at)
	}
	if l.UpdatedAt.IsZero() {
		l.UpdatedAt = l.CreatedAt
	}
	if l.MaxClicks > 0 {
		l.Spent = l.Imported.People
	}
	l.tidy()
}

func (s *Store) resolveClash(ctx context.Context, who Actor, l *Link, clash *Clash, reclaim bool) Outcome {
	for clash != nil {
		if clash.Code == "" {
			return Outcome{Err: s.reuse(ctx, who, l, &clash.Holder)}
		}
		if !reclaim {
			return Outcome{Err: clash}
		}
		if err := s.reclaim(ctx, who, l); err != nil {
			return Outcome{Err: err}
		}
		clashes, err := s.engine.Insert(s.watched(ctx), []*Link{l})
		if err != nil {
			return Outcome{Err: err}
		}
		clash = clashes[0]
	}
	return Outcome{Created: true}
}

// reuse makes l the old link, renewed if it has the default expiry.
func (s *Store) reuse(ctx context.Context, who Actor, l, old *Link) (err error) {
	expiry := l.ExpiresAt
	*l = *old
	if old.Renews && (expiry.IsZero() || expiry.After(old.ExpiresAt)) {
		*l, err = s.change(ctx, who, old.ID, nil, Change{Action: ActionRenew}, func(l *Link) error {
			if l.Renews && l.Reusable {
				l.ExpiresAt = expiry
			}
			return nil
		})
		return err
	}
	l.Total, err = s.engine.Total(ctx, l.ID)
	return err
}
