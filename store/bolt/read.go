package bolt

import (
	"encoding/binary"
	"sync"

	"go.etcd.io/bbolt"
)

// A view reads the file within one transaction.
type view struct {
	tx     *bbolt.Tx
	pages  pageMap
	links  *bbolt.Cursor
	index  *bbolt.Cursor // made when first needed
	leaves *leafTable    // nil in a write
	key    [8]byte
	epoch  uint64
}

// keyOf returns a link's key without an allocation. It is valid until the next call.
func (v *view) keyOf(id uint64) []byte { return binary.BigEndian.AppendUint64(v.key[:0], id) }

// readers lends out read transactions. Starting one costs more than a look-up,
// so they are kept for as long as nothing is written.
type readers struct {
	db     *bbolt.DB
	leaves *leafTable

	mu        sync.Mutex // guards the rest
	idle      []*view
	suspended bool
	epoch     uint64
	current   int // views on loan from this epoch
	stale     int // and from earlier ones
}

const maxIdleViews = 64

func (f *File) read(look func(*view) error) error {
	v, err := f.readers.borrow()
	if err != nil {
		return err
	}
	err = guard(func() error {
		if v.links == nil {
			v.pages, v.links = mapPages(v.tx), bucket(v.tx, bucketLinks).Cursor()
		}
		return look(v)
	})
	f.readers.giveBack(v)
	return err
}

func (r *readers) borrow() (v *view, err error) {
	r.mu.Lock()
	r.current++
	if n := len(r.idle); n > 0 {
		v, r.idle = r.idle[n-1], r.idle[:n-1]
		r.mu.Unlock()
		return v, nil
	}
	v = &view{epoch: r.epoch, leaves: r.leaves}
	r.mu.Unlock()
	if v.tx, err = r.db.Begin(false); err != nil {
		r.giveBack(v)
	}
	return v, err
}

func (r *readers) giveBack(v *view) {
	r.mu.Lock()
	fresh := v.epoch == r.epoch
	if fresh {
		r.current--
	} else {
		r.stale--
	}
	keep := fresh && !r.suspended && v.tx != nil && len(r.idle) < maxIdleViews
	if keep {
		r.idle = append(r.idle, v)
	}
	r.mu.Unlock()
	if !keep && v.tx != nil {
		_ = v.tx.Rollback()
	}
}

// suspend ends the idle transactions, and keeps none until resume. A write makes
// them out of date, and may have to wait until all have ended.
func (r *readers) suspend() {
	for _, v := range r.nextEpoch(true) {
		_ = v.tx.Rollback()
	}
}

func (r *readers) resume() { r.nextEpoch(false) }

func (r *readers) nextEpoch(suspended bool) (idle []*view) {
	r.mu.Lock()
	defer r.mu.Unlock()
	idle, r.idle = r.idle, nil
	r.suspended = suspended
	r.epoch++
	r.stale += r.current
	r.current = 0
	return idle
}

// isSuspended reports whether a commit is under way.
func (r *readers) isSuspended() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.suspended
}

// upToDate reports whether every reader began after the last suspend or resume.
func (r *readers) upToDate() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.stale == 0
}
