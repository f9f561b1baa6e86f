package store

import (
	"crypto/hmac"
	"crypto/sha256"
)

// DerivedKey returns a secret key for one purpose. It is the same on every node
// and after a restart, and tells nothing of the secret of the codes.
func (s *Store) DerivedKey(purpose string) [sha256.Size]byte {
	mac := hmac.New(sha256.New, s.engine.Codes().Secret)
	mac.Write([]byte(purpose))
	return [sha256.Size]byte(mac.Sum(nil))
}
