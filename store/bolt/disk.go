package bolt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"shorten/store"
)

// removeDrafts removes the temporary files that a killed process left beside path.
// A restore may be writing one now, so only old ones go.
func removeDrafts(path string) {
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), "."+filepath.Base(path)+store.DraftInfix) {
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
