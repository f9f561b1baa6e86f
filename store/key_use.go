package store

import (
	"context"
	"errors"
	"time"
)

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
	return s.holderOf(ctx, &key)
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

// holderOf returns who acts by a key. A user's key has no right that the user lacks now.
func (s *Store) holderOf(ctx context.Context, k *Key) (Actor, error) {
	if k.User == 0 {
		a := Actor{Name: k.Name, Role: k.Role, Key: k.ID}
		if k.Role.NeedsOwner() {
			a.Owner = keyOwner(k.ID)
		}
		return a, nil
	}
	a, err := s.currentActor(ctx, NumberKey(k.User))
	if err != nil {
		return Actor{}, err
	}
	a.Role, a.Key, a.Limited = k.RoleUnder(a.Role), k.ID, k.Role != ""
	return a, nil
}
