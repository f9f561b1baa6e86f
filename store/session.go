package store

import (
	"context"
	"strings"
	"time"

	"shorten/internal/sorting"
)

// InvitationLife leaves an invitation time to be sent and read.
const InvitationLife = 3 * 24 * time.Hour

// Invite returns a ticket that signs one browser in as a user, and when it expires.
func (s *Store) Invite(ctx context.Context, who Actor, id uint64) (ticket string, expires time.Time, err error) {
	err = s.Update(ctx, func(tx *Tx) error {
		u, err := userToChange(ctx, tx, id)
		if err != nil {
			return err
		}
		if err := u.Actor().maySignIn(); err != nil {
			return err
		}
		life := InvitationLife
		if u.RoleFromGroups() {
			// The identity provider may be down, so the admin vouches in its place.
			life, u.Until = GroupRoleLife, now().Add(GroupRoleLife)
			users().Put(tx, NumberKey(id), u)
		}
		tx.Audit(who, ActionInvite, u.Name)
		expires = second(now().Add(life))
		ticket, err = addLogin(ctx, tx, login{Ticket: true, Holder: UserPrincipal(id)}, life)
		return err
	})
	return ticket, expires, err
}

// InvitedUser returns the user whom a ticket would sign in, and does not spend it. It
// fails with ErrNotFound unless the ticket is a user's, and still works.
func (s *Store) InvitedUser(ctx context.Context, ticket string) (User, error) {
	l, err := logins().Find(ctx, s, hashSecret(ticket))
	if err != nil {
		return User{}, err
	}
	entry, isUser := strings.CutPrefix(string(l.Holder), userPrincipalPrefix)
	if !isUser || !l.Ticket || l.expired() {
		return User{}, ErrNotFound
	}
	return users().Find(ctx, s, entry)
}

func (a Actor) maySignIn() error {
	if !a.Role.UsesPages() {
		return Invalid("key", "%s has the role %s, which has no pages to sign in to", a.Name, a.Role)
	}
	return nil
}

// endAccess ends every way to sign in as a principal.
func endAccess(ctx context.Context, tx *Tx, p Principal) error {
	if err := deletePasskeys(ctx, tx, p); err != nil {
		return err
	}
	return endLogins(ctx, tx, p.loginPrefix())
}

// userLoginPrefixes cover the logins of a user, and those that were made with their keys.
func userLoginPrefixes(id uint64) []string {
	return []string{UserPrincipal(id).loginPrefix(), keyPrincipalPrefix + keyPrefix(id)}
}

// loginPrefixes cover the logins that the actor may call its own.
func (a Actor) loginPrefixes() ([]string, error) {
	holder, err := a.Principal()
	if a.HoldsAccount() {
		return userLoginPrefixes(a.User), err
	}
	return []string{holder.loginPrefix()}, err
}

// A SessionInfo describes a signed-in browser, without its secret.
type SessionInfo struct {
	ID      string
	Started time.Time // zero for a session from data format 1
	Expires time.Time
	Current bool // whether it has the secret that Sessions was given
}

// Sessions lists the actor's own sessions, newest first.
func (s *Store) Sessions(ctx context.Context, who Actor, currentSecret string) ([]SessionInfo, error) {
	own, err := ownLogins(ctx, s.Records(), who)
	var sessions []SessionInfo
	for _, l := range own {
		if !l.Ticket && !l.expired() {
			sessions = append(sessions, SessionInfo{ID: l.Hash, Started: l.Started, Expires: l.Expires, Current: l.Hash == hashSecret(currentSecret)})
		}
	}
	sorting.Stable(sessions, func(a, b SessionInfo) int { return b.Started.Compare(a.Started) })
	return sessions, err
}

func ownLogins(ctx context.Context, from RecordReader, who Actor) ([]login, error) {
	prefixes, err := who.loginPrefixes()
	if err != nil {
		return nil, err
	}
	var own []login
	for _, prefix := range prefixes {
		for entry, err := range loginsByHolder().All(ctx, from, prefix) {
			if err != nil {
				return nil, err
			}
			own = append(own, entry.Value)
		}
	}
	return own, nil
}

// EndOwnSession ends one of the actor's Sessions, if it has not ended yet.
func (s *Store) EndOwnSession(ctx context.Context, who Actor, id string) error {
	return s.Update(ctx, func(tx *Tx) error {
		own, err := ownLogins(ctx, tx, who)
		for _, l := range own {
			if l.Hash == id {
				l.delete(tx)
			}
		}
		return err
	})
}

// EndSessions ends the actor's sessions and tickets, and for an admin everybody's.
func (s *Store) EndSessions(ctx context.Context, who Actor) error {
	prefixes, err := who.loginPrefixes()
	if err != nil {
		return err
	}
	if who.Role.May(Administer) {
		prefixes = []string{""}
	}
	return s.endLoginsUnder(ctx, prefixes)
}

// EndSessionsOf ends a user's sessions and tickets, invitations included.
func (s *Store) EndSessionsOf(ctx context.Context, who Actor, user uint64) error {
	if err := who.Check(); err != nil {
		return err
	}
	return s.endLoginsUnder(ctx, userLoginPrefixes(user))
}

func (s *Store) endLoginsUnder(ctx context.Context, prefixes []string) error {
	return s.Update(ctx, func(tx *Tx) error { return endLogins(ctx, tx, prefixes...) })
}
