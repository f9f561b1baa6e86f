package store

import (
	"context"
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
	ID      string    `json:"id"` // empty once the work has failed
	Expires time.Time `json:"expires"`
	Result  string    `json:"result,omitempty"` // empty while the work goes on
}

// Receipts is a short list through which nodes agree on who does a piece of work.
type Receipts struct{ list document[[]Receipt] }

// Receipts returns the list with a name. Filling one list takes no room from another.
func (s *Store) Receipts(name string) *Receipts {
	r := new(Receipts)
	r.list.bind(s.Engine, "receipts of "+name)
	return r
}

func (r Receipt) expired() bool { return !now().Before(r.Expires) }

func indexOfReceipt(list []Receipt, id string) int {
	return slices.IndexFunc(list, func(r Receipt) bool { return r.ID == id && !r.expired() })
}

// Find returns a receipt that has not expired, or ErrNotFound.
func (r *Receipts) Find(ctx context.Context, id string) (Receipt, error) {
	list, err := r.list.get(ctx, true)
	if err != nil {
		return Receipt{}, err
	}
	if i := indexOfReceipt(list, id); i >= 0 {
		return list[i], nil
	}
	return Receipt{}, ErrNotFound
}

// Claim makes the caller the only one to do a piece of work, for the given time.
func (r *Receipts) Claim(ctx context.Context, id string, life time.Duration) error {
	// A full list is refused from the node's copy, so that a flood takes no lock in the database.
	known, err := r.list.get(ctx, false)
	if err != nil {
		return err
	}
	if len(known) >= MaxReceipts && !slices.ContainsFunc(known, Receipt.expired) {
		return ErrTooManyReceipts
	}
	return r.list.modify(ctx, func(list *[]Receipt) (*Change, error) {
		*list = slices.DeleteFunc(*list, Receipt.expired)
		switch {
		case indexOfReceipt(*list, id) >= 0:
			return nil, ErrClaimed
		case len(*list) >= MaxReceipts:
			return nil, ErrTooManyReceipts
		}
		*list = append(*list, Receipt{ID: id, Expires: now().Add(life)})
		return nil, nil
	})
}

// Renew keeps a claim for the given time from now.
func (r *Receipts) Renew(ctx context.Context, id string, life time.Duration) error {
	return r.replace(ctx, id, Receipt{ID: id, Expires: now().Add(life)})
}

// Complete records the result of claimed work, and keeps it for the given time.
func (r *Receipts) Complete(ctx context.Context, id, result string, life time.Duration) error {
	return r.replace(ctx, id, Receipt{ID: id, Result: result, Expires: now().Add(life)})
}

// Release lets work that has failed be claimed again. Its place in the list
// stays taken for the given time.
func (r *Receipts) Release(ctx context.Context, id string, life time.Duration) error {
	return r.replace(ctx, id, Receipt{Expires: now().Add(life)})
}

func (r *Receipts) replace(ctx context.Context, id string, next Receipt) error {
	return r.list.modify(ctx, func(list *[]Receipt) (*Change, error) {
		if i := indexOfReceipt(*list, id); i >= 0 {
			(*list)[i] = next
		}
		return nil, nil
	})
}
