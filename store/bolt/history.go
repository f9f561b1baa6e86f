package bolt

import (
	"bytes"
	"cmp"
	"context"
	"math"

	"go.etcd.io/bbolt"

	"shorten/store"
)

func (t *txn) putChange(c *store.Change) {
	if c == nil {
		return
	}
	changes := appending(t.tx, bucketChanges)
	c.ID = t.next(changes)
	t.put(changes, key(c.ID), c.AppendRecord(nil))
	if c.Link != 0 {
		t.put(bucket(t.tx, bucketHistory), pairKey(c.Link, c.ID), nil)
	}
}

// Changes implements Engine.
func (f *File) Changes(_ context.Context, link, before uint64, limit int) (found []store.Change, err error) {
	err = f.read(func(v *view) error {
		changes := bucket(v.tx, bucketChanges)
		cursor, prefix := changes.Cursor(), []byte(nil)
		if link != 0 {
			cursor, prefix = bucket(v.tx, bucketHistory).Cursor(), key(link)
		}
		k, _ := seekBefore(cursor, append(prefix, key(cmp.Or(before, math.MaxUint64))...))
		for ; k != nil && bytes.HasPrefix(k, prefix) && len(found) < limit; k, _ = cursor.Prev() {
			var c store.Change
			if err := c.ReadRecord(number(k[len(prefix):]), changes.Get(k[len(prefix):])); err != nil {
				return err
			}
			found = append(found, c)
		}
		return nil
	})
	return found, err
}

// seekBefore moves to the last key below end.
func seekBefore(c *bbolt.Cursor, end []byte) (k, value []byte) {
	if k, _ = c.Seek(end); k == nil {
		return c.Last()
	}
	return c.Prev()
}

func (t *txn) eraseHistory(link uint64) {
	for _, k := range t.deleteRange(bucket(t.tx, bucketHistory), key(link), key(link+1)) {
		t.delete(bucket(t.tx, bucketChanges), k[8:])
	}
}
