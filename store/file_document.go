package store

import (
	"bytes"
	"context"
	"maps"

	bolt "go.etcd.io/bbolt"
)

func (f *File) loadDocuments(tx *bolt.Tx) error {
	documents := map[string][]byte{}
	f.documents.Store(&documents)
	return bucket(tx, bucketDocuments).ForEach(func(name, record []byte) error {
		if len(record) > longestRecord {
			return damaged("a document claims %d bytes", len(record))
		}
		documents[string(name)] = bytes.Clone(record)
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
func (f *File) ModifyDocument(_ context.Context, name string, edit func([]byte) ([]byte, *Change, error)) error {
	f.editingDocuments.Lock()
	defer f.editingDocuments.Unlock()
	documents := f.Documents()
	record, change, err := edit(documents[name])
	// A server must be able to start on a full disk, with the settings it had.
	if err != nil || change == nil && bytes.Equal(record, documents[name]) {
		return err
	}
	err = f.write(func(t *txn) error {
		t.put(bucket(t.tx, bucketDocuments), []byte(name), record)
		t.putChange(change)
		return nil
	})
	if err == nil {
		documents[name] = record
		f.documents.Store(&documents)
	}
	return err
}
