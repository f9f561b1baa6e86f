package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"time"
)

// MaxKeys limits the keys that act as no user.
const MaxKeys = 1000

// A Key is an API key, without its secret.
type Key struct {
	ID         uint64    `json:"id"` // never used twice, so that a new key inherits no links
	Name       string    `json:"name"`
	Role       Role      `json:"role"`
	Hash       string    `json:"hash"`
	Signing    bool      `json:"signing,omitempty"` // whether the store holds its secret
	CreatedAt  time.Time `json:"created_at"`
	LastUsedAt time.Time `json:"last_used_at,omitzero"` // to the minute
}

// keys holds each key under the NumberKey of its ID.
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

func (k *Key) put(w RecordWriter) {
	keys().Put(w, NumberKey(k.ID), *k)
	keyHashes().Put(w, k.Hash, NumberKey(k.ID))
}

func (k *Key) delete(w RecordWriter) {
	keys().Delete(w, NumberKey(k.ID))
	keyHashes().Delete(w, k.Hash)
	if k.Signing {
		signingSecrets().Delete(w, k.Hash)
	}
}

func (k *Key) actor() Actor {
	a := Actor{Name: k.Name, Role: k.Role, Key: k.ID}
	if k.Role.needsOwner() {
		a.Owner = keyOwner(k.ID)
	}
	return a
}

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

// Keys lists the keys, oldest first.
func (s *Store) Keys(ctx context.Context) ([]Key, error) { return listKeys(ctx, s.Records()) }

func listKeys(ctx context.Context, from RecordReader) ([]Key, error) {
	entries, err := keys().List(ctx, from, "")
	all := make([]Key, len(entries))
	for i, entry := range entries {
		all[i] = entry.Value
	}
	return all, err
}

// AddKey makes a key, and returns its secret for the only time. Only a hash of
// the secret is stored.
func (s *Store) AddKey(ctx context.Context, who Actor, name string, role Role) (Key, string, error) {
	return s.addKey(ctx, who, Key{Name: name, Role: role})
}

// AddSigningKey is like AddKey, but stores the secret itself, so that signatures
// made with it can be checked. Whoever reads the data can use such a key, so its
// role must be RoleCreate.
func (s *Store) AddSigningKey(ctx context.Context, who Actor, name string, role Role) (Key, string, error) {
	if role != RoleCreate {
		return Key{}, "", Invalid("role", "a key for YOURLS's timed signatures must have the role create, because the data holds its secret")
	}
	return s.addKey(ctx, who, Key{Name: name, Role: role, Signing: true})
}

func (s *Store) addKey(ctx context.Context, who Actor, key Key) (Key, string, error) {
	name := key.Name
	if err := cmp.Or(validateName("a key", name), key.Role.Validate()); err != nil {
		return Key{}, "", err
	}
	secret := newSecret()
	key.Hash, key.CreatedAt = hashSecret(secret), second(now())
	err := s.Update(ctx, func(tx *Tx) error {
		all, err := listKeys(ctx, tx)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(all, func(k Key) bool { return k.Name == name }) {
			return &Refusal{ErrConflict, "name", "a key named " + name + " exists"}
		}
		if len(all) >= MaxKeys {
			return Invalid("name", "there are %d keys, which is the limit; revoke one first", MaxKeys)
		}
		if key.ID, err = tx.Next(ctx, keyCounter); err != nil {
			return err
		}
		key.put(tx)
		if key.Signing {
			signingSecrets().Put(tx, key.Hash, secret)
		}
		tx.Audit(who, ActionAddKey, name)
		return nil
	})
	if err != nil {
		return Key{}, "", err
	}
	return key, secret, nil
}

// RevokeKey ends a key, and the sign-ins that were made with it.
func (s *Store) RevokeKey(ctx context.Context, who Actor, name string) error {
	return s.RevokeKeyWithID(ctx, who, name, 0)
}

// RevokeKeyWithID is like RevokeKey, but spares a key that took the name after
// the caller saw the key with this ID. The ID 0 matches any key.
func (s *Store) RevokeKeyWithID(ctx context.Context, who Actor, name string, id uint64) error {
	return s.Update(ctx, func(tx *Tx) error {
		all, err := listKeys(ctx, tx)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(all, func(k Key) bool { return k.Name == name })
		if i < 0 {
			return Refuse(ErrNotFound, "no key is named %.80q", name)
		}
		key := all[i]
		if id != 0 && key.ID != id {
			return Refuse(ErrConflict, "that key was revoked already; the key that is now named %q is a newer one, and was kept", name)
		}
		key.delete(tx)
		tx.Audit(who, ActionRevokeKey, name)
		return endLogins(ctx, tx, keyPrincipal(0, key.ID).loginPrefix())
	})
}

// Authenticate returns the holder of a key, or ErrNotFound.
func (s *Store) Authenticate(ctx context.Context, secret string) (Actor, error) {
	id, err := keyHashes().Find(ctx, s, hashSecret(secret))
	if err != nil {
		return Actor{}, err
	}
	return s.useKey(ctx, id)
}

// AuthenticateSigner returns the holder of the signing key whose secret made a
// signature, or ErrNotFound.
func (s *Store) AuthenticateSigner(ctx context.Context, signedWith func(secret string) bool) (Actor, error) {
	// The second look finds a key that another node has just made.
	for _, from := range []RecordReader{s.CachedRecords(), s.Records()} {
		for secret, err := range signingSecrets().All(ctx, from, "") {
			if err != nil {
				return Actor{}, err
			}
			if signedWith(secret.Value) {
				return s.Authenticate(ctx, secret.Value)
			}
		}
	}
	return Actor{}, ErrNotFound
}

// useKey returns the holder of an entry of keys, and notes that it was used.
func (s *Store) useKey(ctx context.Context, id string) (Actor, error) {
	key, err := keys().Find(ctx, s, id)
	if err != nil {
		return Actor{}, err
	}
	minute := now().Truncate(time.Minute)
	if key.LastUsedAt.Before(minute) {
		// A full disk or an outage must not lock the key's holder out.
		if err := s.noteKeyUse(ctx, id, minute); errors.Is(err, ErrNotFound) {
			return Actor{}, err
		}
	}
	return key.actor(), nil
}

func (s *Store) noteKeyUse(ctx context.Context, id string, minute time.Time) error {
	return s.Update(ctx, func(tx *Tx) error {
		key, err := keys().Get(ctx, tx, id)
		if err == nil && key.LastUsedAt.Before(minute) {
			key.LastUsedAt = minute
			keys().Put(tx, id, key)
		}
		return err
	})
}
