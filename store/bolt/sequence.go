package bolt

import (
	"errors"
	"time"

	"go.etcd.io/bbolt"

	"shorten/store"
)

// A sequenceLift says when the sequence of link numbers must be raised to its
// store.Floor, so that a file which was put back to an older state gives out no
// code twice. Once the file is open, only the writer uses it.
type sequenceLift struct {
	opened time.Time
	done   time.Time // zero until the first new link is committed
}

// due reports whether the data may have gone back in time since the last lift.
// A machine that resumes from a snapshot keeps its processes, and shows it only
// by a wall clock that leaps ahead of the monotonic one.
func (s *sequenceLift) due() bool {
	if s.done.IsZero() {
		return true
	}
	now := time.Now()
	leap := now.Round(0).Sub(s.done.Round(0)) - now.Sub(s.done)
	return leap > 10*time.Second
}

// awaitTick waits for the end of the store.FloorTick in which the file was opened,
// because the previous process may have given out that tick's number.
func (s *sequenceLift) awaitTick() {
	left := store.FloorTick - time.Duration(s.opened.UnixNano())%store.FloorTick
	time.Sleep(left - time.Since(s.opened))
}

func readFloor(tx *bbolt.Tx) store.Floor {
	return store.Floor{Number: meta(tx, metaFloor), Time: time.UnixMicro(int64(meta(tx, metaFloorTime)))}
}

func writeFloor(tx *bbolt.Tx, floor store.Floor) error {
	return errors.Join(setMeta(tx, metaFloor, floor.Number), setMeta(tx, metaFloorTime, uint64(floor.Time.UnixMicro())))
}

// liftedSequence returns the number after which a process's first link comes.
func (f *File) liftedSequence(tx *bbolt.Tx) uint64 {
	last := readFloor(tx).Lift(f.codes, bucket(tx, bucketLinks).Sequence(), time.Now())
	if meta(tx, metaCopy) != 0 {
		last += f.codes.RandomJump()
	}
	return last
}

// liftSequence raises the sequence if that is due, and is called before each new link.
// Doing so at open would take the backup mark from a backup that is only being read.
func (f *File) liftSequence(t *txn) {
	if t.added > 0 || !f.lift.due() {
		return
	}
	if f.codes.Length > 0 {
		f.lift.awaitTick()
	}
	t.fail(t.linkBucket.SetSequence(f.liftedSequence(t.tx)))
	t.fail(setMeta(t.tx, metaCopy, 0))
	t.tx.OnCommit(func() { f.lift.done = time.Now() })
}

// countAdded updates the floor and the number of links, at the end of a commit that has added some.
func (t *txn) countAdded() error {
	old := readFloor(t.tx)
	if floor := old.Follow(t.linkBucket.Sequence(), time.Now()); floor != old {
		if err := writeFloor(t.tx, floor); err != nil {
			return err
		}
	}
	return setMeta(t.tx, metaLinks, meta(t.tx, metaLinks)+t.added)
}

// Sequence returns a number after which another engine can go on with new links.
func (f *File) Sequence() (n uint64, err error) {
	err = f.read(func(v *view) error {
		n = f.liftedSequence(v.tx)
		return nil
	})
	return n, err
}
