// Package once makes a form that is sent twice do its work once. The second
// request waits for the first, and gets the same result.
package once

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"shorten/internal/cache"
	"shorten/store"
)

// Field is the name of the hidden input that holds a form's token.
const Field = "once"

// NewToken returns a secret for one showing of a form.
func NewToken() string { return rand.Text() }

// A Key names a piece of work. The zero Key names none, and work under it is
// done every time.
type Key [sha256.Size]byte

// NewKey returns the key of a form's token, together with all else that must be
// the same for a request to be a repetition. It is zero if the token is too
// short to be a secret, as when a script sends none.
func NewKey(token string, parts ...string) Key {
	const shortestToken = 26
	if len(token) < shortestToken {
		return Key{}
	}
	return sha256.Sum256(fmt.Appendf(nil, "%q %q", token, parts))
}

// Options set the bounds of a Guard.
type Options[T any] struct {
	Keep     time.Duration // how long a result is kept after its work has ended
	Timeout  time.Duration // how long work may take
	Capacity int           // how many results are kept in memory

	// Receipts are shared with the other nodes. They are nil if there are none.
	Receipts *store.Receipts
	// Abridge, if set, returns the part of a large result that other nodes get.
	Abridge func(T) T
}

// A Guard remembers the results of recent work. T must survive JSON.
type Guard[T any] struct {
	options Options[T]
	results *cache.Cache[Key, T]
}

// New returns a Guard, which takes no memory until it is used.
func New[T any](o Options[T]) *Guard[T] {
	return &Guard[T]{o, cache.New[Key, T](o.Capacity, o.Keep)}
}

// Do returns the result of work, which it calls in the caller's goroutine unless
// that was done under the same key just now. A failure is not remembered, so
// work that fails must have changed nothing.
//
// The work goes on when ctx is cancelled, because a browser that sends a form
// again drops its first request.
func (g *Guard[T]) Do(ctx context.Context, key Key, work func(context.Context) (T, error)) (T, error) {
	if key == (Key{}) {
		return work(ctx)
	}
	return g.results.Load(ctx, key, func(ctx context.Context) (T, error) {
		detached := func() (T, error) {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), g.options.Timeout)
			defer cancel()
			return work(ctx)
		}
		if g.options.Receipts == nil {
			return detached()
		}
		return g.doInCluster(ctx, key, detached)
	})
}

// ErrUnknown means that no work was done under a key just now.
var ErrUnknown = errors.New("this form was not sent before")

// Recall is Do for work that can no longer be begun. It fails with ErrUnknown
// unless it finds a result.
func (g *Guard[T]) Recall(ctx context.Context, key Key) (none T, err error) {
	if key == (Key{}) {
		return none, ErrUnknown
	}
	return g.results.Load(ctx, key, func(ctx context.Context) (T, error) {
		if g.options.Receipts == nil {
			return none, ErrUnknown
		}
		return g.await(ctx, key)
	})
}
