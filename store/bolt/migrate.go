package bolt

import (
	"errors"
	"fmt"

	"go.etcd.io/bbolt"

	"shorten/store"
)

// oldestFormat is the first format that this program can migrate.
const oldestFormat = 1

// prepare starts every commit until one has succeeded. It migrates an older
// format: every record of format 1 is valid in format 2, so only the version
// changes. It also stores the mark of a backup, which this commit would erase.
func (f *File) prepare(tx *bbolt.Tx) error {
	if f.prepared {
		return nil
	}
	tx.OnCommit(func() { f.prepared = true })
	if mapPages(tx).isSnapshot() {
		if err := setMeta(tx, metaCopy, 1); err != nil {
			return err
		}
	}
	return errors.Join(setMeta(tx, metaVersion, FormatVersion), bucket(tx, bucketMeta).Delete([]byte(metaNew)))
}

// prepareAtOpen makes the first commit at once, for a new or outdated file.
// On a full disk the file is served as it is, and the first commit that succeeds
// migrates it, so no new record lands in an old format.
func (f *File) prepareAtOpen() error {
	err := f.write(func(*txn) error { return nil })
	if errors.Is(err, store.ErrFull) {
		f.log.Warn("the data file will be migrated when there is room", "error", err)
		return nil
	}
	if err != nil {
		return fmt.Errorf("cannot migrate it to format %d: %w", FormatVersion, err)
	}
	return nil
}
