package bolt

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"go.etcd.io/bbolt"

	"shorten/encode"
	"shorten/store"
)

// Create makes a new data file. It fails with fs.ErrExist if there is one.
func Create(path string, codes store.Codes) error {
	if _, err := codes.Codec(); err != nil {
		return err
	}
	// A crash must leave no half-made file under the real name.
	draft, err := store.CreateBeside(path)
	if err != nil {
		return fmt.Errorf("cannot create %s: %w", path, cause(err))
	}
	defer os.Remove(draft.Name())
	err = errors.Join(draft.Close(), updateFile(draft.Name(), func(tx *bbolt.Tx) error {
		for _, name := range buckets() {
			if _, err := tx.CreateBucket([]byte(name)); err != nil {
				return err
			}
		}
		data, err := store.EncodeJSON(codes)
		return errors.Join(err, bucket(tx, bucketMeta).Put([]byte(metaCodes), data), setMeta(tx, metaVersion, FormatVersion),
			setMeta(tx, metaNew, 1), writeFloor(tx, store.Floor{Time: time.Now()}))
	}))
	err = errors.Join(err, AdoptOwner(draft.Name(), path))
	if err != nil {
		return fmt.Errorf("cannot create %s: %w", path, err)
	}
	return publish(draft.Name(), path)
}

// Open opens a data file, and migrates one of an older format. A file
// that it refuses is left untouched. The caller runs its Jobs.
func Open(path string, log *slog.Logger) (*File, error) { return openFile(path, log, false) }

// OpenToRead opens a data file of any format that Open takes, and leaves it as it is.
// Every write fails, and the caller runs none of its Jobs.
func OpenToRead(path string, log *slog.Logger) (*File, error) { return openFile(path, log, true) }

func openFile(path string, log *slog.Logger, readOnly bool) (*File, error) {
	if err := inspect(path, path, nil); err != nil {
		return nil, err
	}
	f := &File{log: log, mapSize: initialMapSize(), wake: make(chan struct{}, 1)}
	options := boltOptions()
	options.OpenFile = func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
		f.file, err = os.OpenFile(name, flag&^os.O_CREATE, mode)
		return f.file, err
	}
	options.InitialMmapSize = f.mapSize
	options.ReadOnly = readOnly
	var unprepared bool
	err := guard(func() (err error) {
		if f.db, err = bbolt.Open(path, 0o600, options); err != nil {
			return err
		}
		f.db.AllocSize = 1 << 20
		if f.presence.opened, err = f.file.Stat(); err != nil {
			return err
		}
		return f.db.View(func(tx *bbolt.Tx) error {
			unprepared = meta(tx, metaVersion) < FormatVersion || meta(tx, metaNew) != 0
			return f.load(tx)
		})
	})
	if err != nil {
		if f.db != nil {
			f.db.Close()
		}
		return nil, refuseFile(path, err)
	}
	f.readers.db, f.readers.leaves = f.db, new(leafTable)
	f.writer.start(f)
	if unprepared && !readOnly {
		if err := f.prepareAtOpen(); err != nil {
			f.writer.stop()
			return nil, errors.Join(refuseFile(path, err), f.db.Close())
		}
	}
	f.ctx, f.stop = context.WithCancel(context.Background())
	f.stopped.Go(f.replayIndex) // Calls that need the index wait for it, and the others need not.
	return f, nil
}

func boltOptions() *bbolt.Options {
	return &bbolt.Options{Timeout: 100 * time.Millisecond, FreelistType: bbolt.FreelistMapType, NoStatistics: true}
}

// updateFile makes one change to a file that nobody else has open.
func updateFile(path string, change func(*bbolt.Tx) error) error {
	return guard(func() error {
		db, err := bbolt.Open(path, 0o600, boltOptions())
		if err != nil {
			return err
		}
		db.AllocSize = 0
		return errors.Join(db.Update(change), db.Close())
	})
}

// load reads what the engine keeps in memory.
func (f *File) load(tx *bbolt.Tx) (err error) {
	if f.codes, f.codec, err = readCodes(tx); err != nil {
		return err
	}
	f.lift.opened = time.Now()
	if meta(tx, metaNew) != 0 { // A new file has given out no numbers that a restore could have lost.
		f.lift.done = f.lift.opened
	}
	readAhead(tx, f.mapSize)
	f.recent.replayed = make(chan struct{})
	f.clickLog.measure(tx)
	return f.loadRecords(tx)
}

func readCodes(tx *bbolt.Tx) (codes store.Codes, codec encode.Codec, err error) {
	data := bucket(tx, bucketMeta).Get([]byte(metaCodes))
	if data == nil {
		return codes, codec, store.Damagedf("the code settings are missing")
	}
	if err := store.DecodeJSON("code settings", data, &codes); err != nil {
		return codes, codec, err
	}
	codec, err = codes.Codec()
	return codes, codec, err
}

// NewScratch is the EngineMaker for data that is thrown away, as a dry run's is.
func NewScratch(path string) (store.Engine, error) {
	// Long codes are the least likely to meet one of the real data.
	if err := Create(path, store.NewCodes(encode.MaxLength)); err != nil {
		return nil, err
	}
	return Open(path, slog.New(slog.DiscardHandler))
}
