package api

import (
	"time"

	"shorten/store"
)

// A Key is an API key. Its Secret is shown only when it is made or rotated.
type Key struct {
	ID         uint64     `json:"id"` // Unlike the name, it is never used again.
	Name       string     `json:"name"`
	User       string     `json:"user,omitempty"` // whom it acts as
	Role       store.Role `json:"role"`           // as its user's role limits it now
	YOURLS     bool       `json:"yourls"`         // whether it can make YOURLS's timed signatures
	CreatedAt  time.Time  `json:"created_at"`
	LastUsedAt *time.Time `json:"last_used_at"`
	Secret     string     `json:"key,omitempty"`
}

// NewKey asks for a key. With no role, a user's key has whatever role the user has,
// and any other has the role create.
type NewKey struct {
	Name string     `json:"name"`
	User string     `json:"user,omitempty"`
	Role store.Role `json:"role,omitempty"`

	// YOURLS makes the server keep the secret itself, which it needs to check
	// YOURLS's timed signatures. Such a key must have the role create.
	YOURLS bool `json:"yourls,omitempty"`
}

// A KeyRef names a key. User may be empty for the caller's own key, and for an admin
// wherever the name alone is clear.
type KeyRef struct {
	User, Name string
	ID         uint64 // if set, an operation fails if the name has passed to another key
}

// KeyList is every key.
type KeyList struct {
	Keys []Key `json:"keys"`
}
