package bolt

import (
	"hash/crc32"
	"slices"
	"strconv"

	"go.etcd.io/bbolt"

	"shorten/store"
)

// A bloomFilter lets a scan skip a block that lacks a bit of its query. A link sets a bit
// for each run of four bytes in its SearchText, and a few for each of its marks: its
// owner, its tags, being deleted and being guarded.
//
// A filter is a multiple of bloomUnit, and one byte more, which is its version. Those
// of format 1 are one unit with no version, and lack the text of tags.
type bloomFilter []byte

const (
	windowBytes  = 4
	bloomUnit    = 4000 // With its key and checksum, a unit fills one page.
	bloomVersion = 2
)

// newBloomFilter returns a filter for records of a total size, which will set about half of its bits.
func newBloomFilter(recordBytes int) bloomFilter {
	const bytesPerUnit, mostUnits = 40_000, 8
	units := min(max(recordBytes/bytesPerUnit, 1), mostUnits)
	filter := make(bloomFilter, units*bloomUnit+1, units*bloomUnit+1+crc32.Size)
	filter[len(filter)-1] = bloomVersion
	return filter
}

// A bloomBit is a place in a filter of any size, as a fraction of that size.
type bloomBit uint32

func (f bloomFilter) place(b bloomBit) (index uint64, mask byte) {
	bit := uint64(b) * uint64(8*(len(f)&^1)) >> 32
	return bit / 8, 1 << (bit % 8)
}

func (f bloomFilter) set(b bloomBit) {
	index, mask := f.place(b)
	f[index] |= mask
}

func (f bloomFilter) hasAll(bits []bloomBit) bool {
	return !slices.ContainsFunc(bits, func(b bloomBit) bool {
		index, mask := f.place(b)
		return f[index]&mask == 0
	})
}

func (f bloomFilter) include(l *store.Link) {
	visit := bloomHasher(f.set)
	visit.text(l.SearchText())
	visit.marks(&l.Owner, l.Tags, len(l.Tags) > 0, l.Deleted, l.Guarded())
}

// A bloomHasher is called with each bit that its methods derive. Links and queries
// go through the same methods, so a link has every bit of a query that it matches.
// The bits are stored: a change to them needs a new bloomVersion.
type bloomHasher func(bloomBit)

// hash spreads a value over the filter, by Knuth's multiplicative method.
func (visit bloomHasher) hash(value uint32) { visit(bloomBit(value * 2654435761)) }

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
func (q bloomQuery) mayBeIn(filter bloomFilter) bool {
	return filter.hasAll(q.all) || filter.lacksTagText() && filter.hasAll(q.marks)
}

// lacksTagText reports whether a filter is of format 1, and may cover a link with tags.
func (f bloomFilter) lacksTagText() bool {
	return len(f) == bloomUnit && f.hasAll(bloomBitsOf(&store.Query{Tagged: true}))
}

// mayHold reports whether a link of a block may have all the wanted bits.
func mayHold(filters *bbolt.Bucket, block uint64, wanted bloomQuery) bool {
	if len(wanted.all) == 0 {
		return true
	}
	filter, ok := readBlockIndex(filters, block)
	return !ok || wanted.mayBeIn(filter)
}
