package postgres

import (
	"hash/maphash"
	"strings"
	"sync"

	"shorten/store"
)

// A table maps codes to holders within a number of bytes. It keeps them in a
// queue of large segments, and its index holds no pointer: the millions of
// small objects of an ordinary cache would slow redirects by their garbage
// collection. The oldest segment goes first, and a hit near that end moves its
// entry to the other.
type table struct {
	limit int
	seed  maphash.Seed

	mu       sync.Mutex // guards the rest
	slots    map[uint64]slot
	segments []*segment
	first    uint32 // the number of segments[0]
	bytes    int
}

// A slot leads to a code and then a record in a segment's text.
type slot struct {
	id                 uint64
	segment            uint32
	start, middle, end uint32
	firstLink, endLink uint32
	generated          bool
}

// A segment only grows, so what a reader was given stays valid.
type segment struct {
	text   strings.Builder
	links  []store.Link
	hashes []uint64
	bytes  int // beside text
}

const (
	segmentBytes   = 128 << 10
	segmentEntries = 4096 // keeps an eviction short
	slotBytes      = 88   // with its hash, and the index's spare room
)

func newTable(limit int) *table {
	return &table{limit: limit, seed: maphash.MakeSeed(), slots: map[uint64]slot{}}
}

func (t *table) get(code string) (holders, bool) {
	hash := maphash.String(t.seed, code)
	t.mu.Lock()
	defer t.mu.Unlock()
	s, ok := t.slots[hash]
	if !ok {
		return holders{}, false
	}
	age := int(s.segment - t.first)
	seg := t.segments[age]
	text := seg.text.String()
	if text[s.start:s.middle] != code {
		return holders{}, false
	}
	h := holders{s.id, text[s.middle:s.end], seg.links[s.firstLink:s.endLink], s.generated}
	if t.bytes > t.limit/4*3 && age < len(t.segments)/4 {
		t.append(hash, code, h)
	}
	return h, true
}

func (t *table) put(code string, h holders) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.append(maphash.String(t.seed, code), code, h)
}

func (t *table) append(hash uint64, code string, h holders) {
	seg := t.room(len(code) + len(h.record))
	start := seg.text.Len()
	seg.text.WriteString(code)
	seg.text.WriteString(h.record)
	t.slots[hash] = slot{
		id: h.id, generated: h.generated, segment: t.first + uint32(len(t.segments)-1),
		start: uint32(start), middle: uint32(start + len(code)), end: uint32(seg.text.Len()),
		firstLink: uint32(len(seg.links)), endLink: uint32(len(seg.links) + len(h.links)),
	}
	seg.links, seg.hashes = append(seg.links, h.links...), append(seg.hashes, hash)
	size := slotBytes + h.linkBytes()
	seg.bytes += size
	for t.bytes += size; t.bytes > t.limit; {
		t.evict()
	}
}

// room returns a segment that can take some text.
func (t *table) room(text int) *segment {
	if n := len(t.segments); n > 0 {
		if last := t.segments[n-1]; last.text.Len()+text <= last.text.Cap() && len(last.hashes) < segmentEntries && last.bytes < t.limit/64 {
			return last
		}
	}
	seg := new(segment)
	seg.text.Grow(max(text, min(segmentBytes, t.limit/64)))
	t.segments, t.bytes = append(t.segments, seg), t.bytes+seg.text.Cap()
	return seg
}

func (t *table) evict() {
	oldest := t.segments[0]
	for _, hash := range oldest.hashes {
		if t.slots[hash].segment == t.first {
			delete(t.slots, hash)
		}
	}
	t.segments[0] = nil
	t.segments, t.first, t.bytes = t.segments[1:], t.first+1, t.bytes-oldest.bytes-oldest.text.Cap()
}

func (t *table) drop(code string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.slots, maphash.String(t.seed, code))
}

func (t *table) clear() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.slots, t.segments, t.bytes = map[uint64]slot{}, nil, 0
}

func (t *table) size() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.bytes
}
