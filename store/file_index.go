package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"sync"
)

// The index leads from the hash of a slug, or from a fingerprint, to the links
// that may have it. It is only a hint, always checked against the record, so
// nothing is ever removed from it.
//
// The first two bytes of a hash choose a shard, which is one value: a run of
// entries, each the next four bytes and a link's ID. One random page for every
// new link would cost more than all else, so new entries wait in memory, and
// after a crash are read off the links again.
const (
	shards     = 1 << 16
	suffixSize = 4
	idSize     = 6
	entrySize  = suffixSize + idSize

	maxRecent      = 1 << 18 // entries, before they are stored
	indexStepBytes = 1 << 20 // written in one transaction
)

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

func slugKey(slug string) indexKey {
	sum := sha256.Sum256([]byte(Fold(slug)))
	return indexKey(sum[:])
}

func fingerprintKey(l *Link) indexKey {
	sum := l.Fingerprint()
	return indexKey(sum[:])
}

// indexKeys appends the keys of a link: its slugs', then its fingerprint's.
func indexKeys(keys []indexKey, l *Link) []indexKey {
	for _, slug := range l.Slugs() {
		keys = append(keys, slugKey(slug))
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

// recentIndex holds the entries that are not stored yet. An entry leaves only
// after the commit that stores it, so a reader who looks here before starting a
// transaction misses none.
type recentIndex struct {
	replayed chan struct{} // closed once it holds all that the file lacks
	err      error         // why it does not, set before replayed is closed

	mu      sync.RWMutex // guards the rest
	shards  *[shards][]byte
	entries int
}

func (r *recentIndex) ready() error {
	<-r.replayed
	return r.err
}

func (r *recentIndex) complete() bool {
	select {
	case <-r.replayed:
		return r.err == nil
	default:
		return false
	}
}

func (r *recentIndex) add(k indexKey, id uint64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.shards == nil {
		r.shards = new([shards][]byte)
	}
	r.shards[k.shard()] = k.appendEntry(r.shards[k.shard()], id)
	r.entries++
}

func (r *recentIndex) shard(shard uint16) []byte {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if r.shards == nil {
		return nil
	}
	return r.shards[shard]
}

func (r *recentIndex) matches(ids []uint64, k indexKey) []uint64 {
	return k.appendMatches(ids, r.shard(k.shard()))
}

// forget drops the first sizes[i] bytes of the shards from first on.
func (r *recentIndex) forget(first int, sizes []int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, size := range sizes {
		if size > 0 {
			r.shards[first+i] = append([]byte(nil), r.shards[first+i][size:]...)
			r.entries -= size / entrySize
		}
	}
}

func (r *recentIndex) count() int {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.entries
}

func (r *recentIndex) due() bool { return r.count() >= maxRecent }

func (f *File) replayIndex() {
	defer close(f.recent.replayed)
	f.recent.err = f.read(func(v *view) error {
		var l Link
		var keys []indexKey
		for k, record := v.links.Seek(key(meta(v.tx, metaIndexed) + 1)); k != nil; k, record = v.links.Next() {
			if err := l.ReadRecord(number(k), record); err != nil {
				// It could not be served anyway, and must not stop the rest.
				f.log.Error("a link is unreadable", "error", err)
				continue
			}
			keys = indexKeys(keys[:0], &l)
			for _, k := range keys {
				f.recent.add(k, l.ID)
			}
		}
		return nil
	})
}

// storeIndex moves the recent entries into the file.
func (f *File) storeIndex(ctx context.Context) error {
	if err := f.recent.ready(); err != nil || f.recent.count() == 0 {
		return err
	}
	var covered uint64
	for first, pace := 0, f.newPacer(); first < shards; pace.rest() {
		var sizes []int
		err := f.write(func(t *txn) error {
			if first == 0 {
				covered = t.linkBucket.Sequence()
			}
			sizes = sizes[:0]
			for written := 0; written < indexStepBytes && first+len(sizes) < shards; {
				shard := uint16(first + len(sizes))
				entries := f.recent.shard(shard)
				if sizes = append(sizes, len(entries)); len(entries) > 0 {
					written += 256 + t.storeEntries(shard, entries)
				}
			}
			if first+len(sizes) == shards {
				t.fail(setMeta(t.tx, metaIndexed, covered))
			}
			return nil
		})
		if err != nil {
			return err
		}
		f.recent.forget(first, sizes)
		if first += len(sizes); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}
