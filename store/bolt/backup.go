package bolt

import (
	"errors"
	"fmt"
	"io"
	"os"

	"shorten/store"
)

// A syncingFile is a writer that syncs every few megabytes. One sync of a gigabyte
// would hold up every commit on the same disk.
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
func SaveBackup(backup io.Reader, path string) (store.Report, error) {
	draft, report, err := draftBackup(backup, path)
	if err != nil {
		return report, err
	}
	defer os.Remove(draft)
	return report, publish(draft, path)
}

// draftBackup writes a verified backup beside path, and returns its temporary name.
func draftBackup(backup io.Reader, path string) (name string, report store.Report, err error) {
	draft, err := store.CreateBeside(path)
	if err != nil {
		return "", report, fmt.Errorf("cannot write %s: %w", path, cause(err))
	}
	_, err = io.Copy(&syncingFile{file: draft}, backup)
	err = errors.Join(err, draft.Sync(), draft.Close())
	if err == nil {
		report, err = verifyFile(draft.Name(), "the backup")
	}
	if err != nil {
		return "", report, errors.Join(store.DiskError(err), os.Remove(draft.Name()))
	}
	return draft.Name(), report, nil
}

// Backup implements Backuper.
func (f *File) Backup() (io.ReadCloser, int64, error) {
	snapshot, err := f.Snapshot()
	if err != nil {
		return nil, 0, err
	}
	return snapshot, snapshot.Size, nil
}

// SaveBackup implements Backuper.
func (f *File) SaveBackup(path string) (store.Report, error) {
	snapshot, err := f.Snapshot()
	if err != nil {
		return store.Report{}, err
	}
	defer snapshot.Close()
	return SaveBackup(snapshot, path)
}
