package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"
)

// How many keys may act as no user, and how many each user may have.
const (
	MaxKeys     = 1000
	MaxUserKeys = 100
)

// A Key is an API key, without its secret. Its name is unique among the keys of its
// user, or among those that have none.
type Key struct {
	ID         uint64    `json:"id"` // never used twice, so that a new key inherits no links
	Name       string    `json:"name"`
	User       uint64    `json:"user,omitempty"` // the ID of the user whom it acts as, if any
	Role       Role      `json:"role"`           // empty for a key that has whatever role its user has
	Hash       string    `json:"hash"`
	Signing    bool      `json:"signing,omitempty"` // whether the store holds its secret
	CreatedAt  time.Time `json:"created_at"`
	LastUsedAt time.Time `json:"last_used_at,omitzero"` // to the minute
}

// keys holds each key under its keyEntry.
func keys() Collection[Key] { return Collection[Key]{Name: "keys", Cached: true, Revocable: true} }

// keyHashes leads from the hash of a secret to its entry in keys.
func keyHashes() Collection[string] {
	return Collection[string]{Name: "key-hashes", Cached: true, Revocable: true}
}

// signingSecrets holds the secrets of the signing keys under their hashes. They
// are kept apart so that no Key that leaves the store can carry one.
func signingSecrets() Collection[string] {
	return Collection[string]{Name: "signing-secrets", Cached: true, Revocable: true}
}

// keyPrefix starts the entries in keys of a user's keys or, for the user 0, of those
// that act as nobody. The latter are bare numbers, which start with a zero.
func keyPrefix(user uint64) string {
	if user == 0 {
		return "0"
	}
	return "user-" + NumberKey(user) + "/"
}

// keyEntry returns where keys holds a key.
func keyEntry(user, id uint64) string {
	if user == 0 {
		return NumberKey(id)
	}
	return keyPrefix(user) + NumberKey(id)
}

// keyCounter is the counter that gives keys their IDs.
const keyCounter = "keys"

func (k *Key) entry() string { return keyEntry(k.User, k.ID) }

func (k *Key) put(w RecordWriter) {
	keys().Put(w, k.entry(), *k)
	keyHashes().Put(w, k.Hash, k.entry())
}

// putWithNewSecret stores the key, and returns the secret that now opens it.
func (k *Key) putWithNewSecret(w RecordWriter) string {
	secret := newSecret()
	k.Hash = hashSecret(secret)
	k.put(w)
	if k.Signing {
		signingSecrets().Put(w, k.Hash, secret)
	}
	return secret
}

// voidSecret ends the key's secret, and whatever was signed in with it.
func (k *Key) voidSecret(ctx context.Context, tx *Tx) error {
	keyHashes().Delete(tx, k.Hash)
	if k.Signing {
		signingSecrets().Delete(tx, k.Hash)
	}
	return endAccess(ctx, tx, keyPrincipal(k.User, k.ID))
}

func (k *Key) delete(ctx context.Context, tx *Tx) error {
	keys().Delete(tx, k.entry())
	if k.User == 0 && k.Role.NeedsOwner() {
		formerOwners().Put(tx, keyOwner(k.ID).entry(), formerOwner{Name: keyOwnerPrefix + k.Name})
	}
	return k.voidSecret(ctx, tx)
}

// RoleUnder returns the role of a user's key while that user has a role.
func (k *Key) RoleUnder(userRole Role) Role { return cmp.Or(k.Role, userRole).Within(userRole) }

