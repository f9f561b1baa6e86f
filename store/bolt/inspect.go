package bolt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"shorten/store"
)

// inspect opens a file for reading only, checks that it is whole and ours, and
// then calls look, if that is given. Its errors refer to the file as name.
func inspect(path, name string, look func(*bbolt.Tx) error) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return fmt.Errorf("cannot open %s: %w", name, cause(err))
	case info.IsDir():
		return fmt.Errorf("%s is a directory, not a data file", name)
	case info.Size() == 0:
		return fmt.Errorf("%s is empty; restore a backup, or remove it to start anew", name)
	}
	options := boltOptions()
	options.ReadOnly = true
	err = guard(func() error {
		db, err := bbolt.Open(path, 0, options)
		_, isSystemError := errors.AsType[*fs.PathError](err)
		if isSystemError || errors.Is(err, bolterrors.ErrTimeout) {
			return err
		}
		if err != nil {
			return fmt.Errorf("it is no shorten data file, or is cut short (%w)", err)
		}
		defer db.Close()
		return db.View(func(tx *bbolt.Tx) error {
			if err := checkFormat(tx); err != nil {
				return err
			}
			if look == nil {
				return nil
			}
			return look(tx)
		})
	})
	return refuseFile(name, err)
}

func checkFormat(tx *bbolt.Tx) error {
	info, err := os.Stat(tx.DB().Path())
	if err != nil {
		return err
	}
	if info.Size() < tx.Size() {
		return store.Damagedf("it is cut short, to %d of %d bytes; restore a backup", info.Size(), tx.Size())
	}
	if err := checkBranches(tx); err != nil {
		return err
	}
	if tx.Bucket([]byte(bucketMeta)) == nil {
		return errors.New("it is another program's database, not a shorten data file")
	}
	if err := checkSmallBuckets(tx); err != nil {
		return err
	}
	version := meta(tx, metaVersion)
	if version < oldestFormat {
		return store.Damagedf("the number of its format is missing")
	}
	if version > FormatVersion {
		return fmt.Errorf("it has format %d, from a newer version of shorten; this one reads format %d", version, FormatVersion)
	}
	return nil
}

// refuseFile words an error as the reason why a file cannot be used. It passes nil on.
func refuseFile(path string, err error) error {
	if errors.Is(err, bolterrors.ErrTimeout) {
		err = ErrLocked
	}
	if err != nil {
		return fmt.Errorf("cannot use %s: %w", path, cause(err))
	}
	return nil
}

// cause strips the path from an error, for a message that names the file already.
func cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
