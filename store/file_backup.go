package store

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// syncingFile syncs as it goes. One sync of a gigabyte would hold up every commit
// on the same disk.
type syncingFile struct {
	file     *os.File
	unsynced int
}

func (s *syncingFile) Write(b []byte) (int, error) {
	n, err := s.file.Write(b)
	s.unsynced += n
	if err == nil && s.unsynced >= 8<<20 {
		s.unsynced = 0
		err = s.file.Sync()
	}
	return n, err
}

// SaveBackup writes a backup to a new file, which appears only when it is
// synced and verified.
func SaveBackup(backup io.Reader, path string) (Report, error) {
	draft, report, err := draftBackup(backup, path)
	if err != nil {
		return report, err
	}
	defer os.Remove(draft)
	return report, publish(draft, path)
}

func draftBackup(backup io.Reader, path string) (name string, report Report, err error) {
	draft, err := createBeside(path)
	if err != nil {
		return "", report, fmt.Errorf("cannot write %s: %w", path, cause(err))
	}
	_, err = io.Copy(&syncingFile{file: draft}, backup)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err == nil {
		report, err = verifyFile(draft.Name(), "the backup")
	}
	if err != nil {
		return "", report, errors.Join(DiskError(err), os.Remove(draft.Name()))
	}
	return draft.Name(), report, nil
}
