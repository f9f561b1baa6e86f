package bolt

import (
	"errors"
	"fmt"
	"time"

	"go.etcd.io/bbolt"

	"shorten/store"
)

// oldestFormat is the first format that this program can migrate.
const oldestFormat = 1

func isFormat1(tx *bbolt.Tx) bool { return meta(tx, metaVersion) == 1 }

// migrate brings a file up to FormatVersion, within a transaction, so that a crash
// or a full disk leaves the old format whole. Links and changes of format 1 are
// valid as they are, so its time does not grow with them.
func migrate(tx *bbolt.Tx) error {
	if !isFormat1(tx) {
		return nil
	}
	records, err := convertDocuments(tx)
	if err != nil {
		return err
	}
	t := &txn{view: view{tx: tx, pages: mapPages(tx)}}
	for _, name := range store.DocumentNames() {
		t.delete(bucket(tx, bucketRecords), []byte(name))
	}
	t.putRecords(records)
	_, err = tx.CreateBucketIfNotExists([]byte(bucketRollups))
	t.fail(err)
	t.fail(setMeta(tx, metaVersion, FormatVersion))
	return t.err
}

// convertDocuments returns the records that a file of format 1 will have.
func convertDocuments(tx *bbolt.Tx) ([]store.Record, error) {
	// Without its settings, the file's links would pass to other domains.
	if err := checkNames(tx, bucketRecords, store.DocumentNames()); err != nil {
		return nil, err
	}
	documents := map[string][]byte{}
	for _, name := range store.DocumentNames() {
		documents[name] = bucket(tx, bucketRecords).Get([]byte(name))
	}
	return store.ConvertDocuments(documents)
}

// prepare starts every commit until one has succeeded. It refuses a file whose entries a write
// would replace, migrates an older format, and stores the mark of a backup, which this commit would erase.
func (f *File) prepare(tx *bbolt.Tx) error {
	if f.prepared {
		return nil
	}
	if err := checkSequences(tx); err != nil {
		return err
	}
	tx.OnCommit(func() { f.prepared = true })
	if mapPages(tx).isSnapshot() {
		if err := setMeta(tx, metaCopy, 1); err != nil {
			return err
		}
	}
	return errors.Join(migrate(tx), bucket(tx, bucketMeta).Delete([]byte(metaNew)))
}

// prepareAtOpen makes the first commit at once, for a new or outdated file.
// On a full disk the file is served as it is, and the first commit that succeeds
// migrates it, so no new record lands in an old format.
func (f *File) prepareAtOpen() error {
	var outdated bool
	// f.read would keep its transaction open, and closing a file that is refused would wait for that.
	err := f.db.View(func(tx *bbolt.Tx) error {
		outdated = isFormat1(tx)
		return nil
	})
	if err != nil {
		return err
	}
	// There is no way back, so these are warnings, which commands show too.
	if outdated {
		f.log.Warn("migrating the data file", "from", oldestFormat, "to", FormatVersion)
	}
	start := time.Now()
	err = f.write(func(*txn) error { return nil })
	switch {
	case errors.Is(err, store.ErrFull):
		f.log.Warn("the data file will be migrated when there is room", "error", err)
	case err != nil:
		return fmt.Errorf("cannot migrate it to format %d: %w", FormatVersion, err)
	case outdated:
		f.log.Warn("the data file is migrated; older versions of shorten now refuse it", "took", time.Since(start).Round(time.Millisecond))
	}
	return nil
}
