package store

import (
	"context"
	"crypto/rand"
	"errors"
)

// The changes of shares in the audit list. The Change's Key is the link's code.
const (
	ActionShare   Action = "share"
	ActionUnshare Action = "unshare"
)

// shares leads from the hash of a share's token to its link's ID.
func shares() Collection[uint64] { return Collection[uint64]{Name: "shares", Revocable: true} }

// shareTokens holds the token of each shared link, under the NumberKey of its ID. After a
// restore it may hold one that has been revoked.
func shareTokens() Collection[string] { return Collection[string]{Name: "share-tokens"} }

func shareToken(ctx context.Context, from RecordReader, link uint64) (string, error) {
	token, err := shareTokens().Get(ctx, from, NumberKey(link))
	if err == nil {
		_, err = shares().Get(ctx, from, hashSecret(token))
	}
	if errors.Is(err, ErrNotFound) {
		return "", Refuse(ErrNotFound, "the link's clicks are not shared")
	}
	return token, err
}

// ShareToken returns the secret that shows a link's clicks, or ErrNotFound.
func (s *Store) ShareToken(ctx context.Context, link uint64) (string, error) {
	return shareToken(ctx, s.Records(), link)
}

// Share returns the secret that shows a link's clicks, and makes one if there is none.
func (s *Store) Share(ctx context.Context, who Actor, l *Link) (token string, err error) {
	err = s.Update(ctx, func(tx *Tx) (err error) {
		if token, err = shareToken(ctx, tx, l.ID); !errors.Is(err, ErrNotFound) {
			return err
		}
		token = rand.Text()
		shares().Put(tx, hashSecret(token), l.ID)
		shareTokens().Put(tx, NumberKey(l.ID), token)
		tx.Audit(who, ActionShare, l.Code)
		return nil
	})
	return token, err
}

// Unshare revokes a link's secret for good, or fails with ErrNotFound.
func (s *Store) Unshare(ctx context.Context, who Actor, l *Link) error {
	return s.Update(ctx, func(tx *Tx) error {
		token, err := shareToken(ctx, tx, l.ID)
		if err != nil {
			return err
		}
		shares().Delete(tx, hashSecret(token))
		shareTokens().Delete(tx, NumberKey(l.ID))
		tx.Audit(who, ActionUnshare, l.Code)
		return nil
	})
}

// SharedLink returns the link whose clicks a token shows. It fails with ErrNotFound if the
// token is unknown or revoked, and while the link is deleted.
func (s *Store) SharedLink(ctx context.Context, token string) (Link, error) {
	id, err := shares().Get(ctx, s.Records(), hashSecret(token))
	if err != nil {
		return Link{}, err
	}
	links, err := s.LinksByID(ctx, []uint64{id})
	if err != nil {
		return Link{}, err
	}
	if links[id] == nil || links[id].Deleted {
		return Link{}, ErrNotFound
	}
	return *links[id], nil
}
