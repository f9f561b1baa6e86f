// Package cache holds a bounded number of values in memory.
//
// All caches share one instantiation of otter's generic types, because each further one
// adds almost half a megabyte to the executable.
package cache

import (
	"context"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"
)

// A Cache maps keys to values, and drops the least useful when it is full. It takes no
// memory until it is used, and is safe for concurrent use.
type Cache[K comparable, V any] struct {
	entries func() *otter.Cache[any, any]
}

// New returns a cache of at most capacity values. Each is kept for life, unless that is 0.
func New[K comparable, V any](capacity int, life time.Duration) Cache[K, V] {
	return Cache[K, V]{sync.OnceValue(func() *otter.Cache[any, any] {
		options := otter.Options[any, any]{MaximumSize: capacity}
		if life > 0 {
			options.ExpiryCalculator = otter.ExpiryWriting[any, any](life)
		}
		return otter.Must(&options)
	})}
}

// Get returns the value of a key, if it has one.
func (c Cache[K, V]) Get(key K) (V, bool) {
	entry, found := c.entries().GetIfPresent(key)
	value, _ := entry.(V)
	return value, found
}

// GetOrAdd returns the value of a key. If it has none, it gets the result of create.
func (c Cache[K, V]) GetOrAdd(key K, create func() V) V {
	entry, _ := c.entries().ComputeIfAbsent(key, func() (any, bool) { return create(), false })
	value, _ := entry.(V)
	return value
}

// Add stores a value unless its key has one, and reports whether it did.
func (c Cache[K, V]) Add(key K, value V) bool {
	_, added := c.entries().SetIfAbsent(key, value)
	return added
}

// Load is GetOrAdd for slow work that may fail. Calls for one key share one call of load,
// and a failure is not kept.
func (c Cache[K, V]) Load(ctx context.Context, key K, load func(context.Context) (V, error)) (V, error) {
	entry, err := c.entries().Get(ctx, key, otter.LoaderFunc[any, any](func(ctx context.Context, _ any) (any, error) { return load(ctx) }))
	value, _ := entry.(V)
	return value, err
}
