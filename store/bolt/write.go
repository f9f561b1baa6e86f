package bolt

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/bbolt"

	"shorten/store"
)

// A pendingWrite is one caller's part of a commit. Its work may return an error only
// before it has written anything, which refuses this write alone. A later error
// goes to txn.fail, and undoes the whole commit.
type pendingWrite struct {
	work func(*txn) error
	done chan error
}

// A txn is the write transaction that a batch of writes shares.
type txn struct {
	view
	linkBucket *bbolt.Bucket
	added      uint64     // how many links it has added
	holder     store.Link // scratch space for the search for a clash
	err        error
}

// fail makes the commit fail, unless err is nil. The first error is the one reported.
func (t *txn) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *txn) put(b *bbolt.Bucket, key, value []byte) {
	t.checkPathTo(b, key, false)
	t.fail(b.Put(key, value))
}

func (t *txn) delete(b *bbolt.Bucket, key []byte) {
	t.checkPathTo(b, key, true)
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

// A writer does group commits. It commits whatever has queued up
// during the previous commit, so that many callers share one sync and a lone caller
// waits for no one.
type writer struct {
	mu       sync.Mutex // guards queue, expected and closed
	queue    []pendingWrite
	expected int // how many writes the next commit waits for
	closed   bool
	wake     chan struct{} // says that the queue has its first write, or all that are expected
	stopped  sync.WaitGroup
	size     atomic.Int64 // of the file's pages, as the last commit found them
}

var errClosed = fmt.Errorf("%w: the data file is closed", store.ErrUnavailable)

func (w *writer) start(f *File) {
	w.wake = make(chan struct{}, 1)
	w.stopped.Go(func() {
		for range w.wake {
			if batch := w.gather(); len(batch) > 0 {
				f.commit(batch)
				w.expect(len(batch))
			}
		}
	})
}

// expect sets the size of the next commit, given that of the last. A commit costs as much
// as ten writes, so with many callers it pays to wait for most of them. The others
// keep the processor busy during the sync.
func (w *writer) expect(committed int) {
	const many = 16
	w.mu.Lock()
	defer w.mu.Unlock()
	w.expected = 0
	if callers := committed + len(w.queue); callers >= many {
		w.expected = callers * 7 / 8
	}
}

// gather takes the writes of the next commit, once the expected ones are there or overdue.
func (w *writer) gather() []pendingWrite {
	const longestWait = 2 * time.Millisecond
	w.mu.Lock()
	defer w.mu.Unlock()
	if queued := len(w.queue); queued > 0 && queued < w.expected {
		w.mu.Unlock()
		select {
		case <-w.wake:
		case <-time.After(longestWait):
		}
		w.mu.Lock()
	}
	batch := w.queue
	w.queue = make([]pendingWrite, 0, len(batch))
	return batch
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
	w := &f.writer
	pending := pendingWrite{work, make(chan error, 1)}
	w.mu.Lock()
	if w.closed {
		w.mu.Unlock()
		return errClosed
	}
	w.queue = append(w.queue, pending)
	if len(w.queue) == 1 || len(w.queue) == w.expected {
		signal(w.wake)
	}
	w.mu.Unlock()
	return <-pending.done
}

// signal wakes whoever receives from a channel with room for one value. It never blocks.
func signal(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

var errAllRefused = errors.New("nothing to commit")

// commit runs a batch in one transaction, and sends each write its result.
func (f *File) commit(batch []pendingWrite) {
	if err := f.Ready(); err != nil {
		for _, pending := range batch {
			pending.done <- err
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
			t := &txn{view: view{tx: tx, pages: mapPages(tx), links: links.Cursor()}, linkBucket: links}
			outcome := errAllRefused // It rolls the transaction back, which saves a sync.
			for i, pending := range batch {
				refusals[i] = pending.work(t)
				if t.err != nil {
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
		// One write met a damaged page or a bug. The others may succeed on their own.
		for i := range batch {
			f.commit(batch[i : i+1])
		}
		return
	}
	for i, pending := range batch {
		if err != nil && !errors.Is(err, errAllRefused) {
			// Even a refusal may rest on a write that is now undone.
			refusals[i] = store.DiskError(err)
		}
		pending.done <- refusals[i]
	}
}
