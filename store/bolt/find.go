package bolt

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"shorten/store"
)

// load reads a link, or fails with ErrNotFound.
func (v *view) load(id uint64, l *store.Link) error {
	if data := v.leaves.record(v, id); data != nil {
		return l.ReadRecord(id, data)
	}
	found, data := v.links.Seek(v.keyOf(id))
	if !bytes.Equal(found, v.key[:]) {
		return store.ErrNotFound
	}
	return l.ReadRecord(id, data)
}

// first sets l to the last of some links that is wanted, or fails with
// ErrNotFound. wanted looks at l, which so stays off the heap.
func (v *view) first(ids []uint64, l *store.Link, wanted func() bool) error {
	for _, id := range slices.Backward(ids) {
		if err := v.load(id, l); err == nil && wanted() || err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return store.ErrNotFound
}

// Find implements Engine.
func (f *File) Find(_ context.Context, domain store.DomainID, code string) (l store.Link, err error) {
	if err = f.find(domain, code, &l); err != nil {
		return store.Link{}, err
	}
	return l, nil
}

// Resolve implements Engine.
func (f *File) Resolve(ctx context.Context, domain store.DomainID, code string) (store.Link, error) {
	f.visits.Add(1)
	return f.Find(ctx, domain, code)
}

func (f *File) find(domain store.DomainID, code string, l *store.Link) error {
	wanted := func() bool { return l.Domain == domain && l.Has(code) }
	// A generated code is its link's key, and needs no index.
	if id, ok := f.codec.Number(code); ok {
		if err := f.read(func(v *view) error { return v.first([]uint64{id}, l, wanted) }); !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return f.findIndexed(slugKey(code), l, wanted)
}

func (f *File) findIndexed(k indexKey, l *store.Link, wanted func() bool) error {
	for complete := f.recent.complete(); ; complete = true {
		recent := f.recent.matches(make([]uint64, 0, 4), k)
		err := f.read(func(v *view) error { return v.first(v.storedMatches(recent, k), l, wanted) })
		if complete || !errors.Is(err, store.ErrNotFound) {
			return err
		}
		// Just after a crash, only a miss has to wait for the index.
		if err := f.recent.ready(); err != nil {
			return err
		}
	}
}

// Similar implements Engine.
func (f *File) Similar(_ context.Context, domain store.DomainID, code string) (links []store.Link, err error) {
	if err := f.recent.ready(); err != nil {
		return nil, err
	}
	k, folded := slugKey(code), store.Fold(code)
	ids := f.recent.matches(nil, k)
	err = f.read(func(v *view) error {
		ids = v.storedMatches(ids, k)
		slices.Sort(ids)
		for _, id := range slices.Compact(ids) {
			var l store.Link
			if err := v.load(id, &l); err != nil && !errors.Is(err, store.ErrNotFound) {
				return err
			}
			if l.Domain == domain && slices.ContainsFunc(l.Slugs(), func(slug string) bool { return store.Fold(slug) == folded }) {
				links = append(links, l)
			}
		}
		return nil
	})
	return links, err
}
