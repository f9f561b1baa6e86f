package bolt

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"go.etcd.io/bbolt"

	"shorten/store"
	"shorten/store/internal/record"
)

// A recordBucket is the store.RecordReader of one transaction. It returns copies,
// which outlast the transaction.
type recordBucket struct{ tx *bbolt.Tx }

func (b recordBucket) Record(_ context.Context, key string) (store.Record, error) {
	return copyRecord(key, bucket(b.tx, bucketRecords).Get([]byte(key)))
}

func (b recordBucket) Records(_ context.Context, span store.RecordRange) ([]store.Record, error) {
	var page []store.Record
	first, end := span.Bounds()
	size := 0
	c := bucket(b.tx, bucketRecords).Cursor()
	for k, value := c.Seek([]byte(first)); k != nil && string(k) < end && !span.Full(len(page), size); k, value = c.Next() {
		// Callers go on from the last key, so one out of order would make them loop.
		if len(k) > store.MaxRecordKey || string(k) < first {
			return nil, store.Damagedf("the key of a record is malformed")
		}
		r, err := copyRecord(string(k), value)
		if err != nil {
			return nil, err
		}
		page = append(page, r)
		size += len(value)
	}
	return page, nil
}

func copyRecord(key string, value []byte) (store.Record, error) {
	if len(value) > record.MaxSize {
		return store.Record{}, store.Damagedf("a record claims %d bytes", len(value))
	}
	return store.Record{Key: key, Value: bytes.Clone(value)}, nil
}

// readRecords returns the records whose keys start with one of the prefixes. Of a
// file that is not yet migrated, it returns all that the migration will store.
func readRecords(tx *bbolt.Tx, prefixes ...string) (records []store.Record, err error) {
	if isFormat1(tx) {
		return convertDocuments(tx)
	}
	for _, prefix := range prefixes {
		for r, err := range store.AllRecords(context.Background(), recordBucket{tx}, prefix) {
			if err != nil {
				return nil, err
			}
			records = append(records, r)
		}
	}
	return records, nil
}

func isUncached(r store.Record) bool { return !store.IsCached(r.Key) }

// loadRecords fills the cache. It needs no migration, so keys work on a full disk.
func (f *File) loadRecords(tx *bbolt.Tx) error {
	records, err := readRecords(tx, store.CachedPrefix)
	f.records.Replace(slices.DeleteFunc(records, isUncached))
	return err
}

// RecordCache implements Engine.
func (f *File) RecordCache() *store.RecordCache { return &f.records }

// Record implements Engine.
func (f *File) Record(ctx context.Context, key string) (found store.Record, err error) {
	if store.IsCached(key) {
		return f.records.Record(ctx, key)
	}
	err = f.read(func(v *view) (err error) {
		found, err = recordBucket{v.tx}.Record(ctx, key)
		return err
	})
	return found, err
}

// Records implements Engine.
func (f *File) Records(ctx context.Context, span store.RecordRange) (page []store.Record, err error) {
	if store.IsCached(span.Prefix) {
		return f.records.Records(ctx, span)
	}
	err = f.read(func(v *view) (err error) {
		page, err = recordBucket{v.tx}.Records(ctx, span)
		return err
	})
	return page, err
}

// UpdateRecords implements Engine.
func (f *File) UpdateRecords(_ context.Context, update store.RecordUpdate) error {
	errNothingToWrite := errors.New("nothing to write")
	err := f.write(func(t *txn) error {
		writes, change, err := update(recordBucket{t.tx})
		if err != nil {
			return err
		}
		if len(writes) == 0 && change == nil {
			return errNothingToWrite // A job that is refused causes no commit.
		}
		f.writeRecords(t, writes)
		t.putChange(change)
		return nil
	})
	if errors.Is(err, errNothingToWrite) {
		return nil
	}
	return err
}

// record stores what a recorder writes for a link, if there is a recorder.
func (f *File) record(t *txn, recorder store.Recorder, link store.LinkWrite) {
	if recorder == nil {
		return
	}
	writes, err := recorder.Writes(link)
	t.fail(err)
	bucket(t.tx, bucketRecords).FillPercent = 0.9 // Most such records join the end of a queue.
	f.writeRecords(t, writes)
}

// writeRecords stores records, and shows them in the cache once they are committed.
func (f *File) writeRecords(t *txn, writes []store.Record) {
	t.putRecords(writes)
	if cached := slices.DeleteFunc(writes, isUncached); len(cached) > 0 {
		t.tx.OnCommit(func() { f.records.Apply(cached) })
	}
}

func (t *txn) putRecords(writes []store.Record) {
	records := bucket(t.tx, bucketRecords)
	for _, r := range writes {
		if r.Value == nil {
			t.delete(records, []byte(r.Key))
		} else {
			t.put(records, []byte(r.Key), r.Value)
		}
	}
}
