package bolt

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"go.etcd.io/bbolt"

	"shorten/store"
)

// BackupFile starts a backup of a file that no server holds. It only reads the
// file, so one of an older format stays as it is, and its backup has that format.
// The file may be locked against writers until the backup is closed.
func BackupFile(path string) (io.ReadCloser, error) {
	reader, writer := io.Pipe()
	began := make(chan error, 2)
	go func() {
		err := inspect(path, path, func(tx *bbolt.Tx) error {
			began <- nil
			if isFormat1(tx) {
				return writeMarkedCopy(tx, writer)
			}
			_, err := tx.WriteTo(writer)
			return err
		})
		began <- err
		writer.CloseWithError(err)
	}()
	if err := <-began; err != nil {
		return nil, err
	}
	return reader, nil
}

// writeMarkedCopy writes a backup that holds metaCopy, by way of a temporary file.
// The first release knows a backup by that mark alone, and would issue codes twice without it.
func writeMarkedCopy(tx *bbolt.Tx, w io.Writer) error {
	const spareRoom = 1 << 20
	path := tx.DB().Path()
	draft, err := store.CreateBeside(path)
	if err == nil && freeSpace(filepath.Dir(path)) < tx.Size()+spareRoom {
		err = errors.Join(store.ErrFull, draft.Close(), os.Remove(draft.Name()))
	}
	if err != nil { // The temporary directory comes second, since it may be memory.
		draft, err = store.CreateBeside(filepath.Join(os.TempDir(), filepath.Base(path)))
	}
	if err != nil {
		return fmt.Errorf("there is no place for a temporary copy: %w", cause(err))
	}
	marked := &store.TempFile{File: draft}
	defer marked.Close()
	if _, err := tx.WriteTo(draft); err != nil {
		return store.DiskError(err)
	}
	if err := updateFile(draft.Name(), func(tx *bbolt.Tx) error { return setMeta(tx, metaCopy, 1) }); err != nil {
		return store.DiskError(err)
	}
	marked.Unlink() // The process may end as soon as its reader has had enough.
	if _, err := draft.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err = io.Copy(w, draft)
	return err
}
