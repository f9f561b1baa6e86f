package bolt

import (
	"context"
	"errors"

	"shorten/store"
)

// clash looks for a wanted link among those indexed under k, and ids.
func (f *File) clash(t *txn, ids []uint64, k indexKey, code string, wanted func(*store.Link) bool) *store.Clash {
	if ids = f.recent.matches(t.storedMatches(ids, k), k); len(ids) == 0 {
		return nil
	}
	err := t.first(ids, &t.holder, func() bool { return wanted(&t.holder) })
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	t.fail(err)
	return &store.Clash{Holder: t.holder, Code: code}
}

// taken looks for another link in l's domain that has code.
func (f *File) taken(t *txn, l *store.Link, code string) *store.Clash {
	var ids []uint64
	if id, ok := f.codec.Number(code); ok && id <= t.linkBucket.Sequence() {
		ids = append(ids, id)
	}
	return f.clash(t, ids, slugKey(code), code, func(old *store.Link) bool {
		return old.ID != l.ID && old.Domain == l.Domain && old.Has(code)
	})
}

// Clashes implements Engine.
func (f *File) Clashes(_ context.Context, links []*store.Link) ([]*store.Clash, error) {
	clashes := make([]*store.Clash, len(links))
	for i, l := range links {
		var clash store.Clash
		err := store.ErrNotFound
		if l.Origin != "" {
			err = f.findIndexed(originKey(l.Origin), &clash.Holder, func() bool { return clash.Holder.Origin == l.Origin })
		}
		if l.Reusable && errors.Is(err, store.ErrNotFound) {
			err = f.findIndexed(fingerprintKey(l), &clash.Holder, func() bool { return l.Repeats(&clash.Holder) && l.MayReuse(&clash.Holder) })
		}
		for _, slug := range l.Slugs() {
			if errors.Is(err, store.ErrNotFound) {
				clash.Code, err = slug, f.find(l.Domain, slug, &clash.Holder)
			}
		}
		if err == nil {
			clashes[i] = new(clash)
		} else if !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	return clashes, nil
}

// Insert implements Engine.
func (f *File) Insert(ctx context.Context, links []*store.Link) ([]*store.Clash, error) {
	if err := f.recent.ready(); err != nil || len(links) == 0 {
		return nil, err
	}
	clashes := make([]*store.Clash, len(links))
	recorder := store.RecorderOf(ctx)
	err := f.write(func(t *txn) error {
		totals, stored := totalsEditor{txn: t}, false
		for i, l := range links {
			if clashes[i] = f.insert(t, l); clashes[i] == nil {
				totals.add(l.ID, l.Imported)
				f.record(t, recorder, store.LinkWrite{After: l})
				stored = true
			}
		}
		totals.finish()
		if !stored {
			return store.ErrUnchanged
		}
		return nil
	})
	if errors.Is(err, store.ErrUnchanged) {
		return clashes, nil
	}
	if f.recent.due() {
		signal(f.wake)
	}
	return clashes, err
}

func (f *File) insert(t *txn, l *store.Link) *store.Clash {
	// A commit that is tried again starts afresh.
	l.ID = 0
	if l.Code == l.Generated {
		l.Code, l.Generated = "", ""
	}
	if l.Origin != "" {
		sameOrigin := func(old *store.Link) bool { return old.Origin == l.Origin }
		if clash := f.clash(t, nil, originKey(l.Origin), "", sameOrigin); clash != nil {
			return clash
		}
	}
	keys := indexKeys(make([]indexKey, 0, 2), l)
	if l.Reusable {
		if clash := f.clash(t, nil, keys[len(keys)-1], "", l.Repeats); clash != nil {
			if l.MayReuse(&clash.Holder) {
				return clash
			}
			// Many rows with one URL must not pile up under one key of the index.
			l.Reusable, l.Renews = false, false
			keys = keys[:len(keys)-1]
		}
	}
	for _, slug := range l.Slugs() {
		if clash := f.taken(t, l, slug); clash != nil {
			return clash
		}
	}
	previous := t.linkBucket.Sequence()
	f.liftSequence(t)
	for l.ID = t.next(t.linkBucket); l.Code == "" && t.err == nil; {
		code, err := f.codec.Code(l.ID)
		t.fail(err)
		if l.Has(code) || f.clash(t, nil, slugKey(code), code, func(old *store.Link) bool { return old.Has(code) }) != nil {
			l.ID = t.next(t.linkBucket)
		} else {
			l.Code, l.Generated = code, code
		}
	}
	t.putLink(l)
	t.added++
	if block := previous / blockLinks; block != l.ID/blockLinks {
		t.indexBlock(block)
	}
	for _, k := range keys {
		f.recent.add(k, l.ID)
	}
	return nil
}

func (t *txn) putLink(l *store.Link) {
	t.put(t.linkBucket, key(l.ID), l.AppendRecord(make([]byte, 0, 48+len(l.URL)+len(l.Title))))
	if l.Owner.IsUser() {
		t.listAsOwned(l)
	}
}

// Modify implements Engine.
func (f *File) Modify(ctx context.Context, id uint64, edit func(*store.Link) (*store.Change, error)) (store.Link, error) {
	return store.ModifyOne(ctx, f.ModifyAll, id, edit)
}
