package bolt

import (
	"context"
	"sync"

	"shorten/store"
)

// A recentIndex holds the index entries that are not stored yet. An entry leaves
// only after the commit that stores it, so a reader who looks here before starting a
// transaction misses none.
type recentIndex struct {
	replayed chan struct{} // closed once it holds all that the file lacks
	err      error         // why it does not, set before replayed is closed

	mu      sync.RWMutex // guards the rest
	shards  *[shards][]byte
	entries int
}

// ready waits until the entries that the file lacks have been rebuilt.
func (r *recentIndex) ready() error {
	<-r.replayed
	return r.err
}

// complete reports, without waiting, whether ready would succeed at once.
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

// replayIndex rebuilds the entries of the links that the stored index does not cover.
func (f *File) replayIndex() {
	defer close(f.recent.replayed)
	f.recent.err = f.read(func(v *view) error {
		var l store.Link
		var keys []indexKey
		for k, data := v.links.Seek(key(meta(v.tx, metaIndexed) + 1)); k != nil; k, data = v.links.Next() {
			if err := l.ReadRecord(number(k), data); err != nil {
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
	if err := f.recent.ready(); err != nil {
		return err
	}
	if f.recent.count() == 0 {
		return nil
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
				sizes = append(sizes, len(entries))
				if len(entries) > 0 {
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
		first += len(sizes)
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}
