package bolt

import (
	"encoding/binary"
	"sync"

	"go.etcd.io/bbolt"

	"shorten/internal/percore"
)

// A view reads the file within one transaction.
type view struct {
	tx     *bbolt.Tx
	pages  pageMap
	links  *bbolt.Cursor
	index  *bbolt.Cursor // made when first needed
	leaves *leafTable    // nil in a write
	key    [8]byte
	lender *lender
	epoch  uint64
}

// keyOf returns a link's key without an allocation. It is valid until the next call.
func (v *view) keyOf(id uint64) []byte { return binary.BigEndian.AppendUint64(v.key[:0], id) }

// readers lends out read transactions. Starting one costs more than a look-up,
// so they are kept for as long as nothing is written.
type readers struct {
	db      *bbolt.DB
	leaves  *leafTable
	lenders percore.Set[lender]
	visits  percore.Counter // long work makes way for them
}

// A lender holds the transactions of one core.
type lender struct {
	mu        sync.Mutex // guards the rest
	idle      []*view
	suspended bool
	epoch     uint64
	current   int // views on loan from this epoch
	stale     int // and from earlier ones
}

const maxIdleViews = 8 // of each lender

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
	l := r.lenders.Local()
	l.mu.Lock()
	l.current++
	if n := len(l.idle); n > 0 {
		v, l.idle = l.idle[n-1], l.idle[:n-1]
		l.mu.Unlock()
		return v, nil
	}
	v = &view{lender: l, epoch: l.epoch, leaves: r.leaves}
	l.mu.Unlock()
	if v.tx, err = r.db.Begin(false); err != nil {
		r.giveBack(v)
	}
	return v, err
}

func (r *readers) giveBack(v *view) {
	l := v.lender
	l.mu.Lock()
	fresh := v.epoch == l.epoch
	if fresh {
		l.current--
	} else {
		l.stale--
	}
	keep := fresh && !l.suspended && v.tx != nil && len(l.idle) < maxIdleViews
	if keep {
		l.idle = append(l.idle, v)
	}
	l.mu.Unlock()
	if !keep && v.tx != nil {
		_ = v.tx.Rollback()
	}
}

// suspend ends the idle transactions, and keeps none until resume. A write makes
// them out of date, and may have to wait until all have ended.
func (r *readers) suspend() {
	for l := range r.lenders.All() {
		for _, v := range l.nextEpoch(true) {
			_ = v.tx.Rollback()
		}
	}
}

func (r *readers) resume() {
	for l := range r.lenders.All() {
		l.nextEpoch(false)
	}
}

func (l *lender) nextEpoch(suspended bool) (idle []*view) {
	l.mu.Lock()
	defer l.mu.Unlock()
	idle, l.idle = l.idle, nil
	l.suspended = suspended
	l.epoch++
	l.stale += l.current
	l.current = 0
	return idle
}

// isSuspended reports whether a commit is under way.
func (r *readers) isSuspended() bool { return r.anyLender(func(l *lender) bool { return l.suspended }) }

// upToDate reports whether every reader began after the last suspend or resume.
func (r *readers) upToDate() bool { return !r.anyLender(func(l *lender) bool { return l.stale > 0 }) }

func (r *readers) anyLender(test func(*lender) bool) (found bool) {
	for l := range r.lenders.All() {
		l.mu.Lock()
		found = found || test(l)
		l.mu.Unlock()
	}
	return found
}
