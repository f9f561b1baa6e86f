package store

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
)

// A RecordCache is a RecordReader in memory. An engine keeps its node's copy of
// the Cached collections in one. The zero value is empty, and all methods may be
// called at the same time.
type RecordCache struct {
	mu    sync.RWMutex
	byKey map[string]Record
	keys  []string // sorted

	version atomic.Uint64
}

// Version changes whenever the records do. It takes no lock, so a hot path can keep
// what it has derived from the records until then. Read it before the records.
func (c *RecordCache) Version() uint64 { return c.version.Load() }

// Apply makes writes show, all at once and in order.
func (c *RecordCache) Apply(writes []Record) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.apply(writes)
}

// Replace is like Apply, but drops all other records. It is quickest if they are sorted.
func (c *RecordCache) Replace(records []Record) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byKey, c.keys = nil, nil
	c.apply(records)
}

func (c *RecordCache) apply(writes []Record) {
	c.version.Add(1)
	if c.byKey == nil {
		c.byKey = make(map[string]Record, len(writes))
	}
	for _, r := range writes {
		i, known := slices.BinarySearch(c.keys, r.Key)
		if r.Value == nil {
			if known {
				c.keys = slices.Delete(c.keys, i, i+1)
				delete(c.byKey, r.Key)
			}
			continue
		}
		if !known {
			c.keys = slices.Insert(c.keys, i, r.Key)
		}
		r.decoded = new(atomic.Value)
		c.byKey[r.Key] = r
	}
}

func (c *RecordCache) get(key string) (Record, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	r, known := c.byKey[key]
	return r, known
}

// Record implements RecordReader.
func (c *RecordCache) Record(_ context.Context, key string) (Record, error) {
	r, _ := c.get(key)
	return r, nil
}

// Records implements RecordReader.
func (c *RecordCache) Records(_ context.Context, span RecordRange) ([]Record, error) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	first, end := span.Bounds()
	start, _ := slices.BinarySearch(c.keys, first)
	var page []Record
	bytes := 0
	for _, key := range c.keys[start:] {
		if key >= end || span.Full(len(page), bytes) {
			break
		}
		page = append(page, c.byKey[key])
		bytes += len(c.byKey[key].Value)
	}
	return page, nil
}
