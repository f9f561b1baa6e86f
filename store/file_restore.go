package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Restore puts a backup in the place of the data file at path. The file that
// was there, if any, is kept under the name that Restore returns.
func Restore(backup, path string) (kept string, report Report, err error) {
	if report, err = VerifyFile(backup); err != nil {
		return "", report, err
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if err := inspect(path, path, nil); errors.Is(err, ErrLocked) {
		return "", report, fmt.Errorf("%w; stop the server first", err)
	}
	source, err := os.Open(backup)
	if err != nil {
		return "", report, err
	}
	defer source.Close()
	draft, _, err := draftBackup(source, path)
	if err != nil {
		return "", report, err
	}
	defer os.Remove(draft)
	// A plain copy of a stopped server's file has no mark of its own.
	if err := errors.Join(markAsCopy(draft), AdoptOwner(draft, path)); err != nil {
		return "", report, err
	}
	// Under this lock no server can start on the old file, if that opens at all.
	unlock, err := lockForRestore(path)
	if err != nil {
		return "", report, err
	}
	defer unlock()
	if kept, err = keepAside(path); err != nil {
		return "", report, err
	}
	if err := os.Rename(draft, path); err != nil {
		return kept, report, err
	}
	return kept, report, syncDirectory(path)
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
