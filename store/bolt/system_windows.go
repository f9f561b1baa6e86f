package bolt

import (
	"go.etcd.io/bbolt"
	"golang.org/x/sys/windows"
)

// initialMapSize is 0, since Windows would grow the file to the size of its mapping.
func initialMapSize() int { return 0 }

// freeSpace returns how many bytes a directory has room for, or 0 if that is unknown.
func freeSpace(directory string) int64 {
	var free uint64
	name, err := windows.UTF16PtrFromString(directory)
	if err != nil || windows.GetDiskFreeSpaceEx(name, &free, nil, nil) != nil {
		return 0
	}
	return int64(free)
}

// AdoptOwner does nothing: a new file inherits the rights of its directory.
func AdoptOwner(_, _ string) error { return nil }

// lockForRestore needs no lock: Windows does not replace a file that is open.
func lockForRestore(string) (unlock func(), err error) { return func() {}, nil }

func readAhead(*bbolt.Tx, int) {}