// newSecret returns a random UUID, since some clients of Shlink take no other key.
func newSecret() string {
	b := make([]byte, 16)
	rand.Read(b)
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// hashSecret may be fast, since a secret holds at least 122 random bits.
func hashSecret(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Keys lists all keys: those with no user, and then each user's, oldest first.
func (s *Store) Keys(ctx context.Context) ([]Key, error) { return listKeys(ctx, s.Records(), "") }

// KeysOf lists a user's keys or, for the user 0, those that have none, oldest first.
func (s *Store) KeysOf(ctx context.Context, user uint64) ([]Key, error) {
	return listKeys(ctx, s.Records(), keyPrefix(user))
}

func listKeys(ctx context.Context, from RecordReader, prefix string) ([]Key, error) {
	entries, err := keys().List(ctx, from, prefix)
	all := make([]Key, len(entries))
	for i, entry := range entries {
		all[i] = entry.Value
	}
	return all, err
}

// AddKey is IssueKey for a key that has only a name and a role.
func (s *Store) AddKey(ctx context.Context, who Actor, name string, role Role) (Key, string, error) {
	return s.IssueKey(ctx, who, Key{Name: name, Role: role})
}

// IssueKey makes a key with the Name, User, Role and Signing of the one that is given,
// and returns its secret for the only time. Only a hash of the secret is stored,
// unless the key is for Signing. Whoever reads the data can use such a key, so
// its role must be RoleCreate.
func (s *Store) IssueKey(ctx context.Context, who Actor, key Key) (_ Key, secret string, err error) {
	if err := key.validate(); err != nil {
		return Key{}, "", err
	}
	key.CreatedAt = second(now())
	err = s.Update(ctx, func(tx *Tx) error {
		subject, err := key.admit(ctx, tx)
		if err != nil {
			return err
		}
		if key.ID, err = tx.Next(ctx, keyCounter); err != nil {
			return err
		}
		secret = key.putWithNewSecret(tx)
		tx.Audit(who, ActionAddKey, subject)
		return nil
	})
	if err != nil {
		return Key{}, "", err
	}
	return key, secret, nil
}

func (k *Key) validate() error {
	if err := validateName("a key", k.Name); err != nil {
		return err
	}
	switch {
	case k.Signing && k.Role != RoleCreate:
		return Invalid("role", "a key for YOURLS's timed signatures must have the role create, because the data holds its secret")
	case k.User != 0 && k.Role == "":
		return nil
	}
	return k.Role.Validate()
}

// admit checks a new key against its user and the other keys, and returns its auditName.
func (k *Key) admit(ctx context.Context, tx *Tx) (string, error) {
	limit := MaxKeys
	if k.User != 0 {
		limit = MaxUserKeys
		u, err := userToChange(ctx, tx, k.User)
		if err != nil {
			return "", err
		}
		if k.Role != "" && !u.Role.Covers(k.Role) {
			return "", Invalid("role", "the role %s allows what %s, with the role %s, may not do", k.Role, u.Name, u.Role)
		}
	}
	others, err := listKeys(ctx, tx, keyPrefix(k.User))
	switch {
	case err != nil:
		return "", err
	case slices.ContainsFunc(others, func(other Key) bool { return other.Name == k.Name }):
		return "", &Refusal{ErrConflict, "name", "a key named " + k.Name + " exists"}
	case len(others) >= limit:
		return "", Invalid("name", "there are %d keys, which is the limit; revoke one first", limit)
	}
	return k.auditName(ctx, tx)
}

// auditName returns the key's name, after its user's and a slash if it has one.
func (k *Key) auditName(ctx context.Context, from RecordReader) (string, error) {
	if k.User == 0 {
		return k.Name, nil
	}
	u, err := userToChange(ctx, from, k.User)
	return u.Name + "/" + k.Name, err
}

// A KeyRef names a key among those of a user, or for the user 0 among those with none.
type KeyRef struct {
	User uint64
	Name string
	ID   uint64 // if set, a key that has taken the name since the caller saw this one is spared
}

// changeKey runs a change of one key as an entry of the audit list.
func (s *Store) changeKey(ctx context.Context, who Actor, ref KeyRef, action Action, change func(*Tx, *Key) error) error {
	return s.Update(ctx, func(tx *Tx) error {
		all, err := listKeys(ctx, tx, keyPrefix(ref.User))
		if err != nil {
			return err
		}
		i := slices.IndexFunc(all, func(k Key) bool { return k.Name == ref.Name })
		if i < 0 {
			return Refuse(ErrNotFound, "no key is named %.80q", ref.Name)
		}
		if ref.ID != 0 && all[i].ID != ref.ID {
			return Refuse(ErrConflict, "that key was revoked already; the key that is now named %q is a newer one, and was kept", ref.Name)
		}
		subject, err := all[i].auditName(ctx, tx)
		if err != nil {
			return err
		}
		tx.Audit(who, action, subject)
		return change(tx, &all[i])
	})
}

// RevokeKey is RevokeKeyByRef for a key that acts as no user.
func (s *Store) RevokeKey(ctx context.Context, who Actor, name string) error {
	return s.RevokeKeyByRef(ctx, who, KeyRef{Name: name})
}

// RevokeKeyByRef ends a key, and the sign-ins that were made with it.
func (s *Store) RevokeKeyByRef(ctx context.Context, who Actor, ref KeyRef) error {
	return s.changeKey(ctx, who, ref, ActionRevokeKey, func(tx *Tx, key *Key) error { return key.delete(ctx, tx) })
}

// RotateKey gives a key a new secret, which it returns for the only time. The key keeps
// its links. The old secret may have leaked, so the sign-ins that were made with it end.
func (s *Store) RotateKey(ctx context.Context, who Actor, ref KeyRef) (rotated Key, secret string, err error) {
	err = s.changeKey(ctx, who, ref, ActionRotateKey, func(tx *Tx, key *Key) error {
		if err := key.voidSecret(ctx, tx); err != nil {
			return err
		}
		secret = key.putWithNewSecret(tx)
		rotated = *key
		return nil
	})
	if err != nil {
		return Key{}, "", err
	}
	return rotated, secret, nil
}
