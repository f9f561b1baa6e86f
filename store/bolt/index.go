package bolt

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"shorten/store"
)

// The index leads from the hash of a slug, a fingerprint or an origin to the
// links that may have it. It is only a hint, always checked against the record,
// so nothing is ever removed from it.
//
// The first two bytes of a hash choose a shard, which is one value: a run of
// entries, each the next four bytes and a link's ID. Writing a random page for every
// new link would cost more than the rest of a create, so new entries wait in memory.
// After a crash they are rebuilt from the links.
const (
	shards     = 1 << 16
	suffixSize = 4
	idSize     = 6
	entrySize  = suffixSize + idSize

	maxRecent      = 1 << 18 // So many entries wait in memory before they are stored.
	indexStepBytes = 1 << 20 // One transaction stores about so much.
)

// An indexKey is the start of a hash: two bytes for the shard, and the suffix that an entry holds.
type indexKey [2 + suffixSize]byte

func (k indexKey) shard() uint16 { return binary.BigEndian.Uint16(k[:]) }

func (k indexKey) appendEntry(b []byte, id uint64) []byte {
	return appendID(append(b, k[2:]...), id)
}

// appendMatches appends the IDs that a shard holds for k, oldest first.
func (k indexKey) appendMatches(ids []uint64, shard []byte) []uint64 {
	suffix := binary.LittleEndian.Uint32(k[2:])
	for ; len(shard) >= entrySize; shard = shard[entrySize:] {
		if binary.LittleEndian.Uint32(shard) == suffix {
			ids = append(ids, readID(shard[suffixSize:]))
		}
	}
	return ids
}

func appendID(b []byte, id uint64) []byte {
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint16(b, uint16(id>>32)), uint32(id))
}

func readID(b []byte) uint64 {
	return uint64(binary.BigEndian.Uint16(b))<<32 | uint64(binary.BigEndian.Uint32(b[2:]))
}

// fingerprintBit keeps fingerprints and origins out of the slugs' shards. Every
// new code and every miss is looked for among the slugs, which are often few.
const fingerprintBit = 0x80

func slugKey(slug string) indexKey {
	sum := sha256.Sum256([]byte(store.Fold(slug)))
	sum[0] &^= fingerprintBit
	return indexKey(sum[:])
}

func fingerprintKey(l *store.Link) indexKey {
	sum := l.Fingerprint()
	sum[0] |= fingerprintBit
	return indexKey(sum[:])
}

func originKey(origin string) indexKey {
	sum := sha256.Sum256([]byte(origin))
	sum[0] |= fingerprintBit
	return indexKey(sum[:])
}

// indexKeys appends the keys of a link. That of its fingerprint comes last.
func indexKeys(keys []indexKey, l *store.Link) []indexKey {
	for _, slug := range l.Slugs() {
		keys = append(keys, slugKey(slug))
	}
	if l.Origin != "" {
		keys = append(keys, originKey(l.Origin))
	}
	if l.Reusable {
		keys = append(keys, fingerprintKey(l))
	}
	return keys
}

// storedMatches appends the IDs that the stored index holds for k.
func (v *view) storedMatches(ids []uint64, k indexKey) []uint64 {
	if v.index == nil {
		v.index = bucket(v.tx, bucketIndex).Cursor()
	}
	sought := append(v.key[:0], k[:2]...)
	if found, shard := v.index.Seek(sought); bytes.Equal(found, sought) {
		return k.appendMatches(ids, shard)
	}
	return ids
}

// storeEntries adds entries to a shard.
func (t *txn) storeEntries(shard uint16, entries []byte) (written int) {
	b, k := bucket(t.tx, bucketIndex), binary.BigEndian.AppendUint16(nil, shard)
	b.FillPercent = 0.9
	value := slices.Concat(b.Get(k), entries)
	t.put(b, k, value)
	return len(value)
}
