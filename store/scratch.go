package store

import (
	"os"
	"path/filepath"
)

// DraftInfix is part of the name of every file that CreateBeside makes, so that those left
// by a crash can be recognised.
const DraftInfix = ".draft-"

// CreateBeside makes a private temporary file in the directory of path. That directory is
// on the data's disk, where the user has made room.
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

// Unlink removes the file's name, so that a crash cannot leave the file behind. On Windows
// that has no effect while the file is open.
func (t TempFile) Unlink() { os.Remove(t.Name()) }

// Scratch returns an empty file. It lies beside the data file if there is one,
// since the temporary folder may be memory.
func (s *Store) Scratch() (_ TempFile, err error) {
	var scratch *os.File
	if local, ok := s.engine.(Local); ok {
		scratch, err = CreateBeside(local.Path())
	} else {
		scratch, err = os.CreateTemp("", "shorten-*")
	}
	if err == nil {
		TempFile{scratch}.Unlink()
	}
	return TempFile{scratch}, DiskError(err)
}
