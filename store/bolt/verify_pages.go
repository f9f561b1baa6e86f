package bolt

import (
	"bytes"
	"io"

	"go.etcd.io/bbolt"

	"shorten/store"
)

// verifyPages checks that every page is either in one tree or free, and that all
// keys are sound. bbolt's own Check does the same, but cannot run beside a
// writer, and would therefore need a copy of the file.
func verifyPages(tx *bbolt.Tx) error {
	m := mapPages(tx)
	census := &pageCensus{pageMap: m, seen: make([]bool, m.count())}
	if err := census.tree(uint64(tx.Cursor().Bucket().Root()), nil, nil); err != nil {
		return err
	}
	err := tx.ForEach(func(_ []byte, b *bbolt.Bucket) error {
		if b == nil || b.Root() == 0 { // A small bucket lies within its parent.
			return nil
		}
		return census.tree(uint64(b.Root()), nil, nil)
	})
	if err != nil {
		return err
	}
	freelist := m.page(metaPageOf(tx).freelist())
	if err := m.eachFreePage(freelist, census.add); err != nil {
		return err
	}
	if err := census.addWhole(freelist); err != nil {
		return err
	}
	for id := uint64(2); id < m.count(); id++ {
		if !census.seen[id] {
			return store.Damagedf("page %d is neither used nor free", id)
		}
	}
	return verifyKeys(tx)
}

// A pageCensus notes the pages that are accounted for.
type pageCensus struct {
	pageMap
	seen []bool
}

func (c *pageCensus) add(id uint64) error {
	if c.seen[id] {
		return store.Damagedf("page %d is reached twice", id)
	}
	c.seen[id] = true
	return nil
}

func (c *pageCensus) addWhole(p page) error {
	for further := range p.overflow() + 1 {
		if err := c.add(p.id() + further); err != nil {
			return err
		}
	}
	return nil
}

// tree adds a page and all below it. Their keys must be at least low, and below
// high unless that is nil.
func (c *pageCensus) tree(id uint64, low, high []byte) error {
	p := c.page(id)
	if p.flags() != leafFlag && (p.flags() != branchFlag || p.items() == 0) {
		return store.Damagedf("page %d is no part of a tree", id)
	}
	if err := c.checkSize(p, 0); err != nil {
		return err
	}
	if _, err := p.checkLayout(); err != nil {
		return err
	}
	if err := c.addWhole(p); err != nil {
		return err
	}
	for item := range p.items() {
		key, next := p.key(item), high
		if item+1 < p.items() {
			next = p.key(item + 1)
		}
		if bytes.Compare(key, low) < 0 || next != nil && bytes.Compare(key, next) >= 0 {
			return store.Damagedf("the keys of page %d are out of order", id)
		}
		if p.flags() == branchFlag {
			if err := c.tree(p.child(item), key, next); err != nil {
				return err
			}
		}
	}
	return nil
}

// metaPageOf returns the meta page of a transaction. Later commits overwrite it
// in the file, but a copy starts with it.
func metaPageOf(tx *bbolt.Tx) page {
	var first firstWrite
	_, _ = tx.WriteTo(&first) // It fails on purpose.
	return page(first)
}

// A firstWrite keeps what is first written to it, and then stops the writer.
type firstWrite []byte

func (w *firstWrite) Write(b []byte) (int, error) {
	*w = bytes.Clone(b)
	return len(b), io.ErrClosedPipe
}
