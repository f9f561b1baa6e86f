//go:build unix

package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"unsafe"

	bolt "go.etcd.io/bbolt"
	"golang.org/x/sys/unix"
)

// With room to grow, no reader ever holds up a remapping. A 32-bit system has none to spare.
const initialMapSize = 1 << (strconv.IntSize/2 + 4)

// AdoptOwner gives a file that root has made to the owner of the file at path,
// or else of its directory, so that the service's own user can still use it.
func AdoptOwner(made, path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		info, err = os.Stat(filepath.Dir(path))
	}
	if err != nil {
		return err
	}
	owner := info.Sys().(*syscall.Stat_t)
	if owner.Uid == 0 {
		return nil
	}
	return os.Lchown(made, int(owner.Uid), int(owner.Gid))
}

// lockForRestore takes bbolt's lock, which a damaged file has as well.
func lockForRestore(path string) (unlock func(), err error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return func() {}, nil
	} else if err != nil {
		return nil, err
	}
	if syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		return nil, errors.Join(fmt.Errorf("cannot replace %s: %w; stop the server first", path, ErrLocked), file.Close())
	}
	return func() { file.Close() }, nil
}

// readAhead takes back bbolt's advice to read single pages, with which a large
// file that the system has not cached stays slow for minutes. The system stops
// reading ahead by itself where that does not pay.
func readAhead(tx *bolt.Tx) {
	mapping := unsafe.Slice(unsafe.SliceData(mapPages(tx).bytes), max(tx.Size(), initialMapSize))
	_ = unix.Madvise(mapping, unix.MADV_NORMAL) // It is only advice.
}
