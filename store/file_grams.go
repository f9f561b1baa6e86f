package store

import (
	"bytes"
	"hash/crc32"
	"slices"
	"strconv"

	bolt "go.etcd.io/bbolt"
)

// Reading every record takes six times as long as stepping over them, so each
// full block of links has a filter. A link sets a bit for each run of four bytes
// in its SearchText, and a few for each of its marks: its owner, its tags, being
// deleted and being guarded. A scan skips the blocks that lack a bit of its query.
const (
	gramSize   = 4
	gramsBytes = 4000 // with its key and checksum, a page
)

// A gramBit is a place in a filter.
type gramBit uint16

func (b gramBit) setIn(filter []byte) { filter[b/8] |= 1 << (b % 8) }

func (b gramBit) isIn(filter []byte) bool { return filter[b/8]&(1<<(b%8)) != 0 }

// A gramVisitor is given the bits of a link, or of a query.
type gramVisitor func(gramBit)

func (visit gramVisitor) gram(gram uint32) {
	visit(gramBit(uint64(gram*2654435761) * (8 * gramsBytes) >> 32))
}

func (visit gramVisitor) text(text string) {
	var gram uint32
	for i := range len(text) {
		if gram = gram<<8 | uint32(text[i]); i >= gramSize-1 {
			visit.gram(gram)
		}
	}
}

func (visit gramVisitor) marks(owner *Owner, tags []string, tagged, deleted, guarded bool) {
	mark := func(set bool, name string) {
		if set {
			sum := crc32.ChecksumIEEE([]byte(name))
			for i := range uint32(6) {
				visit.gram(sum + i)
			}
		}
	}
	if owner != nil {
		mark(true, strconv.FormatUint(uint64(*owner), 10))
	}
	for _, tag := range tags {
		mark(true, ","+tag)
	}
	mark(tagged, "tagged")
	mark(deleted, "deleted")
	mark(guarded, "guarded")
}

// gramsOf returns the bits that all of a query's matches have.
func gramsOf(q *Query) (grams []gramBit) {
	visit := gramVisitor(func(b gramBit) { grams = append(grams, b) })
	visit.text(q.Search)
	visit.marks(q.Owner, q.Tags, q.Tagged, q.State == Deleted, q.WantsGuarded())
	return grams
}

func addGrams(filter []byte, l *Link) {
	visit := gramVisitor(func(b gramBit) { b.setIn(filter) })
	visit.text(l.SearchText())
	visit.marks(&l.Owner, l.Tags, len(l.Tags) > 0, l.Deleted, l.Guarded())
}

// storeGrams makes the filter of a block to which no link will be added.
func (t *txn) storeGrams(block uint64) {
	filter := make([]byte, gramsBytes, gramsBytes+crc32.Size)
	var l Link
	for k, record := t.links.Seek(key(block * blockLinks)); k != nil && number(k)/blockLinks == block; k, record = t.links.Next() {
		// A damaged link cannot be found anyway, and must not stop new ones.
		if l.ReadRecord(number(k), record) == nil {
			addGrams(filter, &l)
		}
	}
	t.put(appending(t.tx, bucketGrams), key(block), seal(filter, 0, block))
}

// updateGrams follows an edit. Old bits do no harm, so only a purge takes them out.
func (t *txn) updateGrams(l *Link) {
	grams, block := appending(t.tx, bucketGrams), l.ID/blockLinks
	old, ok := unseal(grams.Get(key(block)), block)
	if !ok {
		return
	}
	if l.Purged() {
		t.storeGrams(block)
		return
	}
	filter := bytes.Clone(old)
	if addGrams(filter, l); !bytes.Equal(filter, old) {
		t.put(grams, key(block), seal(filter, 0, block))
	}
}

// mayHold reports whether a link of a block may have all the wanted bits.
func mayHold(grams *bolt.Bucket, block uint64, wanted []gramBit) bool {
	if len(wanted) == 0 {
		return true
	}
	filter, ok := unseal(grams.Get(key(block)), block)
	return !ok || !slices.ContainsFunc(wanted, func(b gramBit) bool { return !b.isIn(filter) })
}
