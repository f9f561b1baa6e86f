package bolt

import (
	"bytes"
	"context"
	"hash/crc32"
	"slices"
	"strconv"

	"go.etcd.io/bbolt"

	"shorten/store"
	"shorten/store/internal/record"
)

// Reading every record takes six times as long as stepping over them, so each
// full block of links has a filter. A link sets a bit for each run of four bytes
// in its SearchText, and a few for each of its marks: its owner, its tags, being
// deleted and being guarded. A scan skips the blocks that lack a bit of its query.
const (
	gramSize   = 4
	gramsBytes = 4000 // with its key and checksum, a page
)

// A filter ends in one byte more, its version. Those of format 1 have none, and
// lack the text of tags.
const gramsVersion = 2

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

func (visit gramVisitor) marks(owner *store.Owner, tags []string, tagged, deleted, guarded bool) {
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
func gramsOf(q *store.Query) (grams []gramBit) {
	visit := gramVisitor(func(b gramBit) { grams = append(grams, b) })
	for _, fragment := range q.Fragments() {
		visit.text(fragment)
	}
	visit.marks(q.Owner, q.Tags, q.Tagged, q.State == store.Deleted, q.WantsGuarded())
	return grams
}

// queryGrams are all the bits of a query, and those of its marks alone.
type queryGrams struct{ all, marks []gramBit }

func newQueryGrams(q store.Query) queryGrams {
	all := gramsOf(&q)
	q.Search = ""
	return queryGrams{all: all, marks: gramsOf(&q)}
}

// mayBeIn reports whether a link that the filter covers may match the query.
func (g queryGrams) mayBeIn(filter []byte) bool {
	return allIn(filter, g.all) || lacksTagText(filter) && allIn(filter, g.marks)
}

func allIn(filter []byte, bits []gramBit) bool {
	return !slices.ContainsFunc(bits, func(b gramBit) bool { return !b.isIn(filter) })
}

// lacksTagText reports whether a filter is of format 1, and may cover a link with tags.
func lacksTagText(filter []byte) bool {
	return len(filter) == gramsBytes && allIn(filter, gramsOf(&store.Query{Tagged: true}))
}

func addGrams(filter []byte, l *store.Link) {
	visit := gramVisitor(func(b gramBit) { b.setIn(filter) })
	visit.text(l.SearchText())
	visit.marks(&l.Owner, l.Tags, len(l.Tags) > 0, l.Deleted, l.Guarded())
}

// storeGrams makes the filter of a block to which no link will be added.
func (t *txn) storeGrams(block uint64) {
	filter := make([]byte, gramsBytes+1, gramsBytes+1+crc32.Size)
	filter[gramsBytes] = gramsVersion
	var l store.Link
	for k, data := t.links.Seek(key(block * blockLinks)); k != nil && number(k)/blockLinks == block; k, data = t.links.Next() {
		// A damaged link cannot be found anyway, and must not stop new ones.
		if l.ReadRecord(number(k), data) == nil {
			addGrams(filter, &l)
		}
	}
	t.put(appending(t.tx, bucketGrams), key(block), record.AppendChecksum(filter, 0, block))
}

// updateGrams follows an edit. Old bits do no harm, so only a purge takes them out.
func (t *txn) updateGrams(l *store.Link) {
	grams, block := appending(t.tx, bucketGrams), l.ID/blockLinks
	old, ok := record.VerifyChecksum(grams.Get(key(block)), block)
	if !ok {
		return
	}
	if l.Purged() {
		t.storeGrams(block)
		return
	}
	filter := bytes.Clone(old)
	if addGrams(filter, l); !bytes.Equal(filter, old) {
		t.put(grams, key(block), record.AppendChecksum(filter, 0, block))
	}
}

// renewGrams replaces the filters that lack the text of tags. Until it has, a
// search reads their blocks whole.
func (f *File) renewGrams(ctx context.Context) error {
	var outdated []uint64
	err := f.read(func(v *view) error {
		return bucket(v.tx, bucketGrams).ForEach(func(k, data []byte) error {
			if filter, ok := record.VerifyChecksum(data, number(k)); ok && lacksTagText(filter) {
				outdated = append(outdated, number(k))
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	pace := f.newPacer()
	for blocks := range slices.Chunk(outdated, scanStep/blockLinks) {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := f.write(func(t *txn) error {
			for _, block := range blocks {
				t.storeGrams(block)
			}
			return nil
		})
		if err != nil {
			return err
		}
		pace.rest()
	}
	return nil
}

// mayHold reports whether a link of a block may have all the wanted bits.
func mayHold(grams *bbolt.Bucket, block uint64, wanted queryGrams) bool {
	if len(wanted.all) == 0 {
		return true
	}
	filter, ok := record.VerifyChecksum(grams.Get(key(block)), block)
	return !ok || wanted.mayBeIn(filter)
}
