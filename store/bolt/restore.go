package bolt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"go.etcd.io/bbolt"

	"shorten/store"
)

// A Restoration says what Restore did.
type Restoration struct {
	store.Report
	Kept string // the new name of the file that was replaced, if there was one
	// KnowsRevocations is set if that file could be read, and had the backup's
	// data, so that what was revoked in it is still revoked.
	KnowsRevocations bool
	store.Carried
}

// Restore puts a backup in the place of the data file at path.
func Restore(backup, path string) (done Restoration, err error) {
	if done.Report, err = VerifyFile(backup); err != nil {
		return done, err
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if err := inspect(path, path, nil); errors.Is(err, ErrLocked) {
		return done, fmt.Errorf("%w; stop the server first", err)
	}
	source, err := os.Open(backup)
	if err != nil {
		return done, err
	}
	defer source.Close()
	draft, _, err := draftBackup(source, path)
	if err != nil {
		return done, err
	}
	defer os.Remove(draft)
	revoked := readRevocations(path)
	err = updateFile(draft, func(tx *bbolt.Tx) error {
		// A plain copy of a stopped server's file has no mark of its own.
		if err := setMeta(tx, metaCopy, 1); err != nil {
			return err
		}
		return revoked.applyTo(tx, &done)
	})
	if err := errors.Join(err, AdoptOwner(draft, path)); err != nil {
		return done, err
	}
	// Under this lock no server can start on the old file, if that opens at all.
	unlock, err := lockForRestore(path)
	if err != nil {
		return done, err
	}
	defer unlock()
	if done.Kept, err = keepAside(path); err != nil {
		return done, err
	}
	if err := os.Rename(draft, path); err != nil {
		return done, err
	}
	return done, syncDirectory(path)
}

// keepAside gives the file at path a second name, so that path is never missing.
func keepAside(path string) (string, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	for at := time.Now().UTC(); ; at = at.Add(time.Second) {
		kept := path + at.Format(".before-restore-20060102-150405")
		if err := linkOrMove(path, kept); !errors.Is(err, fs.ErrExist) {
			return kept, err
		}
	}
}
