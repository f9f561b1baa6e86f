package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

const draftInfix = ".draft-"

// createBeside makes a private file in the directory of path, which is on the
// same disk, and where the user has made room for the data.
func createBeside(path string) (*os.File, error) {
	return os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+draftInfix+"*")
}

// A TempFile is a private file that Close removes.
type TempFile struct{ *os.File }

// Close implements io.Closer.
func (t TempFile) Close() error {
	defer t.unlink()
	return t.File.Close()
}

// unlink keeps a crash from leaving the file behind. Windows refuses while it is open.
func (t TempFile) unlink() { os.Remove(t.Name()) }

// Scratch returns an empty file. It lies beside the data file if there is one,
// since the temporary folder may be memory.
func (s *Store) Scratch() (_ TempFile, err error) {
	var scratch *os.File
	if file, ok := s.engine.(*File); ok {
		scratch, err = createBeside(file.db.Path())
	} else {
		scratch, err = os.CreateTemp("", "shorten-*")
	}
	if err == nil {
		TempFile{scratch}.unlink()
	}
	return TempFile{scratch}, DiskError(err)
}

// removeDrafts removes what a killed process left beside path. A restore may
// be writing one now, so only old ones go.
func removeDrafts(path string) {
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), "."+filepath.Base(path)+draftInfix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Hour {
			os.Remove(filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
}

// publish gives a finished draft its name, unless that is taken.
func publish(draft, path string) error {
	if err := linkOrMove(draft, path); err != nil {
		return err
	}
	return syncDirectory(path)
}

// linkOrMove never replaces a file. It moves where a disk has no hard links.
func linkOrMove(from, to string) error {
	if os.Link(from, to) == nil {
		return nil
	}
	if _, err := os.Lstat(to); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot write %s: %w", to, fs.ErrExist)
	}
	return os.Rename(from, to)
}

func syncDirectory(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	directory, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(directory.Sync(), directory.Close())
}

// DiskError marks the errors that mean "no room". bbolt keeps only the text of some.
func DiskError(err error) error {
	const windowsDiskFull = syscall.Errno(112)
	full := []syscall.Errno{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG}
	if runtime.GOOS == "windows" {
		full = []syscall.Errno{windowsDiskFull}
	}
	for _, errno := range full {
		if err != nil && strings.Contains(err.Error(), errno.Error()) {
			return fmt.Errorf("%w (%w)", ErrFull, errno)
		}
	}
	return err
}
