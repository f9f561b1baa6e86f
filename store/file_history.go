package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	bolt "go.etcd.io/bbolt"
)

func (t *txn) putChange(c *Change) {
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
func (f *File) Changes(_ context.Context, link, before uint64, limit int) (found []Change, err error) {
	err = f.read(func(v *view) error {
		changes := bucket(v.tx, bucketChanges)
		cursor, prefix := changes.Cursor(), []byte(nil)
		if link != 0 {
			cursor, prefix = bucket(v.tx, bucketHistory).Cursor(), key(link)
		}
		k, _ := seekBefore(cursor, append(prefix, key(cmp.Or(before, math.MaxUint64))...))
		for ; k != nil && bytes.HasPrefix(k, prefix) && len(found) < limit; k, _ = cursor.Prev() {
			var c Change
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
func seekBefore(c *bolt.Cursor, end []byte) (k, value []byte) {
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

var errOldReaders = errors.New("a reader still needs the free pages")

// scrub zeroes the free pages, where bbolt leaves what was erased.
func (f *File) scrub() error {
	for {
		err := f.write(func(t *txn) error {
			for range 20 {
				if f.readers.upToDate() {
					return f.zeroFreePages(t.tx)
				}
				time.Sleep(time.Millisecond)
			}
			return errOldReaders
		})
		if !errors.Is(err, errOldReaders) {
			return err
		}
		time.Sleep(200 * time.Millisecond)
	}
}

func (f *File) zeroFreePages(tx *bolt.Tx) error {
	size := f.db.Info().PageSize
	zeros, page := make([]byte, size), make([]byte, size)
	for id := 2; ; id++ {
		info, err := tx.Page(id)
		if info == nil {
			return err
		}
		if info.Type != "free" {
			id += info.OverflowCount
			continue
		}
		offset := int64(id) * int64(size)
		if _, err = f.file.ReadAt(page, offset); err == nil && !bytes.Equal(page, zeros) {
			_, err = f.file.WriteAt(zeros, offset)
		}
		if err != nil {
			return DiskError(err)
		}
	}
}
