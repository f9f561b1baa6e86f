package service

import (
	"context"
	"crypto/sha256"

	"shorten/store"
)

// This file has what the HTTP packages keep in the store for their own needs. No
// caller can ask for any of it, so no rights are checked.

// Scratch returns an empty file for an upload.
func (s *Service) Scratch() (store.TempFile, error) { return s.store.Scratch() }

// DerivedKey returns a secret key for one purpose, which is the same on every node.
func (s *Service) DerivedKey(purpose string) [sha256.Size]byte { return s.store.DerivedKey(purpose) }

// Receipts returns a list that this node shares with the others of its cluster.
// It is nil where there can be no others.
func (s *Service) Receipts(name string) *store.Receipts {
	if _, err := s.store.Backups(); err == nil {
		return nil
	}
	return s.store.Receipts(name)
}

// Certificate returns what the ACME client keeps under a name, or nil.
func (s *Service) Certificate(ctx context.Context, name string) ([]byte, error) {
	return s.store.Certificate(ctx, name)
}

// SetCertificate keeps data for the ACME client, or forgets it if it is nil.
func (s *Service) SetCertificate(ctx context.Context, name string, data []byte) error {
	return s.store.SetCertificate(ctx, name, data)
}
