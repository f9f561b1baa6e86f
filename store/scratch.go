package store

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

const DraftInfix = ".draft-"

// CreateBeside makes a private file in the directory of path, which is on the
// same disk, and where the user has made room for the data.
func CreateBeside(path string) (*os.File, error) {
	return os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+DraftInfix+"*")
}

// A TempFile is a private file that Close removes.
type TempFile struct{ *os.File }

// Close implements io.Closer.
func (t TempFile) Close() error {
	defer t.Unlink()
	return t.File.Close()
}

// Unlink keeps a crash from leaving the file behind. Windows refuses while it is open.
func (t TempFile) Unlink() { os.Remove(t.Name()) }

// Scratch returns an empty file. It lies beside the data file if there is one,
// since the temporary folder may be memory.
func (s *Store) Scratch() (_ TempFile, err error) {
	var scratch *os.File
	if local, ok := s.Engine.(Local); ok {
		scratch, err = CreateBeside(local.Path())
	} else {
		scratch, err = os.CreateTemp("", "shorten-*")
	}
	if err == nil {
		TempFile{scratch}.Unlink()
	}
	return TempFile{scratch}, DiskError(err)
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
