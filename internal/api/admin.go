package api

import "time"

// A Login is a one-time sign-in link.
type Login struct {
	URL       string    `json:"url"`
	ExpiresAt time.Time `json:"expires_at"`
}
