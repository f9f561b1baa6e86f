package store

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"sync/atomic"

	"shorten/store/internal/record"
)

// A document is a small value that an engine keeps as JSON with a checksum.
type document[T any] struct {
	engine Engine
	name   string
	last   atomic.Pointer[parsed[T]]
}

type parsed[T any] struct {
	record []byte
	value  T
}

func (d *document[T]) bind(engine Engine, name string) { d.engine, d.name = engine, name }

// get returns the value, which must not be changed.
func (d *document[T]) get(ctx context.Context, fresh bool) (value T, err error) {
	data, err := d.engine.Document(ctx, d.name, fresh)
	if err != nil {
		return value, err
	}
	if last := d.last.Load(); last != nil && bytes.Equal(last.record, data) {
		return last.value, nil
	}
	if err = DecodeJSON(d.name, data, &value); err == nil {
		d.last.Store(&parsed[T]{data, value})
	}
	return value, err
}

func (d *document[T]) modify(ctx context.Context, edit func(*T) (*Change, error)) error {
	return d.engine.ModifyDocument(ctx, d.name, func(old []byte) ([]byte, *Change, error) {
		var value T
		if err := DecodeJSON(d.name, old, &value); err != nil {
			return nil, nil, err
		}
		change, err := edit(&value)
		if err != nil {
			return nil, nil, err
		}
		data, err := EncodeJSON(value)
		return data, change, err
	})
}

func EncodeJSON(value any) ([]byte, error) {
	text, err := json.Marshal(value)
	return record.AppendChecksum(text, 0, 0), err
}

func DecodeJSON(name string, data []byte, value any) error {
	if data == nil {
		return nil
	}
	if text, ok := record.VerifyChecksum(data, 0); !ok || json.Unmarshal(text, value) != nil {
		return Damagedf("the %s fail their checksum", name)
	}
	return nil
}

// findEntry finds an entry of a document. It looks a second time at the newest
// version, so that what another node has just made works here at once.
func findEntry[T, E any](ctx context.Context, d *document[T], entries func(T) []E, is func(E) bool) (entry E, err error) {
	for _, fresh := range []bool{false, true} {
		value, err := d.get(ctx, fresh)
		if err != nil {
			return entry, err
		}
		all := entries(value)
		if i := slices.IndexFunc(all, is); i >= 0 {
			return all[i], nil
		}
	}
	return entry, ErrNotFound
}
