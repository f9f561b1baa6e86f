package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"
)

// A Collection is a named set of values of one type, each stored as JSON in a
// record of its own. It needs no declaring: engines store, verify, back up and
// restore whatever records there are. Its keys are UTF-8, and sort by their bytes.
//
// The compiler makes each method again for each T, with two wrappers around it. The
// methods are not inlined, since the copies in those would only swell the executable.
type Collection[T any] struct {
	// Name holds no slash. It is stored, and so is Cached, so neither may change.
	Name string
	// Cached keeps the whole collection in every node's memory. It suits what is
	// small and read often. Values that are read outside a Tx are then shared
	// between callers, so their slices and maps must not be changed.
	Cached bool
	// Revocable makes a deletion outlast the restore of an older backup. It suits
	// what grants access. A key of such a collection must never be used again,
	// and a record that refers to one must expect it to be gone.
	Revocable bool
}

// An Entry is a value of a collection with its key.
type Entry[T any] struct {
	Key   string
	Value T
}

// NumberKey returns a key that sorts as the number does.
func NumberKey(n uint64) string { return fmt.Sprintf("%020d", n) }

//go:noinline
func (c Collection[T]) recordKey(key string) string {
	if c.Cached {
		return CachedPrefix + c.Name + "/" + key
	}
	return uncachedPrefix + c.Name + "/" + key
}

// Get returns the value under a key, or ErrNotFound.
//
//go:noinline
func (c Collection[T]) Get(ctx context.Context, from RecordReader, key string) (value T, err error) {
	found, err := from.Record(ctx, c.recordKey(key))
	if err != nil {
		return value, err
	}
	return decodeRecord[T](found)
}

// GetOrZero is like Get, but returns the zero value where there is none.
//
//go:noinline
func (c Collection[T]) GetOrZero(ctx context.Context, from RecordReader, key string) (T, error) {
	value, err := c.Get(ctx, from, key)
	if errors.Is(err, ErrNotFound) {
		return value, nil
	}
	return value, err
}

// Find is the Get for checks of access. A value that this node has cached costs
// no I/O, and is found in an outage too. One that another node has just made is
// found at once, and one that it has changed or deleted follows within a second.
//
//go:noinline
func (c Collection[T]) Find(ctx context.Context, s *Store, key string) (T, error) {
	found, cached := s.engine.RecordCache().get(c.recordKey(key))
	if !cached {
		return c.Get(ctx, s.Records(), key)
	}
	return decodeRecord[T](found)
}

// Page returns up to limit entries whose keys start with prefix and sort after
// the key after, in order. A page of large values is shorter, so only an empty
// one marks the end.
//
//go:noinline
func (c Collection[T]) Page(ctx context.Context, from RecordReader, prefix, after string, limit int) ([]Entry[T], error) {
	span := RecordRange{Prefix: c.recordKey(prefix), Limit: limit}
	if after != "" {
		span.After = c.recordKey(after)
	}
	records, err := from.Records(ctx, span)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry[T], len(records))
	for i, r := range records {
		if entries[i], err = c.entry(r); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// All returns the entries whose keys start with prefix, in order. It reads a page
// at a time, and holds nothing while the caller works. An error comes last.
//
//go:noinline
func (c Collection[T]) All(ctx context.Context, from RecordReader, prefix string) iter.Seq2[Entry[T], error] {
	return func(yield func(Entry[T], error) bool) {
		for r, err := range AllRecords(ctx, from, c.recordKey(prefix)) {
			var entry Entry[T]
			if err == nil {
				entry, err = c.entry(r)
			}
			if !yield(entry, err) || err != nil {
				return
			}
		}
	}
}

// List returns all the entries whose keys start with prefix. They must be few.
//
//go:noinline
func (c Collection[T]) List(ctx context.Context, from RecordReader, prefix string) ([]Entry[T], error) {
	var entries []Entry[T]
	for entry, err := range c.All(ctx, from, prefix) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

//go:noinline
func (c Collection[T]) entry(r Record) (Entry[T], error) {
	value, err := decodeRecord[T](r)
	return Entry[T]{Key: strings.TrimPrefix(r.Key, c.recordKey("")), Value: value}, err
}

// Put stores a value when w is committed. A key or a value past the limits of a
// record fails the commit.
//
//go:noinline
func (c Collection[T]) Put(w RecordWriter, key string, value T) {
	text, err := json.Marshal(value)
	if err != nil {
		w.fail(err)
		return
	}
	w.write(newRecord(c.recordKey(key), text))
}

// Delete removes the value under a key, if there is one, when w is committed.
//
//go:noinline
func (c Collection[T]) Delete(w RecordWriter, key string) {
	w.write(Record{Key: c.recordKey(key)})
	if c.Revocable {
		revocations().Put(w, c.recordKey(key), struct{}{})
	}
}

// Records returns the reader of the newest records of every collection.
func (s *Store) Records() RecordReader { return s.engine }

// CachedRecords returns the reader of this node's copy of the Cached collections.
// It costs no I/O and works in an outage. A write on another node may take a
// second to show in it.
func (s *Store) CachedRecords() *RecordCache { return s.engine.RecordCache() }
