package store

import (
	"context"
	"crypto/rand"
	"time"

	"shorten/internal/sorting"
)

// How long a sign-in link and a browser's session last.
const (
	TicketLife  = 15 * time.Minute
	SessionLife = 90 * 24 * time.Hour
)

// maxLogins bounds the tickets, and the sessions, of one principal. The oldest go first.
const maxLogins = 20

// A login is a one-time ticket, or a browser's session.
type login struct {
	Hash    string    `json:"hash"` // of its secret
	Ticket  bool      `json:"ticket,omitempty"`
	Holder  Principal `json:"holder"`
	Started time.Time `json:"started,omitzero"`
	Expires time.Time `json:"expires"`
}

// logins holds each login under its hash.
func logins() Collection[login] { return Collection[login]{Name: "logins", Cached: true} }

// loginsByHolder holds each login again, under its holder's loginPrefix and its hash.
func loginsByHolder() Collection[login] { return Collection[login]{Name: "logins-by-holder"} }

func (p Principal) loginPrefix() string { return string(p) + "/" }

func (l login) put(w RecordWriter) {
	logins().Put(w, l.Hash, l)
	loginsByHolder().Put(w, l.Holder.loginPrefix()+l.Hash, l)
}

func (l login) delete(w RecordWriter) {
	logins().Delete(w, l.Hash)
	loginsByHolder().Delete(w, l.Holder.loginPrefix()+l.Hash)
}

func (l login) expired() bool { return !now().Before(l.Expires) }

// addLogin stores l with a new secret, and drops those of its holder that have
// expired or are too many.
func addLogin(ctx context.Context, tx *Tx, l login, life time.Duration) (secret string, err error) {
	others, err := loginsByHolder().List(ctx, tx, l.Holder.loginPrefix())
	if err != nil {
		return "", err
	}
	sorting.Stable(others, func(a, b Entry[login]) int { return b.Value.Expires.Compare(a.Value.Expires) })
	alike := 1
	for _, entry := range others {
		other := entry.Value
		sameKind := other.Ticket == l.Ticket
		if sameKind {
			alike++
		}
		if other.expired() || sameKind && alike > maxLogins {
			other.delete(tx)
		}
	}
	secret = rand.Text()
	l.Hash, l.Started, l.Expires = hashSecret(secret), now(), now().Add(life)
	l.put(tx)
	return secret, nil
}

// takeLogin deletes the ticket or session that has a secret, or fails with ErrNotFound.
func takeLogin(ctx context.Context, tx *Tx, secret string, ticket bool) (login, error) {
	l, err := logins().Get(ctx, tx, hashSecret(secret))
	if err != nil {
		return login{}, err
	}
	if l.Ticket != ticket || l.expired() {
		return login{}, ErrNotFound
	}
	l.delete(tx)
	return l, nil
}

// endLogins deletes the logins under each loginPrefix. The empty prefix covers all.
func endLogins(ctx context.Context, tx *Tx, prefixes ...string) error {
	for _, prefix := range prefixes {
		for entry, err := range loginsByHolder().All(ctx, tx, prefix) {
			if err != nil {
				return err
			}
			entry.Value.delete(tx)
		}
	}
	return nil
}

func (s *Store) issueLogin(ctx context.Context, who Actor, l login, life time.Duration) (secret string, err error) {
	if l.Holder, err = who.Principal(); err != nil {
		return "", err
	}
	if err := who.maySignIn(); err != nil {
		return "", err
	}
	err = s.Update(ctx, func(tx *Tx) (err error) {
		secret, err = addLogin(ctx, tx, l, life)
		return err
	})
	return secret, err
}

// IssueTicket returns a secret that signs one browser in as the actor.
func (s *Store) IssueTicket(ctx context.Context, who Actor) (string, error) {
	return s.issueLogin(ctx, who, login{Ticket: true}, TicketLife)
}

// StartSession returns the secret of a new session for a key's holder.
func (s *Store) StartSession(ctx context.Context, who Actor) (string, error) {
	if who.Key == 0 {
		return "", Invalid("key", "signing in needs a key or a sign-in link")
	}
	return s.issueLogin(ctx, who, login{}, SessionLife)
}

// StartSessionFor returns the secret of a new session of a given life. The caller
// has made sure by other means, such as a passkey, that the browser is the actor's.
func (s *Store) StartSessionFor(ctx context.Context, who Actor, life time.Duration) (string, error) {
	return s.issueLogin(ctx, who, login{}, life)
}

// RedeemTicket trades a ticket for a session, or fails with ErrNotFound.
func (s *Store) RedeemTicket(ctx context.Context, ticket string) (session string, err error) {
	// A made-up ticket is refused by a read, so that a flood holds up no transaction.
	if _, err := logins().Find(ctx, s, hashSecret(ticket)); err != nil {
		return "", err
	}
	err = s.Update(ctx, func(tx *Tx) error {
		redeemed, err := takeLogin(ctx, tx, ticket, true)
		if err != nil {
			return err
		}
		session, err = addLogin(ctx, tx, login{Holder: redeemed.Holder}, SessionLife)
		return err
	})
	if err != nil {
		return "", err
	}
	return session, nil
}

// Session returns who is signed in, or ErrNotFound.
func (s *Store) Session(ctx context.Context, session string) (Actor, error) {
	l, err := logins().Find(ctx, s, hashSecret(session))
	if err != nil {
		return Actor{}, err
	}
	if l.Ticket || l.expired() {
		return Actor{}, ErrNotFound
	}
	return s.ActorOf(ctx, l.Holder)
}

// EndSession signs a browser out. It fails with ErrNotFound if it is not signed in.
func (s *Store) EndSession(ctx context.Context, session string) error {
	return s.Update(ctx, func(tx *Tx) error {
		_, err := takeLogin(ctx, tx, session, false)
		return err
	})
}
