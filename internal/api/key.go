package api

import (
	"time"

	"shorten/store"
)

// A Key is an API key. Its Secret is shown only when it is made.
type Key struct {
	ID         uint64     `json:"id"` // Unlike the name, it is never used again.
	Name       string     `json:"name"`
	Role       store.Role `json:"role"`
	YOURLS     bool       `json:"yourls"` // whether it can make YOURLS's timed signatures
	CreatedAt  time.Time  `json:"created_at"`
	LastUsedAt *time.Time `json:"last_used_at"`
	Secret     string     `json:"key,omitempty"`
}

// NewKey asks for a key. The role is create unless one is given.
type NewKey struct {
	Name string     `json:"name"`
	Role store.Role `json:"role,omitempty"`

	// YOURLS makes the server keep the secret itself, which it needs to check
	// YOURLS's timed signatures. Such a key must have the role create.
	YOURLS bool `json:"yourls,omitempty"`
}

// KeyList is every key.
type KeyList struct {
	Keys []Key `json:"keys"`
}
