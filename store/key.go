package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
)

// The limits of keys.
const (
	MaxKeys    = 1000
	MaxKeyName = 64
)

// A Key is an API key, without its secret.
type Key struct {
	ID         uint64    `json:"id"` // never used twice, so that a new key inherits no links
	Name       string    `json:"name"`
	Role       Role      `json:"role"`
	Hash       string    `json:"hash"`
	Signing    bool      `json:"signing,omitempty"` // whether the keyring holds its secret
	CreatedAt  time.Time `json:"created_at"`
	LastUsedAt time.Time `json:"last_used_at,omitzero"` // to the minute
}

type Keyring struct {
	LastID uint64 `json:"last_id"`
	Keys   []Key  `json:"keys"`

	// Secrets holds the secrets of the signing keys by their IDs. They are kept
	// apart so that no Key that leaves the store can carry one.
	Secrets map[uint64]string `json:"secrets,omitempty"`
}

func (r *Keyring) keepSecret(id uint64, secret string) {
	if r.Secrets == nil {
		r.Secrets = map[uint64]string{}
	}
	r.Secrets[id] = secret
}

func (k *Key) actor() Actor {
	a := Actor{Name: k.Name, Role: k.Role, Key: k.ID}
	if k.Role == RoleCreate {
		a.Owner = Strangers + Owner(k.ID)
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
func (s *Store) Keys(ctx context.Context) ([]Key, error) {
	ring, err := s.keys.get(ctx, true)
	return slices.Clone(ring.Keys), err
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
	if err := validateKey(name, key.Role); err != nil {
		return Key{}, "", err
	}
	secret := newSecret()
	key.Hash, key.CreatedAt = hashSecret(secret), second(now())
	err := s.keys.modify(ctx, func(ring *Keyring) (*Change, error) {
		if slices.ContainsFunc(ring.Keys, func(k Key) bool { return k.Name == name }) {
			return nil, &Refusal{ErrConflict, "name", "a key named " + name + " exists"}
		}
		if len(ring.Keys) >= MaxKeys {
			return nil, Invalid("name", "there are %d keys, which is the limit; revoke one first", MaxKeys)
		}
		ring.LastID++
		key.ID = ring.LastID
		ring.Keys = append(ring.Keys, key)
		if key.Signing {
			ring.keepSecret(key.ID, secret)
		}
		return &Change{At: now(), By: who.Name, Action: ActionAddKey, Key: name}, nil
	})
	return key, secret, err
}

func validateKey(name string, role Role) error {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.@ ", r)
	}
	switch {
	case strings.Trim(name, ". ") == "" || name != strings.TrimSpace(name) || strings.ContainsFunc(name, odd):
		return Invalid("name", "a key needs a name of letters, digits, inner spaces and - _ . @")
	case name == LocalName || name == StrangerName:
		return Invalid("name", "histories use the name %q for callers with no key; choose another", name)
	case !slices.Contains(KeyRoles(), role):
		return Invalid("role", "the role must be admin, create or read, not %.40q", role)
	}
	return validateText("name", "the name", name, MaxKeyName)
}

// RevokeKey ends a key, and the sign-ins that were made with it.
func (s *Store) RevokeKey(ctx context.Context, who Actor, name string) error {
	return s.RevokeKeyWithID(ctx, who, name, 0)
}

// RevokeKeyWithID is like RevokeKey, but spares a key that took the name after
// the caller saw the key with this ID. The ID 0 matches any key.
func (s *Store) RevokeKeyWithID(ctx context.Context, who Actor, name string, id uint64) error {
	return s.keys.modify(ctx, func(ring *Keyring) (*Change, error) {
		i := slices.IndexFunc(ring.Keys, func(k Key) bool { return k.Name == name })
		if i < 0 {
			return nil, Refuse(ErrNotFound, "no key is named %.80q", name)
		}
		if id != 0 && ring.Keys[i].ID != id {
			return nil, Refuse(ErrConflict, "that key was revoked already; the key that is now named %q is a newer one, and was kept", name)
		}
		delete(ring.Secrets, ring.Keys[i].ID)
		ring.Keys = slices.Delete(ring.Keys, i, i+1)
		return &Change{At: now(), By: who.Name, Action: ActionRevokeKey, Key: name}, nil
	})
}

// Authenticate returns the holder of a key, or ErrNotFound.
func (s *Store) Authenticate(ctx context.Context, secret string) (Actor, error) {
	hash := hashSecret(secret)
	return s.useKey(ctx, func(k Key) bool { return k.Hash == hash })
}

// AuthenticateSigner returns the holder of the signing key whose secret made a
// signature, or ErrNotFound.
func (s *Store) AuthenticateSigner(ctx context.Context, signedWith func(secret string) bool) (Actor, error) {
	secrets := func(ring Keyring) []string { return slices.Collect(maps.Values(ring.Secrets)) }
	secret, err := findEntry(ctx, &s.keys, secrets, signedWith)
	if err != nil {
		return Actor{}, err
	}
	return s.Authenticate(ctx, secret)
}

func (s *Store) useKey(ctx context.Context, is func(Key) bool) (Actor, error) {
	key, err := findEntry(ctx, &s.keys, func(ring Keyring) []Key { return ring.Keys }, is)
	if err != nil {
		return Actor{}, err
	}
	if minute := now().Truncate(time.Minute); key.LastUsedAt.Before(minute) {
		// A full disk must not lock the key's holder out.
		_ = s.keys.modify(ctx, func(ring *Keyring) (*Change, error) {
			i := slices.IndexFunc(ring.Keys, is)
			if i < 0 || !ring.Keys[i].LastUsedAt.Before(minute) {
				return nil, ErrUnchanged
			}
			ring.Keys[i].LastUsedAt = minute
			return nil, nil
		})
	}
	return key.actor(), nil
}
