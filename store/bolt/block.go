package bolt

import (
	"bytes"
	"context"
	"slices"

	"go.etcd.io/bbolt"

	"shorten/store"
	"shorten/store/internal/record"
)

// A block to which no link will be added has three indexes: a Bloom filter, a zone map and
// the postings of its tags. They only save time: where one is missing or damaged, the
// block's links are read in its place.

// readBlockIndex reports false if a bucket, which may be nil, has no sound value for a block.
func readBlockIndex(b *bbolt.Bucket, block uint64) (body []byte, ok bool) {
	if b == nil {
		return nil, false
	}
	return record.VerifyChecksum(b.Get(key(block)), block)
}

// putBlockIndex stores one index of a block, unless it is unchanged.
func (t *txn) putBlockIndex(name string, block uint64, body []byte) {
	b, err := t.tx.CreateBucketIfNotExists([]byte(name))
	t.fail(err)
	if old, ok := readBlockIndex(b, block); err != nil || ok && bytes.Equal(old, body) {
		return
	}
	b.FillPercent = 1
	t.put(b, key(block), record.AppendChecksum(body, 0, block))
}

func verifyBlockIndex(k, data []byte) error {
	if _, ok := record.VerifyChecksum(data, number(k)); !ok {
		return store.Damagedf("a search index of block %d fails its checksum", number(k))
	}
	return nil
}

// eachRecord visits the stored links of a block.
func (v *view) eachRecord(block uint64, visit func(id uint64, data []byte)) {
	for k, data := v.links.Seek(key(block * blockLinks)); k != nil && number(k)/blockLinks == block; k, data = v.links.Next() {
		visit(number(k), data)
	}
}

// eachLink visits the links of a block, and returns the error of a damaged one that it left out.
func (v *view) eachLink(block uint64, visit func(*store.Link)) (damage error) {
	var l store.Link
	v.eachRecord(block, func(id uint64, data []byte) {
		if err := l.ReadRecord(id, data); err != nil {
			damage = err
		} else {
			visit(&l)
		}
	})
	return damage
}

// indexBlock makes the indexes of a block anew, if it has enough links to be worth their
// room. A lift of the sequence may leave a block with only one.
func (t *txn) indexBlock(block uint64) {
	const enough = 32
	links, size := 0, 0
	t.eachRecord(block, func(_ uint64, data []byte) { links, size = links+1, size+len(data) })
	if links < enough {
		return
	}
	filter, zones, tags := newBloomFilter(size), new(zoneMap), postings{}
	// A damaged link cannot be found anyway, and must not stop new ones.
	_ = t.eachLink(block, func(l *store.Link) {
		filter.include(l)
		zones.include(l)
		tags.include(l)
	})
	t.putBlockIndex(bucketBloom, block, filter)
	t.putBlockIndex(bucketZones, block, zones.record())
	t.putBlockIndex(bucketPostings, block, tags.record())
}

// A blockEdit is the links of one block that were edited, and that its indexes do not cover yet.
type blockEdit struct {
	links    []*store.Link
	retagged bool
}

// noteEdit adds an edit. One in another block first brings the indexes of the last up to date.
func (e *blockEdit) noteEdit(t *txn, before, after *store.Link) {
	if len(e.links) > 0 && e.links[0].ID/blockLinks != after.ID/blockLinks {
		e.updateIndexes(t)
	}
	e.links = append(e.links, after)
	e.retagged = e.retagged || !samePostings(before, after)
}

// updateIndexes adds the edited links to the indexes. What the links were before does no
// harm in a filter or a zone map, so only a purge takes it out.
func (e *blockEdit) updateIndexes(t *txn) {
	links, retagged := e.links, e.retagged
	*e = blockEdit{}
	if len(links) == 0 {
		return
	}
	block := links[0].ID / blockLinks
	stored := bucket(t.tx, bucketBloom).Get(key(block))
	if stored == nil {
		return // The block is still open, or too small.
	}
	old, hasFilter := record.VerifyChecksum(stored, block)
	zones, hasZones := readZoneMap(t.tx, block)
	if !hasFilter || !hasZones || slices.ContainsFunc(links, (*store.Link).Purged) {
		t.indexBlock(block)
		return
	}
	filter := bloomFilter(bytes.Clone(old))
	for _, l := range links {
		filter.include(l)
		zones.include(l)
	}
	t.putBlockIndex(bucketBloom, block, filter)
	t.putBlockIndex(bucketZones, block, zones.record())
	if retagged {
		tags := postings{}
		_ = t.eachLink(block, tags.include) // As in indexBlock.
		t.putBlockIndex(bucketPostings, block, tags.record())
	}
}

// renewBlockIndexes indexes the blocks that have only the Bloom filter of format 1.
func (f *File) renewBlockIndexes(ctx context.Context) error {
	var outdated []uint64
	err := f.read(func(v *view) error {
		return bucket(v.tx, bucketBloom).ForEach(func(k, _ []byte) error {
			if _, ok := readZoneMap(v.tx, number(k)); !ok {
				outdated = append(outdated, number(k))
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	pace := f.newPacer()
	for blocks := range slices.Chunk(outdated, stepBlocks) {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := f.write(func(t *txn) error {
			for _, block := range blocks {
				t.indexBlock(block)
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
