package bolt

import (
	"bytes"
	"context"
	"errors"
	"time"

	"go.etcd.io/bbolt"

	"shorten/store"
)

var errOldReaders = errors.New("a reader still needs the free pages")

// scrub zeroes the free pages, where bbolt leaves what was erased. The file
// remembers that a scrub is owed until one has succeeded.
func (f *File) scrub(ctx context.Context) error {
	f.scrubbing.Add(1)
	defer f.scrubbing.Add(-1)
	for {
		if err := f.write(f.scrubIn); !errors.Is(err, errOldReaders) {
			return err
		}
		select {
		case <-time.After(200 * time.Millisecond):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// scrubIn is one attempt. It fails with errOldReaders while a reader may still see the free pages.
func (f *File) scrubIn(t *txn) error {
	for waits := 0; !f.readers.upToDate(); waits++ {
		if waits == 20 {
			return errOldReaders
		}
		time.Sleep(time.Millisecond)
	}
	if err := f.zeroFreePages(t.tx); err != nil {
		return err
	}
	// The pages of a purge in this very commit are not free yet.
	if meta(t.tx, metaScrub) != uint64(t.tx.ID()) {
		t.fail(setMeta(t.tx, metaScrub, 0))
	}
	return nil
}

// scrubIfOwed makes up for a scrub that failed, or that a crash cut short.
func (f *File) scrubIfOwed(ctx context.Context) error {
	var owed bool
	err := f.read(func(v *view) error {
		owed = meta(v.tx, metaScrub) != 0
		return nil
	})
	if err != nil || !owed {
		return err
	}
	return f.scrub(ctx)
}

func (f *File) zeroFreePages(tx *bbolt.Tx) error {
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
		_, err = f.file.ReadAt(page, offset)
		if err == nil && !bytes.Equal(page, zeros) {
			_, err = f.file.WriteAt(zeros, offset)
		}
		if err != nil {
			return store.DiskError(err)
		}
	}
}
