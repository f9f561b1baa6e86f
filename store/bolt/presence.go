package bolt

import (
	"errors"
	"io/fs"
	"os"
	"sync/atomic"

	"shorten/store"
)

// A presence notices when the open file no longer has its name. The system lets
// a process go on writing to such a file, and drops it all when the process ends.
type presence struct {
	opened fs.FileInfo
	lost   atomic.Bool // as of the last check
}

// Ready fails while the data file is not where it was opened. It costs one
// system call, and logs when the answer changes.
func (f *File) Ready() error {
	named, err := os.Stat(f.file.Name())
	// A directory that may no longer be searched still holds the file.
	lost := !errors.Is(err, fs.ErrPermission) && (err != nil || !os.SameFile(named, f.presence.opened))
	wasLost := f.presence.lost.Swap(lost)
	if !lost {
		if wasLost {
			f.log.Info("the data file is back in its place", "file", f.file.Name())
		}
		return nil
	}
	refusal := store.Refuse(store.ErrUnavailable, "the server's data file was removed or replaced, so nothing can be stored; "+
		"rescue its links with `shorten backup FILE` before you stop the server")
	if !wasLost {
		f.log.Error(refusal.Error(), "file", f.file.Name())
	}
	return refusal
}

// Path implements Local.
func (f *File) Path() string { return f.file.Name() }
