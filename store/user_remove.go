package store

import (
	"context"
	"errors"
	"time"

	"shorten/internal/worker"
)

// A handover is the passing of a removed user's links to their heir. It is stored in
// the commit that removes the user, so that a crash cannot leave it half done.
type handover struct {
	From Owner     `json:"from"`
	By   string    `json:"by"`
	At   time.Time `json:"at"`
}

func handovers() Collection[handover] { return Collection[handover]{Name: "handovers", Cached: true} }

// handoverWait is longer than a request that was accepted before the removal can take
// to create a link. Only after it can a handover be known to be complete.
const handoverWait = time.Minute

// RemoveUser ends a user with their keys and sessions, in one commit. Then it passes
// their links to the user with the ID heir, or to Admins if that is 0, as one bulk
// change, and returns their number. If that part fails, a job finishes it.
func (s *Store) RemoveUser(ctx context.Context, who Actor, id, heir uint64) (links int64, err error) {
	if id == heir {
		return 0, Invalid("to", "the links cannot pass to the user who is being removed")
	}
	h := handover{From: userOwner(id), By: who.Name, At: now()}
	err = s.Update(ctx, func(tx *Tx) error {
		u, err := userToChange(ctx, tx, id)
		if err != nil {
			return err
		}
		former := formerOwner{Name: u.Name}
		if heir != 0 {
			if _, err := userToChange(ctx, tx, heir); err != nil {
				return err
			}
			former.Heir = userOwner(heir)
		}
		formerOwners().Put(tx, h.From.entry(), former)
		handovers().Put(tx, h.From.entry(), h)
		tx.Audit(who, ActionRemoveUser, u.Name)
		return u.delete(ctx, tx)
	})
	if err != nil {
		return 0, err
	}
	return s.handOver(context.WithoutCancel(ctx), h)
}

func (u *User) delete(ctx context.Context, tx *Tx) error {
	users().Delete(tx, NumberKey(u.ID))
	u.unindex(tx)
	own, err := listKeys(ctx, tx, keyPrefix(u.ID))
	if err != nil {
		return err
	}
	for _, key := range own {
		if err := key.delete(ctx, tx); err != nil {
			return err
		}
	}
	return endAccess(ctx, tx, UserPrincipal(u.ID))
}

// heirOf returns an owner or, for a removed user, who gets their links. That heir may
// have been removed too. The admins stand in for one whom a restore has undone.
func (s *Store) heirOf(ctx context.Context, o Owner) (Owner, error) {
	for o.IsUser() {
		_, err := users().Get(ctx, s.Records(), NumberKey(uint64(o-firstUserOwner)))
		if !errors.Is(err, ErrNotFound) {
			return o, err
		}
		former, err := formerOwners().GetOrZero(ctx, s.Records(), o.entry())
		if err != nil {
			return 0, err
		}
		o = former.Heir
	}
	return o, nil
}

// handOver passes on the links that the removed user still has. It is safe to repeat.
func (s *Store) handOver(ctx context.Context, h handover) (links int64, err error) {
	heir, err := s.heirOf(ctx, h.From)
	if err != nil {
		return 0, err
	}
	bulk, err := s.StartBulk(ctx, Actor{Name: h.By, Role: RoleAdmin}, BulkRequest{Kind: BulkPatch, Identity: []byte(h.From.entry())})
	if err != nil {
		return 0, err
	}
	pass := func(l *Link) error {
		if l.Owner == h.From {
			l.Owner = heir
		}
		return nil
	}
	var step BulkStep
	apply := func() error {
		err := bulk.Apply(ctx, step.Edits)
		for _, edit := range step.Edits {
			if edit.After != nil {
				links++
			}
		}
		step.Reset()
		return err
	}
	for l, err := range s.All(ctx, Query{Owner: &h.From, State: AnyState, Sort: Newest}) {
		if err == nil && step.Add(BulkEdit{Link: *l, Edit: pass}) {
			err = apply()
		}
		if err != nil {
			return links, err
		}
	}
	if err := apply(); err != nil {
		return links, err
	}
	return links, bulk.Finish(ctx)
}

// handoverJob does each handover once more, after handoverWait, and then forgets it.
func (s *Store) handoverJob() worker.Job {
	return worker.Job{Name: "pass on links", Every: handoverWait, Run: func(ctx context.Context) error {
		return s.FinishHandovers(ctx, now().Add(-handoverWait))
	}}
}

// FinishHandovers passes on whatever links are left to users who were removed before a
// time. It costs no I/O if there are none.
func (s *Store) FinishHandovers(ctx context.Context, before time.Time) error {
	pending, err := handovers().List(ctx, s.CachedRecords(), "")
	for _, h := range pending {
		if !h.Value.At.Before(before) {
			continue
		}
		if _, err := s.handOver(ctx, h.Value); err != nil {
			return err
		}
		err := s.Update(ctx, func(tx *Tx) error {
			handovers().Delete(tx, h.Key)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return err
}
