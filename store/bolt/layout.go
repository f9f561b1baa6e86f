package bolt

import (
	"bytes"
	"encoding/binary"
	"slices"

	"go.etcd.io/bbolt"

	"shorten/store"
)

// bbolt writes a page into zeros: its items, and then their keys and values with no gap.
// No checksum covers the items, but damage to one, or to their count, breaks that layout.

// checkCount fails if a page has more or fewer items than it says.
func (p page) checkCount() error {
	end := uint64(pageHeaderSize + p.items()*itemSize)
	if p.items() == 0 {
		if len(p) < pageHeaderSize+itemSize || [itemSize]byte(p[end:]) == [itemSize]byte{} {
			return nil
		}
	} else if key, _, _ := p.bounds(0); key == end {
		return nil
	}
	return store.Damagedf("page %d does not hold as many entries as it says", p.id())
}

// checkLayout is checkCount, and also fails unless each key follows the last value. It returns where they end.
func (p page) checkLayout() (end uint64, err error) {
	end = uint64(pageHeaderSize + p.items()*itemSize)
	for item := range p.items() {
		key, _, next := p.bounds(item)
		if key != end {
			return 0, store.Damagedf("the entries of page %d are out of place", p.id())
		}
		end = next
	}
	return end, p.checkCount()
}

// bucketHeaderSize is that of a bucket's root page and sequence. Where the root is 0, a page follows them.
const bucketHeaderSize = 16

// checkSmallBuckets checks the buckets that lie within the root's pages. bbolt checks nothing of
// theirs, and one that seems to be a branch leads it in a circle until the memory is full.
func checkSmallBuckets(tx *bbolt.Tx) error {
	return tx.ForEach(func(name []byte, _ *bbolt.Bucket) error {
		leaf, item := mapPages(tx).findBucket(tx, name)
		if _, err := leaf.checkLayout(); err != nil {
			return err
		}
		if item < 0 || !isSoundBucket(leaf.value(item)) {
			return store.Damagedf("the bucket %.40q is malformed", name)
		}
		return nil
	})
}

// findBucket returns the leaf that should hold a bucket, and its item there or -1.
func (m pageMap) findBucket(tx *bbolt.Tx, name []byte) (leaf page, item int) {
	leaf = m.descend(uint64(tx.Cursor().Bucket().Root()), name, func(page, int) {})
	for item := range leaf.items() {
		if bytes.Equal(leaf.key(item), name) {
			return leaf, item
		}
	}
	return leaf, -1
}

func isSoundBucket(value []byte) bool {
	if len(value) < bucketHeaderSize {
		return false
	}
	small := page(slices.Clip(value[bucketHeaderSize:]))
	if root := binary.NativeEndian.Uint64(value); root != 0 {
		return len(small) == 0
	}
	if small.flags() != leafFlag {
		return false
	}
	end, err := small.checkLayout()
	return err == nil && end == uint64(len(small))
}
