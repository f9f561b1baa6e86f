package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"shorten/encode"
)

// CreateFile makes a new data file. It fails with fs.ErrExist if there is one.
func CreateFile(path string, codes Codes) error {
	if _, err := codes.Codec(); err != nil {
		return err
	}
	// A crash must leave no half-made file under the real name.
	draft, err := createBeside(path)
	if err != nil {
		return fmt.Errorf("cannot create %s: %w", path, cause(err))
	}
	defer os.Remove(draft.Name())
	err = errors.Join(draft.Close(), updateFile(draft.Name(), func(tx *bolt.Tx) error {
		for _, name := range buckets() {
			if _, err := tx.CreateBucket([]byte(name)); err != nil {
				return err
			}
		}
		record, err := sealJSON(codes)
		return errors.Join(err, bucket(tx, bucketMeta).Put([]byte(metaCodes), record), setMeta(tx, metaVersion, FormatVersion))
	}))
	if err = errors.Join(err, AdoptOwner(draft.Name(), path)); err != nil {
		return fmt.Errorf("cannot create %s: %w", path, err)
	}
	return publish(draft.Name(), path)
}

// OpenFile opens a data file. A file that it refuses is left untouched.
func OpenFile(path string, log *slog.Logger) (*File, error) {
	if err := inspect(path, path, nil); err != nil {
		return nil, err
	}
	f := &File{log: log, leaves: new(leafTable), wake: make(chan struct{}, 1)}
	options := boltOptions()
	options.OpenFile = func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
		f.file, err = os.OpenFile(name, flag&^os.O_CREATE, mode)
		return f.file, err
	}
	options.InitialMmapSize = initialMapSize
	err := guard(func() (err error) {
		if f.db, err = bolt.Open(path, 0o600, options); err != nil {
			return err
		}
		f.db.AllocSize = 1 << 20
		return f.db.View(f.load)
	})
	if err != nil {
		if f.db != nil {
			f.db.Close()
		}
		return nil, refuseFile(path, err)
	}
	f.readers.db, f.readers.leaves = f.db, f.leaves
	f.writer.start(f)
	var ctx context.Context
	ctx, f.stop = context.WithCancel(context.Background())
	f.stopped.Go(func() { f.upkeep(ctx) })
	return f, nil
}

func boltOptions() *bolt.Options {
	return &bolt.Options{Timeout: 100 * time.Millisecond, FreelistType: bolt.FreelistMapType, NoStatistics: true}
}

// updateFile makes one change to a file that nobody else has open.
func updateFile(path string, change func(*bolt.Tx) error) error {
	return guard(func() error {
		db, err := bolt.Open(path, 0o600, boltOptions())
		if err != nil {
			return err
		}
		db.AllocSize = 0
		return errors.Join(db.Update(change), db.Close())
	})
}

// inspect opens a file for reading only, checks that it is whole and ours, and
// then calls look, if that is given. Errors call the file name.
func inspect(path, name string, look func(*bolt.Tx) error) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return fmt.Errorf("cannot open %s: %w", name, cause(err))
	case info.IsDir():
		return fmt.Errorf("%s is a directory, not a data file", name)
	case info.Size() == 0:
		return fmt.Errorf("%s is empty; restore a backup, or remove it to start anew", name)
	}
	options := boltOptions()
	options.ReadOnly = true
	err = guard(func() error {
		db, err := bolt.Open(path, 0, options)
		if _, system := errors.AsType[*fs.PathError](err); err != nil && !system && !errors.Is(err, bolterrors.ErrTimeout) {
			return fmt.Errorf("it is no shorten data file, or is cut short (%w)", err)
		} else if err != nil {
			return err
		}
		defer db.Close()
		return db.View(func(tx *bolt.Tx) error {
			if err := checkFormat(tx, look != nil); err != nil || look == nil {
				return err
			}
			return look(tx)
		})
	})
	return refuseFile(name, err)
}

func checkFormat(tx *bolt.Tx, thorough bool) error {
	info, err := os.Stat(tx.DB().Path())
	if err != nil {
		return err
	}
	if info.Size() < tx.Size() {
		return damaged("it is cut short, to %d of %d bytes; restore a backup", info.Size(), tx.Size())
	}
	if err := checkPages(tx, thorough); err != nil {
		return err
	}
	if bucket(tx, bucketMeta) == nil {
		return errors.New("it is another program's database, not a shorten data file")
	}
	if version := meta(tx, metaVersion); version != FormatVersion {
		return fmt.Errorf("it has format %d, from a newer version of shorten; this one reads format %d", version, FormatVersion)
	}
	return nil
}

func refuseFile(path string, err error) error {
	if errors.Is(err, bolterrors.ErrTimeout) {
		err = ErrLocked
	}
	if err != nil {
		return fmt.Errorf("cannot use %s: %w", path, cause(err))
	}
	return nil
}

// cause drops a path that the message names already.
func cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

func (f *File) load(tx *bolt.Tx) (err error) {
	if f.codes, f.codec, err = readCodes(tx); err != nil {
		return err
	}
	if meta(tx, metaCopy) != 0 {
		f.jump = randomJump()
	}
	readAhead(tx)
	f.recent.replayed = make(chan struct{})
	f.unfolded.measure(tx)
	return f.loadDocuments(tx)
}

func readCodes(tx *bolt.Tx) (codes Codes, codec encode.Codec, err error) {
	record := bucket(tx, bucketMeta).Get([]byte(metaCodes))
	if record == nil {
		return codes, codec, damaged("the code settings are missing")
	}
	if err = readJSON("code settings", record, &codes); err == nil {
		codec, err = codes.Codec()
	}
	return codes, codec, err
}
