package bolt

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"shorten/store"
)

// A modification is a store.Modification within its transaction.
type modification struct {
	store.Modification
	file     *File
	recorder store.Recorder

	refusals   []error
	edited     blockEdit
	unscrubbed bool // free pages may hold what a purge has erased
}

// ModifyAll implements Engine.
func (f *File) ModifyAll(ctx context.Context, request store.Modification) ([]error, error) {
	if err := f.recent.ready(); err != nil {
		return nil, err
	}
	m := modification{Modification: request, file: f, recorder: store.RecorderOf(ctx), refusals: make([]error, len(request.IDs))}
	if len(m.IDs) > 1 {
		defer f.restAfter(f.takeBulkPacer())
	}
	err := f.write(m.run)
	if errors.Is(err, store.ErrUnchanged) {
		err = nil
	}
	if m.unscrubbed {
		err = cmp.Or(f.scrub(ctx), err)
	}
	return m.refusals, err
}

// takeBulkPacer returns the pacer of the last commit of many links, if that was just
// now. The rest then makes up for the work between two commits too.
func (f *File) takeBulkPacer() *pacer {
	if last := f.bulkPace.Swap(nil); last != nil && time.Since(last.since) < time.Second {
		return last
	}
	return f.newPacer()
}

func (f *File) restAfter(pace *pacer) {
	pace.rest()
	f.bulkPace.Store(pace)
}

func (m *modification) run(t *txn) error {
	m.edited = blockEdit{} // A commit that is tried again starts afresh.
	for i := range m.IDs {
		m.refusals[i] = m.modify(t, i)
	}
	if !slices.Contains(m.refusals, nil) {
		return store.ErrUnchanged // A write that is refused causes no commit.
	}
	m.edited.updateIndexes(t)
	if m.Finish != nil {
		records, err := m.Finish()
		t.fail(err)
		m.file.writeRecords(t, records)
	}
	return nil
}

// modify edits and stores one link. It returns an error only before it has written anything.
func (m *modification) modify(t *txn, i int) error {
	f, id, l := m.file, m.IDs[i], new(store.Link)
	if err := t.load(id, l); err != nil {
		return err
	}
	// A purge that is tried again changes nothing, but must finish its scrub.
	m.unscrubbed = m.unscrubbed || l.Purged() && meta(t.tx, metaScrub) != 0
	old := l.Clone()
	change, err := m.Edit(i, l)
	if err != nil {
		return err
	}
	added := slices.DeleteFunc(l.Codes(), old.Has)
	for _, code := range added {
		if clash := f.taken(t, l, code); clash != nil {
			return clash
		}
	}
	for _, code := range added {
		k := slugKey(code)
		t.storeEntries(k.shard(), k.appendEntry(nil, id))
	}
	if l.Purged() && !old.Purged() {
		t.eraseHistory(id)
		f.eraseDestinations(t, id)
		t.fail(setMeta(t.tx, metaScrub, uint64(t.tx.ID())))
		m.unscrubbed = true
	}
	f.readers.leaves.rewritten.Store(uint64(t.tx.ID()))
	t.putLink(l)
	if change != nil || !samePostings(&old, l) {
		m.edited.noteEdit(t, &old, l)
	}
	t.putChange(change)
	f.record(t, m.recorder, store.LinkWrite{Before: &old, After: l, Change: change})
	return nil
}
