package bolt

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"unsafe"

	"shorten/store"
	"shorten/store/internal/record"
)

// postings say which links of a block have each tag. Deleted links have none. A tag's
// list holds each link's place in the block, and its owner.
type postings map[string][]byte

func (p postings) include(l *store.Link) {
	if l.Deleted {
		return
	}
	for _, tag := range l.Tags {
		tag = strings.Clone(tag) // The original would keep the link's whole record in memory.
		p[tag] = record.AppendNumbers(p[tag], int64(l.ID%blockLinks), int64(l.Owner))
	}
}

// samePostings reports whether an edit leaves the postings as they are.
func samePostings(before, after *store.Link) bool {
	return slices.Equal(before.Tags, after.Tags) && (len(after.Tags) == 0 || before.Deleted == after.Deleted && before.Owner == after.Owner)
}

func (p postings) record() (data []byte) {
	for _, tag := range slices.Sorted(maps.Keys(p)) {
		data = record.AppendText(record.AppendText(data, tag), string(p[tag]))
	}
	return data
}

// A tagCounter adds up the postings of one block after another, newest first.
type tagCounter struct {
	store.TagQuery
	blocks scan // finds the blocks in which the owner may have links
	counts store.TagCounts
	tagged int // how many links the counts cover
	totals totalsBlock
}

// Tags implements Engine.
func (f *File) Tags(ctx context.Context, q store.TagQuery) (store.TagCounts, error) {
	c := &tagCounter{TagQuery: q, counts: store.TagCounts{}}
	c.blocks = scan{Query: store.Query{Owner: q.Owner}, next: math.MaxUint64}
	c.blocks.bloom = newBloomQuery(c.blocks.Query)
	return c.counts, f.readInSteps(ctx, &c.blocks.done, c.step)
}

func (c *tagCounter) step(v *view) error {
	var totals *totalsReader
	stored := v.tx.Bucket([]byte(bucketPostings))
	return c.blocks.eachBlock(v, func(block uint64, _, _ []byte) error {
		data, ok := readBlockIndex(stored, block)
		if !ok {
			fresh := postings{}
			if err := v.eachLink(block, fresh.include); err != nil {
				return err
			}
			data = fresh.record()
		}
		if len(data) > 0 && c.Newest == 0 {
			if totals == nil {
				totals = newTotalsReader(v.tx)
			}
			if err := totals.whole(block, &c.totals); err != nil {
				return err
			}
		}
		c.count(data)
		c.blocks.done = c.Newest > 0 && c.tagged >= c.Newest
		return nil
	})
}

// count adds the stored postings of one block.
func (c *tagCounter) count(data []byte) {
	var seen [blockLinks]bool
	r := record.Reader{Rest: unsafe.String(unsafe.SliceData(data), len(data))}
	for r.Rest != "" {
		tag, list := r.Text(), record.Reader{Rest: r.Text()}
		var count *store.TagCount
		for list.Rest != "" {
			place, owner := uint64(list.Number())%blockLinks, store.Owner(list.Number())
			if c.Owner != nil && owner != *c.Owner {
				continue
			}
			if count == nil {
				count = c.counts.Of(tag)
			}
			count.Add(c.totals[place])
			if !seen[place] {
				seen[place] = true
				c.tagged++
			}
		}
	}
}
