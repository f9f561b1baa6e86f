package store

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"shorten/internal/sorting"
)

// The limits of passkeys.
const (
	MaxPasskeys    = 20 // of one principal
	maxPasskeyName = 64
	maxPublicKey   = 4 << 10
	// A passkey remembers each challenge that it has answered for longer than any is valid.
	answeredLife = 10 * time.Minute
	maxAnswered  = 100
)

// The changes of passkeys in the audit list.
const (
	ActionAddPasskey    Action = "add_passkey"
	ActionRemovePasskey Action = "remove_passkey"
)

// A Credential is the public half of a passkey.
type Credential struct {
	ID        []byte `json:"id"`
	PublicKey []byte `json:"public_key"`       // in COSE form
	Synced    bool   `json:"synced,omitempty"` // it may be copied between devices
	Count     uint32 `json:"count,omitempty"`  // of its signatures, if its authenticator counts them
}

// A Passkey signs its holder in, with the rights that they have at that time.
type Passkey struct {
	Credential Credential           `json:"credential"`
	Holder     Principal            `json:"holder"`
	Name       string               `json:"name"`
	CreatedAt  time.Time            `json:"created_at"`
	LastUsedAt time.Time            `json:"last_used_at,omitzero"`
	Answered   map[string]time.Time `json:"answered,omitempty"` // when it answered each recent challenge
}

// Hash names a passkey among those of its holder.
func (c Credential) Hash() string { return hashSecret(string(c.ID)) }

// passkeys holds each passkey under its holder's loginPrefix and its credential's Hash.
func passkeys() Collection[Passkey] { return Collection[Passkey]{Name: "passkeys", Revocable: true} }

func (p Passkey) key() string { return p.Holder.loginPrefix() + p.Credential.Hash() }

var errUnknownPasskey = Refuse(ErrNotFound, "this passkey has been removed, or is not for this server")

// Passkeys returns the actor's passkeys, oldest first.
func (s *Store) Passkeys(ctx context.Context, who Actor) ([]Passkey, error) {
	holder, err := who.Principal()
	if err != nil {
		return nil, err
	}
	entries, err := passkeys().List(ctx, s.Records(), holder.loginPrefix())
	var all []Passkey
	for _, entry := range entries {
		all = append(all, entry.Value)
	}
	sorting.Stable(all, func(a, b Passkey) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return all, err
}

// CheckNewPasskey fails unless somebody who has some passkeys may add one with this name.
func CheckNewPasskey(name string, existing int) error {
	switch {
	case name == "" || utf8.RuneCountInString(name) > maxPasskeyName || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return Invalid("name", "a passkey needs a name of 1 to %d characters, on one line", maxPasskeyName)
	case existing >= MaxPasskeys:
		return Refuse(ErrConflict, "you have %d passkeys, which is the limit; remove one first", MaxPasskeys)
	}
	return nil
}

// AddPasskey gives the actor a passkey.
func (s *Store) AddPasskey(ctx context.Context, who Actor, name string, credential Credential) error {
	holder, err := who.Principal()
	if err != nil {
		return err
	}
	if len(credential.PublicKey) > maxPublicKey {
		return Invalidf("the passkey's public key has more than %d bytes", maxPublicKey)
	}
	added := Passkey{Credential: credential, Holder: holder, Name: name, CreatedAt: now()}
	return s.Update(ctx, func(tx *Tx) error {
		others, err := passkeys().List(ctx, tx, holder.loginPrefix())
		switch {
		case err != nil:
			return err
		case slices.ContainsFunc(others, func(other Entry[Passkey]) bool { return other.Key == added.key() }):
			return Refuse(ErrConflict, "you have added this passkey already")
		}
		if err := CheckNewPasskey(name, len(others)); err != nil {
			return err
		}
		passkeys().Put(tx, added.key(), added)
		tx.Audit(who, ActionAddPasskey, name)
		return nil
	})
}

// RemovePasskey removes the actor's passkey whose credential has a Hash.
func (s *Store) RemovePasskey(ctx context.Context, who Actor, hash string) error {
	holder, err := who.Principal()
	if err != nil {
		return err
	}
	return s.Update(ctx, func(tx *Tx) error {
		removed, err := findPasskey(ctx, tx, holder, hash)
		if err != nil {
			return err
		}
		passkeys().Delete(tx, removed.key())
		tx.Audit(who, ActionRemovePasskey, removed.Name)
		return nil
	})
}

// deletePasskeys removes all the passkeys of a principal.
func deletePasskeys(ctx context.Context, tx *Tx, holder Principal) error {
	entries, err := passkeys().List(ctx, tx, holder.loginPrefix())
	for _, entry := range entries {
		passkeys().Delete(tx, entry.Key)
	}
	return err
}

// Passkey returns the passkey that a browser has named, or ErrNotFound.
func (s *Store) Passkey(ctx context.Context, holder Principal, credentialID []byte) (Passkey, error) {
	return findPasskey(ctx, s.Records(), holder, Credential{ID: credentialID}.Hash())
}

func findPasskey(ctx context.Context, from RecordReader, holder Principal, hash string) (Passkey, error) {
	// Both parts come from a browser, which may send what no key can hold.
	const longestKey = 200
	key := holder.loginPrefix() + hash
	if len(key) > longestKey || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return Passkey{}, errUnknownPasskey
	}
	found, err := passkeys().Get(ctx, from, key)
	if errors.Is(err, ErrNotFound) {
		err = errUnknownPasskey
	}
	return found, err
}

// SignInWithPasskey starts a session for the holder of a passkey whose answer to a
// challenge has been verified. count is the authenticator's, from that answer.
func (s *Store) SignInWithPasskey(ctx context.Context, verified Passkey, challenge string, count uint32) (session string, err error) {
	_, err = s.ActorOf(ctx, verified.Holder)
	if errors.Is(err, ErrNotFound) {
		err = Refuse(ErrNotFound, "the holder of this passkey has no access now; if yours comes from single sign-on, sign in that way")
	}
	if err != nil {
		return "", err
	}
	err = s.Update(ctx, func(tx *Tx) error {
		used, err := findPasskey(ctx, tx, verified.Holder, verified.Credential.Hash())
		if err != nil {
			return err
		}
		if err := used.recordUse(challenge, count); err != nil {
			return err
		}
		passkeys().Put(tx, used.key(), used)
		session, err = addLogin(ctx, tx, login{Holder: used.Holder}, SessionLife)
		return err
	})
	return session, err
}

// recordUse notes an answer, and refuses one that is repeated or that comes from a clone.
func (p *Passkey) recordUse(challenge string, count uint32) error {
	maps.DeleteFunc(p.Answered, func(_ string, at time.Time) bool { return now().Sub(at) > answeredLife })
	_, repeated := p.Answered[challenge]
	switch {
	case repeated:
		return Invalidf("this answer of the passkey has been used; try again")
	case len(p.Answered) >= maxAnswered:
		return Invalidf("this passkey has signed in %d times just now; try again in a few minutes", maxAnswered)
	case p.Credential.Count != 0 && count <= p.Credential.Count:
		return Invalidf("this passkey's counter has gone back, so it may have been copied; sign in another way, and replace it")
	}
	if p.Answered == nil {
		p.Answered = map[string]time.Time{}
	}
	p.LastUsedAt = now()
	p.Answered[challenge] = p.LastUsedAt
	p.Credential.Count = count
	return nil
}
