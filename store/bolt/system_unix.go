//go:build unix

package bolt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"unsafe"

	"go.etcd.io/bbolt"
	"golang.org/x/sys/unix"
)

// initialMapSize leaves the file room to grow, so that no reader ever holds up a
// remapping. A 32-bit system has none to spare, and under `ulimit -v` the heap
// needs most of what there is.
func initialMapSize() int {
	const roomy = 1 << (strconv.IntSize/2 + 4)
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &limit) != nil {
		return roomy
	}
	return int(min(roomy, limit.Cur/16))
}

// freeSpace returns how many bytes a directory has room for, or 0 if that is unknown.
func freeSpace(directory string) int64 {
	var disk unix.Statfs_t
	if unix.Statfs(directory, &disk) != nil {
		return 0
	}
	return int64(disk.Bavail) * int64(disk.Bsize) //nolint:unconvert // The types differ between systems.
}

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
	}
	if err != nil {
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
func readAhead(tx *bbolt.Tx, mapSize int) {
	mapping := unsafe.Slice(unsafe.SliceData(mapPages(tx).bytes), max(tx.Size(), int64(mapSize)))
	_ = unix.Madvise(mapping, unix.MADV_NORMAL) // It is only advice.
}
