package store

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"
)

// MaxReceipts is how many receipts one list holds. Failed work counts until its
// receipt expires, so this also bounds how often the list is written.
const MaxReceipts = 128

// Why Receipts.Claim may refuse.
var (
	ErrClaimed         = errors.New("the work is claimed already")
	ErrTooManyReceipts = errors.New("the list of receipts is full")
)

// A Receipt says that some node has begun a piece of work, and later what came of it.
type Receipt struct {
	Expires time.Time `json:"expires"`
	Result  string    `json:"result,omitempty"` // empty while the work goes on
}

// Receipts is a short list through which nodes agree on who does a piece of work.
type Receipts struct {
	store *Store
	list  Collection[Receipt]
}

// Receipts returns the list with a name. Filling one list takes no room from another.
func (s *Store) Receipts(name string) *Receipts {
	return &Receipts{store: s, list: Collection[Receipt]{Name: "receipts-of-" + name, Cached: true}}
}

func (r Receipt) expired() bool { return !now().Before(r.Expires) }

// Find returns a receipt that has not expired, or ErrNotFound.
func (r *Receipts) Find(ctx context.Context, id string) (Receipt, error) {
	return r.find(ctx, r.store.Records(), id)
}

func (r *Receipts) find(ctx context.Context, from RecordReader, id string) (Receipt, error) {
	receipt, err := r.list.Get(ctx, from, id)
	if err == nil && receipt.expired() {
		return Receipt{}, ErrNotFound
	}
	return receipt, err
}

// Claim makes the caller the only one to do a piece of work, for the given time.
func (r *Receipts) Claim(ctx context.Context, id string, life time.Duration) error {
	// A full list is refused from the node's copy, so that a flood takes no lock in the database.
	known, err := r.list.List(ctx, r.store.CachedRecords(), "")
	if err != nil {
		return err
	}
	if len(known) >= MaxReceipts && !slices.ContainsFunc(known, func(e Entry[Receipt]) bool { return e.Value.expired() }) {
		return ErrTooManyReceipts
	}
	return r.store.Update(ctx, func(tx *Tx) error {
		live := 0
		for entry, err := range r.list.All(ctx, tx, "") {
			switch {
			case err != nil:
				return err
			case entry.Value.expired():
				r.list.Delete(tx, entry.Key)
			case entry.Key == id:
				return ErrClaimed
			default:
				live++
			}
		}
		if live >= MaxReceipts {
			return ErrTooManyReceipts
		}
		r.list.Put(tx, id, Receipt{Expires: now().Add(life)})
		return nil
	})
}

// Renew keeps a claim for the given time from now.
func (r *Receipts) Renew(ctx context.Context, id string, life time.Duration) error {
	return r.replace(ctx, id, id, Receipt{Expires: now().Add(life)})
}

// Complete records the result of claimed work, and keeps it for the given time.
func (r *Receipts) Complete(ctx context.Context, id, result string, life time.Duration) error {
	return r.replace(ctx, id, id, Receipt{Result: result, Expires: now().Add(life)})
}

// Release lets work that has failed be claimed again. Its place in the list
// stays taken for the given time, under an ID that nobody knows.
func (r *Receipts) Release(ctx context.Context, id string, life time.Duration) error {
	return r.replace(ctx, id, rand.Text(), Receipt{Expires: now().Add(life)})
}

// replace does nothing if the receipt has expired.
func (r *Receipts) replace(ctx context.Context, id, nextID string, next Receipt) error {
	return r.store.Update(ctx, func(tx *Tx) error {
		_, err := r.find(ctx, tx, id)
		if errors.Is(err, ErrNotFound) {
			return nil
		}
		r.list.Delete(tx, id)
		r.list.Put(tx, nextID, next)
		return err
	})
}
