package store

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"

	bolt "go.etcd.io/bbolt"
)

// Copy makes a consistent copy that is marked as a backup. It goes at the speed
// of the disk, so that whoever reads the copy can take their time.
func (f *File) Copy() (TempFile, error) {
	c, err := f.namedCopy()
	if err == nil {
		c.unlink()
	}
	return c, err
}

func (f *File) namedCopy() (TempFile, error) {
	draft, err := createBeside(f.db.Path())
	if err != nil {
		return TempFile{}, DiskError(err)
	}
	err = f.read(func(v *view) error {
		_, err := v.tx.WriteTo(&pacedFile{file: draft, pace: f.newPacer()})
		return err
	})
	if err == nil {
		err = markAsCopy(draft.Name())
	}
	if err == nil {
		_, err = draft.Seek(0, io.SeekStart)
	}
	if err != nil {
		return TempFile{}, errors.Join(DiskError(err), TempFile{draft}.Close())
	}
	return TempFile{draft}, nil
}

// pacedFile syncs as it goes. One sync of a gigabyte would hold up every commit
// on the same disk.
type pacedFile struct {
	file     *os.File
	unsynced int
	pace     *pacer // nil with no visitors to mind
}

func (p *pacedFile) Write(b []byte) (int, error) {
	if p.pace != nil {
		p.pace.rest()
	}
	n, err := p.file.Write(b)
	if p.unsynced += n; err == nil && p.unsynced >= 8<<20 {
		p.unsynced, err = 0, p.file.Sync()
	}
	return n, err
}

func markAsCopy(path string) error {
	return updateFile(path, func(tx *bolt.Tx) error { return setMeta(tx, metaCopy, 1) })
}

// RandomJump moves the sequence of a backup far past the numbers that the
// original may have given out, and to another place than any other copy's.
func RandomJump() uint64 { return 1<<28 + rand.Uint64N(1<<33) }

// jumpIfCopy waits for the first new link, so that a backup which was only
// looked into stays one.
func (f *File) jumpIfCopy(t *txn) {
	if f.jump != 0 && meta(t.tx, metaCopy) != 0 {
		t.fail(t.linkBucket.SetSequence(t.linkBucket.Sequence() + f.jump))
		t.fail(setMeta(t.tx, metaCopy, 0))
	}
}

// Sequence returns the number after which new links go on.
func (f *File) Sequence() (n uint64, err error) {
	err = f.read(func(v *view) error {
		n = v.links.Bucket().Sequence() + f.jump*meta(v.tx, metaCopy)
		return nil
	})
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
	_, err = io.Copy(&pacedFile{file: draft}, backup)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err == nil {
		report, err = verifyFile(draft.Name(), "the backup")
	}
	if err != nil {
		return "", report, errors.Join(DiskError(err), os.Remove(draft.Name()))
	}
	return draft.Name(), report, nil
}
