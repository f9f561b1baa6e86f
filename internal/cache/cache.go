// Package cache holds a bounded number of values in memory.
package cache

import (
	"container/list"
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

// A Cache maps keys to values, and drops the least recently used when it is full. It is
// safe for concurrent use.
type Cache[K comparable, V any] struct {
	capacity int
	life     time.Duration
	loads    singleflight.Group

	mu      sync.Mutex
	entries map[K]*list.Element
	recency list.List // of *entry[K, V], the most recently used first
}

type entry[K, V any] struct {
	key   K
	value V
	added time.Time
}

// New returns a cache of at most capacity values. Each is kept for life, unless that is 0.
func New[K comparable, V any](capacity int, life time.Duration) *Cache[K, V] {
	return &Cache[K, V]{capacity: capacity, life: life, entries: map[K]*list.Element{}}
}

// Len returns how many values the cache holds, which may include expired ones.
func (c *Cache[K, V]) Len() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.entries)
}

// Get returns the value of a key, if it has one.
func (c *Cache[K, V]) Get(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.get(key)
}

// GetOrAdd returns the value of a key. If it has none, it gets the result of create, which
// must be quick.
func (c *Cache[K, V]) GetOrAdd(key K, create func() V) V {
	c.mu.Lock()
	defer c.mu.Unlock()
	value, found := c.get(key)
	if !found {
		value = create()
		c.add(key, value)
	}
	return value
}

// Add stores a value unless its key has one, and reports whether it did.
func (c *Cache[K, V]) Add(key K, value V) (added bool) {
	c.GetOrAdd(key, func() V {
		added = true
		return value
	})
	return added
}

// Load is GetOrAdd for slow work that may fail. Calls for one key share one call of load,
// in the goroutine of the first, and a failure is not kept.
func (c *Cache[K, V]) Load(ctx context.Context, key K, load func(context.Context) (V, error)) (V, error) {
	result, err, _ := c.loads.Do(fmt.Sprintf("%#v", key), func() (any, error) {
		if value, found := c.Get(key); found {
			return value, nil
		}
		value, err := load(ctx)
		if err == nil {
			c.Add(key, value)
		}
		return value, err
	})
	value, _ := result.(V)
	return value, err
}

func (c *Cache[K, V]) get(key K) (none V, found bool) {
	element, found := c.entries[key]
	if !found {
		return none, false
	}
	if c.expired(element) {
		c.remove(element)
		return none, false
	}
	c.recency.MoveToFront(element)
	return element.Value.(*entry[K, V]).value, true
}

func (c *Cache[K, V]) add(key K, value V) {
	c.entries[key] = c.recency.PushFront(&entry[K, V]{key, value, time.Now()})
	for last := c.recency.Back(); last != nil && (len(c.entries) > c.capacity || c.expired(last)); last = c.recency.Back() {
		c.remove(last)
	}
}

func (c *Cache[K, V]) expired(element *list.Element) bool {
	return c.life > 0 && time.Since(element.Value.(*entry[K, V]).added) >= c.life
}

func (c *Cache[K, V]) remove(element *list.Element) {
	delete(c.entries, c.recency.Remove(element).(*entry[K, V]).key)
}
