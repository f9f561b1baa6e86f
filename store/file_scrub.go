package store

import (
	"bytes"
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"
)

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
