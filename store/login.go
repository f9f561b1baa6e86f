package store

import (
	"context"
	"crypto/rand"
	"slices"
	"time"
)

// How long a sign-in link and a browser's session last.
const (
	TicketLife  = 15 * time.Minute
	SessionLife = 90 * 24 * time.Hour
)

// maxLogins bounds the tickets, and the sessions, of one key. The oldest go first.
const maxLogins = 20

// A Login is a one-time ticket, or a browser's session.
type Login struct {
	Hash    string    `json:"hash"`
	Ticket  bool      `json:"ticket,omitempty"`
	Key     uint64    `json:"key,omitempty"` // 0 for the owner of this machine
	Expires time.Time `json:"expires"`
}

func isLogin(secret string, ticket bool) func(Login) bool {
	hash := hashSecret(secret)
	return func(l Login) bool { return l.Hash == hash && l.Ticket == ticket && now().Before(l.Expires) }
}

func addLogin(logins *[]Login, l Login, life time.Duration) (secret string) {
	secret = rand.Text()
	l.Hash, l.Expires = hashSecret(secret), now().Add(life)
	*logins = slices.Insert(*logins, 0, l)
	alike := 0
	*logins = slices.DeleteFunc(*logins, func(old Login) bool {
		if old.Key == l.Key && old.Ticket == l.Ticket {
			if alike++; alike > maxLogins {
				return true
			}
		}
		return now().After(old.Expires)
	})
	return secret
}

func (s *Store) addLogin(ctx context.Context, l Login, life time.Duration) (secret string, err error) {
	err = s.logins.modify(ctx, func(logins *[]Login) (*Change, error) {
		secret = addLogin(logins, l, life)
		return nil, nil
	})
	return secret, err
}

// IssueTicket returns a secret that signs one browser in as a key's holder or
// as this machine's owner.
func (s *Store) IssueTicket(ctx context.Context, who Actor) (string, error) {
	return s.addLogin(ctx, Login{Ticket: true, Key: who.Key}, TicketLife)
}

// StartSession returns the secret of a new session for a key's holder.
func (s *Store) StartSession(ctx context.Context, who Actor) (string, error) {
	if who.Key == 0 {
		return "", Invalid("key", "signing in needs a key or a sign-in link")
	}
	return s.addLogin(ctx, Login{Key: who.Key}, SessionLife)
}

// RedeemTicket trades a ticket for a session, or fails with ErrNotFound.
func (s *Store) RedeemTicket(ctx context.Context, ticket string) (session string, err error) {
	err = s.logins.modify(ctx, func(logins *[]Login) (*Change, error) {
		i := slices.IndexFunc(*logins, isLogin(ticket, true))
		if i < 0 {
			return nil, ErrNotFound
		}
		key := (*logins)[i].Key
		*logins = slices.Delete(*logins, i, i+1)
		session = addLogin(logins, Login{Key: key}, SessionLife)
		return nil, nil
	})
	return session, err
}

// Session returns who is signed in, or ErrNotFound.
func (s *Store) Session(ctx context.Context, session string) (Actor, error) {
	l, err := findEntry(ctx, &s.logins, func(all []Login) []Login { return all }, isLogin(session, false))
	if err != nil {
		return Actor{}, err
	}
	if l.Key == 0 {
		return Actor{Name: LocalName, Role: RoleAdmin}, nil
	}
	return s.useKey(ctx, func(k Key) bool { return k.ID == l.Key })
}

// EndSessions ends the sessions and tickets that an actor's key began, and for
// an admin all of them.
func (s *Store) EndSessions(ctx context.Context, who Actor) error {
	return s.logins.modify(ctx, func(logins *[]Login) (*Change, error) {
		*logins = slices.DeleteFunc(*logins, func(l Login) bool { return who.Role == RoleAdmin || l.Key == who.Key })
		return nil, nil
	})
}

// EndSession signs a browser out. It fails with ErrNotFound if it is not signed in.
func (s *Store) EndSession(ctx context.Context, session string) error {
	return s.logins.modify(ctx, func(logins *[]Login) (*Change, error) {
		i := slices.IndexFunc(*logins, isLogin(session, false))
		if i < 0 {
			return nil, ErrNotFound
		}
		*logins = slices.Delete(*logins, i, i+1)
		return nil, nil
	})
}
