package store

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// A RecordWriter gathers what Collection.Put and Delete write, for one commit.
// It is a *Tx, or what a Recorder is given.
type RecordWriter interface {
	write(Record)
	fail(error)
}

// A writeSet is a RecordWriter that keeps the last write of each key.
type writeSet struct {
	byKey map[string]Record
	err   error
}

func (w *writeSet) fail(err error) { w.err = cmp.Or(w.err, err) }

func (w *writeSet) write(r Record) {
	switch {
	case len(r.Key) > MaxRecordKey || !utf8.ValidString(r.Key):
		w.fail(Refuse(ErrInvalid, "the name %.60q cannot be stored: it must be UTF-8 of at most %d bytes", r.Key, MaxRecordKey))
	case len(r.Value) > MaxRecordValue:
		w.fail(Refuse(ErrInvalid, "the record %.60q has %d bytes, and the limit is %d", r.Key, len(r.Value), MaxRecordValue))
	case w.byKey == nil:
		w.byKey = map[string]Record{r.Key: r}
	default:
		w.byKey[r.Key] = r
	}
}

// sorted returns the writes in the order of their keys, which both engines store fastest.
func (w *writeSet) sorted() ([]Record, error) {
	return slices.SortedFunc(maps.Values(w.byKey), func(a, b Record) int { return strings.Compare(a.Key, b.Key) }), w.err
}

// A RecordUpdate is a transaction as an engine sees it. It reads what is stored,
// and returns what to write: records with distinct keys, and perhaps a Change.
type RecordUpdate func(stored RecordReader) ([]Record, *Change, error)

// A Tx is the RecordReader and RecordWriter of a transaction. Get sees the
// transaction's own writes. Page, All and List do not, so a loop may write as it goes.
type Tx struct {
	writeSet
	stored RecordReader
	read   map[string][]byte // the stored values that Get has seen
	change *Change
}

// Update runs work in a transaction, and commits all of its writes or, if it
// fails, none. Transactions run one at a time in a whole cluster, so work must be
// quick, and must not call the Store. It may be called more than once. If it puts
// back only what it got, nothing is written, which succeeds on a full disk too.
func (s *Store) Update(ctx context.Context, work func(*Tx) error) error {
	return s.engine.UpdateRecords(ctx, asUpdate(work))
}

func asUpdate(work func(*Tx) error) RecordUpdate {
	return func(stored RecordReader) ([]Record, *Change, error) {
		tx := &Tx{stored: stored, read: map[string][]byte{}}
		if err := work(tx); err != nil {
			return nil, nil, err
		}
		for key, old := range tx.read {
			if bytes.Equal(tx.byKey[key].Value, old) {
				delete(tx.byKey, key)
			}
		}
		writes, err := tx.sorted()
		return writes, tx.change, err
	}
}

// Record implements RecordReader.
func (tx *Tx) Record(ctx context.Context, key string) (Record, error) {
	if r, written := tx.byKey[key]; written {
		return r, nil
	}
	r, err := tx.stored.Record(ctx, key)
	if err == nil {
		tx.read[key] = r.Value
	}
	return r, err
}

// Records implements RecordReader.
func (tx *Tx) Records(ctx context.Context, span RecordRange) ([]Record, error) {
	return tx.stored.Records(ctx, span)
}

// Audit makes the transaction one entry of the audit list. The subject names
// what was changed, as a key's name does.
func (tx *Tx) Audit(who Actor, action Action, subject string, differences ...Difference) {
	tx.fail(who.Check())
	tx.change = &Change{At: now(), By: who.Name, Action: action, Key: subject, Differences: differences}
}

func counters() Collection[uint64] { return Collection[uint64]{Name: "counters"} }

// Next returns the next number of a named counter, from 1 on. A counter does not
// go back when a restore replaces a readable file.
func (tx *Tx) Next(ctx context.Context, counter string) (uint64, error) {
	last, err := counters().GetOrZero(ctx, tx, counter)
	if err != nil {
		return 0, err
	}
	counters().Put(tx, counter, last+1)
	return last + 1, nil
}

// A LinkWrite is a link that is being stored. Nothing in it may be changed or kept.
type LinkWrite struct {
	Before *Link   // nil if the link is new
	After  *Link   // with its ID and its code
	Change *Change // with its ID; nil for a new link, or a write that makes no history
}

// A Recorder writes records in the very commit that stores a link, so that a crash
// keeps both or neither. It is called for each link that is inserted or modified,
// and again if the commit is tried again. It must be quick, and must not call the
// Store. Its writes do not wait for Update's, so the two should not share keys.
type Recorder func(w RecordWriter, link LinkWrite)

type recorderKey struct{}

// WithRecorder returns a context under which every write of a link calls r, after
// the recorders that ctx has already. The context carries it, as it does a trace,
// because one operation may write several links on its way.
func WithRecorder(ctx context.Context, r Recorder) context.Context {
	earlier := RecorderOf(ctx)
	if earlier == nil {
		return context.WithValue(ctx, recorderKey{}, r)
	}
	return context.WithValue(ctx, recorderKey{}, Recorder(func(w RecordWriter, link LinkWrite) {
		earlier(w, link)
		r(w, link)
	}))
}

// RecorderOf returns the context's Recorder, or nil.
func RecorderOf(ctx context.Context) Recorder {
	r, _ := ctx.Value(recorderKey{}).(Recorder)
	return r
}

// Writes returns the records that an engine must store with a link.
func (r Recorder) Writes(link LinkWrite) ([]Record, error) {
	var w writeSet
	r(&w, link)
	return w.sorted()
}
