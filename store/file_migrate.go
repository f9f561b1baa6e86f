package store

import (
	"errors"
	"fmt"

	bolt "go.etcd.io/bbolt"
)

// oldestFormat is the first format that this program can migrate.
const oldestFormat = 1

// migrate brings a file of an older format up to date. Every record of format 1
// is valid in format 2, so only the version changes, in one atomic commit.
func migrate(tx *bolt.Tx) error { return setMeta(tx, metaVersion, FormatVersion) }

// migrateAtOpen makes an empty commit, which starts with migrate as long as the
// file is outdated. On a full disk the file is served as it is, and the first
// commit that succeeds migrates it, so no new record lands in an old format.
func (f *File) migrateAtOpen() error {
	if !f.outdated {
		return nil
	}
	err := f.write(func(*txn) error { return nil })
	if errors.Is(err, ErrFull) {
		f.log.Warn("the data file will be migrated when there is room", "error", err)
		return nil
	}
	if err != nil {
		return fmt.Errorf("cannot migrate it to format %d: %w", FormatVersion, err)
	}
	return nil
}
