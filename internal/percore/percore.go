// Package percore gives each core a copy of what every request writes. Cores that write
// to the same memory wait for each other, with a lock or without.
package percore

import (
	"iter"
	"sync"
	"sync/atomic"
)

const copies = 16

// A Set holds several values of T. Two cores may still get the same one, so each value
// needs a lock or must be atomic. The zero Set holds zero values.
type Set[T any] struct {
	values [copies]struct {
		_     [128]byte // keeps neighbours out of each other's lines of the processor's cache
		value T
	}
	// A Pool is the only storage that Go keeps for each core. The runtime holds on to every
	// Pool for two collections, so this one lies apart and has only indexes. Otherwise it
	// would keep alive whatever the Set is a part of.
	held  atomic.Pointer[sync.Pool]
	dealt atomic.Uint32
}

// Local returns the value that this core has most likely used last.
func (s *Set[T]) Local() *T {
	held := s.held.Load()
	if held == nil {
		s.held.CompareAndSwap(nil, new(sync.Pool))
		held = s.held.Load()
	}
	index := held.Get()
	if index == nil {
		index = s.dealt.Add(1) % copies
	}
	held.Put(index)
	return &s.values[index.(uint32)].value
}

// All yields every value, always in the same order.
func (s *Set[T]) All() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for i := range s.values {
			if !yield(&s.values[i].value) {
				return
			}
		}
	}
}

// A Counter counts events on many cores at once.
type Counter struct{ parts Set[atomic.Uint64] }

// Add counts n events.
func (c *Counter) Add(n uint64) { c.parts.Local().Add(n) }

// Load returns the count, which includes every Add that has returned.
func (c *Counter) Load() (count uint64) {
	for part := range c.parts.All() {
		count += part.Load()
	}
	return count
}
