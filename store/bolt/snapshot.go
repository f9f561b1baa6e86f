package bolt

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"shorten/store"
)

// A Snapshot is a backup that is read straight from the data file, and so needs
// no room. Its transaction keeps writers from reusing pages, though. If that
// begins to cost them, what is still unread moves to a temporary file. Where no
// disk has room for that, a slow reader gets an error.
type Snapshot struct {
	Size int64

	writer  *io.PipeWriter // The transaction writes here, and ends when this is closed.
	stop    context.CancelFunc
	stopped sync.WaitGroup

	mu     sync.Mutex // guards the rest
	rest   io.Reader  // the pipe, or the spool
	unread int64
	spool  *store.TempFile
}

var errSnapshotTooSlow = errors.New("the backup is read so slowly that it holds up writes, and no disk has room to set it aside")

// Snapshot starts a consistent copy of the file. It must be closed.
func (f *File) Snapshot() (*Snapshot, error) {
	reader, writer := io.Pipe()
	s := &Snapshot{writer: writer, rest: reader}
	began := make(chan error, 2)
	s.stopped.Go(func() {
		err := f.read(func(v *view) error {
			s.Size, s.unread = v.tx.Size(), v.tx.Size()
			began <- nil
			_, err := v.tx.WriteTo(pacedWriter{writer, f.newPacer()})
			return err
		})
		began <- err
		writer.CloseWithError(err)
	})
	if err := <-began; err != nil {
		return nil, err
	}
	var ctx context.Context
	ctx, s.stop = context.WithCancel(f.ctx)
	context.AfterFunc(ctx, func() { writer.CloseWithError(errClosed) })
	s.stopped.Go(func() { s.watch(ctx, f) })
	return s, nil
}

// Read implements io.Reader.
func (s *Snapshot) Read(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n, err := s.rest.Read(b)
	s.unread -= int64(n)
	return n, err
}

// Close implements io.Closer.
func (s *Snapshot) Close() error {
	s.stop()
	s.stopped.Wait()
	if s.spool == nil {
		return nil
	}
	return s.spool.Close()
}

// watch ends the snapshot's transaction once it holds up the writers.
func (s *Snapshot) watch(ctx context.Context, f *File) {
	// A reader that keeps up with a slow disk finishes before the deadline.
	const bytesPerSecond = 20 << 20
	deadline := time.Now().Add(time.Duration(2+s.Size/bytesPerSecond) * time.Second)
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if !f.isBlockedByReader(s.Size) {
			continue
		}
		if s.spoolRest(f.file.Name()) {
			return
		}
		if time.Now().After(deadline) {
			s.writer.CloseWithError(errSnapshotTooSlow)
			return
		}
	}
}

// isBlockedByReader reports whether a reader who began when the file had some size costs
// the writers too much: the file grows, a purge waits, or a commit may need a
// larger mapping, for which it waits until all readers have left.
func (f *File) isBlockedByReader(sizeAtStart int64) bool {
	size := max(f.writer.size.Load(), sizeAtStart)
	hasGrown := size-sizeAtStart > 1<<20+sizeAtStart/16
	mayRemap := size > int64(f.mapSize/2) && f.readers.isSuspended()
	return hasGrown || mayRemap || f.scrubbing.Load() > 0
}

// spoolRest moves what is unread to a temporary file, if that leaves room to spare.
// It reports whether the transaction has ended.
func (s *Snapshot) spoolRest(dataPath string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	// The temporary directory comes second, since it may be memory.
	for _, directory := range []string{filepath.Dir(dataPath), os.TempDir()} {
		if freeSpace(directory) < 2*s.unread+16<<20 {
			continue
		}
		file, err := store.CreateBeside(filepath.Join(directory, filepath.Base(dataPath)))
		if err != nil {
			continue
		}
		s.spool = &store.TempFile{File: file}
		s.spool.Unlink()
		if _, err := io.Copy(&syncingFile{file: file}, s.rest); err != nil {
			s.writer.CloseWithError(store.DiskError(err))
		} else {
			s.rest = io.NewSectionReader(file, 0, s.unread)
		}
		return true
	}
	return false
}

// A pacedWriter rests before each write, to leave time for visitors.
type pacedWriter struct {
	io.Writer
	pace *pacer
}

func (p pacedWriter) Write(b []byte) (int, error) {
	p.pace.rest()
	return p.Writer.Write(b)
}
