package bolt

import (
	"bytes"
	"context"
	"maps"

	"go.etcd.io/bbolt"

	"shorten/store"
	"shorten/store/internal/record"
)

func (f *File) loadDocuments(tx *bbolt.Tx) error {
	documents := map[string][]byte{}
	f.documents.Store(&documents)
	return bucket(tx, bucketDocuments).ForEach(func(name, data []byte) error {
		if len(data) > record.MaxSize {
			return store.Damagedf("a document claims %d bytes", len(data))
		}
		documents[string(name)] = bytes.Clone(data)
		return nil
	})
}

// Documents returns every document by name.
func (f *File) Documents() map[string][]byte { return maps.Clone(*f.documents.Load()) }

// Document implements Engine.
func (f *File) Document(_ context.Context, name string, _ bool) ([]byte, error) {
	return (*f.documents.Load())[name], nil
}

// ModifyDocument implements Engine.
func (f *File) ModifyDocument(_ context.Context, name string, edit func([]byte) ([]byte, *store.Change, error)) error {
	f.editingDocuments.Lock()
	defer f.editingDocuments.Unlock()
	documents := f.Documents()
	data, change, err := edit(documents[name])
	// A server must be able to start on a full disk, with the settings it had.
	if err != nil || change == nil && bytes.Equal(data, documents[name]) {
		return err
	}
	err = f.write(func(t *txn) error {
		t.put(bucket(t.tx, bucketDocuments), []byte(name), data)
		t.putChange(change)
		return nil
	})
	if err == nil {
		documents[name] = data
		f.documents.Store(&documents)
	}
	return err
}
