package bolt

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/bbolt"

	"shorten/store"
)

// A job is part of a commit. It returns a refusal before it writes anything;
// an error after that goes to txn.fail, and undoes the whole commit.
type job struct {
	work func(*txn) error
	done chan error
}

// A txn is the write transaction that a batch of jobs shares.
type txn struct {
	view
	linkBucket *bbolt.Bucket
	added      uint64     // links
	holder     store.Link // scratch space for the search for a clash
	err        error
}

func (t *txn) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *txn) put(b *bbolt.Bucket, key, value []byte) {
	t.checkWay(b, key, false)
	t.fail(b.Put(key, value))
}

func (t *txn) delete(b *bbolt.Bucket, key []byte) {
	t.checkWay(b, key, true)
	t.fail(b.Delete(key))
}

// deleteRange deletes the keys from first up to end, and returns them. It finds
// them all first, since a cursor loses its way among deleted keys.
func (t *txn) deleteRange(b *bbolt.Bucket, first, end []byte) (keys [][]byte) {
	c := b.Cursor()
	for k, _ := c.Seek(first); k != nil && bytes.Compare(k, end) < 0; k, _ = c.Next() {
		keys = append(keys, k)
	}
	for _, k := range keys {
		t.delete(b, k)
	}
	return keys
}

func (t *txn) next(b *bbolt.Bucket) uint64 {
	n, err := b.NextSequence()
	t.fail(err)
	return n
}

// writer commits whatever has queued up during the previous commit, so that
// many callers share one sync and a lone caller waits for no one.
type writer struct {
	mu      sync.Mutex // guards queue and closed
	queue   []job
	closed  bool
	wake    chan struct{}
	stopped sync.WaitGroup
	size    atomic.Int64 // of the file's pages, as the last commit found them
}

var errClosed = fmt.Errorf("%w: the data file is closed", store.ErrUnavailable)

func (w *writer) start(f *File) {
	w.wake = make(chan struct{}, 1)
	w.stopped.Go(func() {
		var batch []job
		for range w.wake {
			w.gather(len(batch))
			w.mu.Lock()
			batch, w.queue = w.queue, batch[:0]
			w.mu.Unlock()
			if len(batch) > 0 {
				f.commit(batch)
			}
			clear(batch)
		}
	})
}

// gather lets the requests that have arrived already join the next commit. If
// the processor turns out busy with other work, it waits for a few more, since
// a commit costs as much as twenty redirects.
func (w *writer) gather(previous int) {
	const busy, few, wait = 300 * time.Microsecond, 24, 5 * time.Millisecond
	start := time.Now()
	runtime.Gosched()
	w.mu.Lock()
	queued := len(w.queue)
	w.mu.Unlock()
	if queued > 0 && previous+queued < few && time.Since(start) > busy {
		time.Sleep(wait)
	}
}

func (w *writer) stop() {
	w.mu.Lock()
	w.closed = true
	close(w.wake)
	w.mu.Unlock()
	w.stopped.Wait()
}

// write runs work in a transaction and returns when that is synced.
func (f *File) write(work func(*txn) error) error {
	w, j := &f.writer, job{work, make(chan error, 1)}
	w.mu.Lock()
	if w.closed {
		w.mu.Unlock()
		return errClosed
	}
	w.queue = append(w.queue, j)
	signal(w.wake)
	w.mu.Unlock()
	return <-j.done
}

func signal(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

var errAllRefused = errors.New("nothing to commit")

func (f *File) commit(batch []job) {
	if err := f.Ready(); err != nil {
		for _, j := range batch {
			j.done <- err
		}
		return
	}
	refusals := make([]error, len(batch))
	f.readers.suspend()
	err := guard(func() error {
		return f.db.Update(func(tx *bbolt.Tx) error {
			f.writer.size.Store(tx.Size())
			if err := f.prepare(tx); err != nil {
				return err
			}
			links := appending(tx, bucketLinks)
			t, outcome := &txn{view: view{tx: tx, pages: mapPages(tx), links: links.Cursor()}, linkBucket: links}, errAllRefused
			for i, j := range batch {
				if refusals[i] = j.work(t); t.err != nil {
					return t.err
				}
				if refusals[i] == nil {
					outcome = nil
				}
			}
			if t.added > 0 {
				return t.countAdded()
			}
			return outcome
		})
	})
	f.readers.resume()
	_, isBug := errors.AsType[*bugError](err)
	if (isBug || errors.Is(err, store.ErrDamaged)) && len(batch) > 1 {
		// One job met a damaged page or a bug. The others may not.
		for i := range batch {
			f.commit(batch[i : i+1])
		}
		return
	}
	for i, j := range batch {
		if err != nil && !errors.Is(err, errAllRefused) {
			// Even a refusal may rest on a write that is now undone.
			refusals[i] = store.DiskError(err)
		}
		j.done <- refusals[i]
	}
}
