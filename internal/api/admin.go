package api

import (
	"time"

	"shorten/store"
)

// A Key is an API key. Its Secret is shown only when it is made.
type Key struct {
	Name       string     `json:"name"`
	Role       store.Role `json:"role"`
	CreatedAt  time.Time  `json:"created_at"`
	LastUsedAt *time.Time `json:"last_used_at"`
	Secret     string     `json:"key,omitempty"`
}

// NewKey asks for a key. The role is create unless one is given.
type NewKey struct {
	Name string     `json:"name"`
	Role store.Role `json:"role,omitempty"`
}

// KeyList is every key.
type KeyList struct {
	Keys []Key `json:"keys"`
}

// A Login is a one-time sign-in link.
type Login struct {
	URL       string    `json:"url"`
	ExpiresAt time.Time `json:"expires_at"`
}
