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
// full block of links has a Bloom filter. A link sets a bit for each run of four bytes
// in its SearchText, and a few for each of its marks: its owner, its tags, being
// deleted and being guarded. A scan skips the blocks that lack a bit of its query.
const (
	windowBytes = 4
	bloomBytes  = 4000 // With its key and checksum, a filter fills one page.
)

// A filter ends in one byte more, which is its version. Those of format 1 have
// no version, and lack the text of tags.
const bloomVersion = 2

// A bloomBit is a place in a Bloom filter.
type bloomBit uint16

func (b bloomBit) setIn(filter []byte) { filter[b/8] |= 1 << (b % 8) }

func (b bloomBit) isIn(filter []byte) bool { return filter[b/8]&(1<<(b%8)) != 0 }

// A bloomHasher is called with each bit that its methods derive. Links and queries
// go through the same methods, so a link has every bit of a query that it matches.
// The bits are stored: a change to them needs a new bloomVersion.
type bloomHasher func(bloomBit)

// hash spreads a value over the filter, by Knuth's multiplicative method.
func (visit bloomHasher) hash(value uint32) {
	visit(bloomBit(uint64(value*2654435761) * (8 * bloomBytes) >> 32))
}

func (visit bloomHasher) text(text string) {
	var window uint32 // It holds the last four bytes.
	for i := range len(text) {
		window = window<<8 | uint32(text[i])
		if i >= windowBytes-1 {
			visit.hash(window)
		}
	}
}

func (visit bloomHasher) marks(owner *store.Owner, tags []string, tagged, deleted, guarded bool) {
	mark := func(set bool, name string) {
		if set {
			sum := crc32.ChecksumIEEE([]byte(name))
			for i := range uint32(6) {
				visit.hash(sum + i)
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

// bloomBitsOf returns the bits that all of a query's matches have.
func bloomBitsOf(q *store.Query) (bits []bloomBit) {
	visit := bloomHasher(func(b bloomBit) { bits = append(bits, b) })
	for _, fragment := range q.Fragments() {
		visit.text(fragment)
	}
	visit.marks(q.Owner, q.Tags, q.Tagged, q.State == store.Deleted, q.WantsGuarded())
	return bits
}

// A bloomQuery holds all the bits of a query, and those of its marks alone, which
// are all that an outdated filter can be asked for.
type bloomQuery struct{ all, marks []bloomBit }

func newBloomQuery(q store.Query) bloomQuery {
	all := bloomBitsOf(&q)
	q.Search = ""
	return bloomQuery{all: all, marks: bloomBitsOf(&q)}
}

// mayBeIn reports whether a link that the filter covers may match the query.
func (q bloomQuery) mayBeIn(filter []byte) bool {
	return allIn(filter, q.all) || lacksTagText(filter) && allIn(filter, q.marks)
}

func allIn(filter []byte, bits []bloomBit) bool {
	return !slices.ContainsFunc(bits, func(b bloomBit) bool { return !b.isIn(filter) })
}

// lacksTagText reports whether a filter is of format 1, and may cover a link with tags.
func lacksTagText(filter []byte) bool {
	return len(filter) == bloomBytes && allIn(filter, bloomBitsOf(&store.Query{Tagged: true}))
}

func addToBloomFilter(filter []byte, l *store.Link) {
	visit := bloomHasher(func(b bloomBit) { b.setIn(filter) })
	visit.text(l.SearchText())
	visit.marks(&l.Owner, l.Tags, len(l.Tags) > 0, l.Deleted, l.Guarded())
}

// storeBloomFilter makes the filter of a block to which no link will be added.
func (t *txn) storeBloomFilter(block uint64) {
	filter := make([]byte, bloomBytes+1, bloomBytes+1+crc32.Size)
	filter[bloomBytes] = bloomVersion
	var l store.Link
	for k, data := t.links.Seek(key(block * blockLinks)); k != nil && number(k)/blockLinks == block; k, data = t.links.Next() {
		// A damaged link cannot be found anyway, and must not stop new ones.
		if l.ReadRecord(number(k), data) == nil {
			addToBloomFilter(filter, &l)
		}
	}
	t.put(appending(t.tx, bucketBloom), key(block), record.AppendChecksum(filter, 0, block))
}

// updateBloomFilter adds the bits of edited links of one block. Old bits do no harm, so only
// a purge takes them out.
func (t *txn) updateBloomFilter(links []*store.Link) {
	filters, block := appending(t.tx, bucketBloom), links[0].ID/blockLinks
	old, ok := record.VerifyChecksum(filters.Get(key(block)), block)
	if !ok {
		return
	}
	if slices.ContainsFunc(links, (*store.Link).Purged) {
		t.storeBloomFilter(block)
		return
	}
	filter := bytes.Clone(old)
	for _, l := range links {
		addToBloomFilter(filter, l)
	}
	if !bytes.Equal(filter, old) {
		t.put(filters, key(block), record.AppendChecksum(filter, 0, block))
	}
}

// renewBloomFilters replaces the filters that lack the text of tags. Until it has, a
// search reads their blocks whole.
func (f *File) renewBloomFilters(ctx context.Context) error {
	var outdated []uint64
	err := f.read(func(v *view) error {
		return bucket(v.tx, bucketBloom).ForEach(func(k, data []byte) error {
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
				t.storeBloomFilter(block)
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
func mayHold(filters *bbolt.Bucket, block uint64, wanted bloomQuery) bool {
	if len(wanted.all) == 0 {
		return true
	}
	filter, ok := record.VerifyChecksum(filters.Get(key(block)), block)
	return !ok || wanted.mayBeIn(filter)
}
