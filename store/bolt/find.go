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

// first loads the links with some IDs into l, newest first, until wanted accepts
// one. It fails with ErrNotFound if none is wanted. wanted takes no argument, since
// passing l to it would move l to the heap.
func (v *view) first(ids []uint64, l *store.Link, wanted func() bool) error {
	for _, id := range slices.Backward(ids) {
		err := v.load(id, l)
		if errors.Is(err, store.ErrNotFound) {
			continue
		}
		if err != nil || wanted() {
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
	f.readers.visits.Add(1)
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
	search := func() error {
		recent := f.recent.matches(make([]uint64, 0, 4), k)
		return f.read(func(v *view) error { return v.first(v.storedMatches(recent, k), l, wanted) })
	}
	// Just after a crash the index is still being rebuilt. Only a miss has to wait for that.
	if !f.recent.complete() {
		if err := search(); !errors.Is(err, store.ErrNotFound) {
			return err
		}
		if err := f.recent.ready(); err != nil {
			return err
		}
	}
	return search()
}

// Similar implements Engine.
func (f *File) Similar(_ context.Context, domain store.DomainID, code string) (links []store.Link, err error) {
	if err := f.recent.ready(); err != nil {
		return nil, err
	}
	k := slugKey(code)
	ids := f.recent.matches(nil, k)
	err = f.read(func(v *view) error {
		ids = v.storedMatches(ids, k)
		slices.Sort(ids)
		for _, id := range slices.Compact(ids) {
			var l store.Link
			if err := v.load(id, &l); err != nil && !errors.Is(err, store.ErrNotFound) {
				return err
			}
			if l.Domain == domain && l.HasSlugLike(code) {
				links = append(links, l)
			}
		}
		return nil
	})
	return links, err
}
