package bolt

import (
	"sync/atomic"
)

const (
	leafSlots = 1 << 21
	slotLinks = 8  // neighbouring links share a slot, and mostly a leaf
	leafBits  = 28 // of a slot, for the leaf's page; the rest is the transaction that saw it
)

// A leafTable remembers which pages hold the links. A search from the root misses
// the processor's cache at each step, and takes a seventh of a redirect. The table
// takes a byte of memory for each link that is visited, and 16 MB at most.
//
// New links go to the last leaf, which is never remembered. Any other leaf stays
// where it is until a link is rewritten, and that outdates all slots.
type leafTable struct {
	rewritten atomic.Uint64 // the last transaction to rewrite a link, set before it commits
	slots     [leafSlots]atomic.Uint64
}

// record returns a link's record, or nil if that takes a proper search.
func (t *leafTable) record(v *view, id uint64) []byte {
	links, now := v.links.Bucket(), uint64(v.tx.ID())
	if t == nil || links.Root() == 0 || id > links.Sequence() {
		return nil
	}
	slot := &t.slots[id/slotLinks%leafSlots]
	if known := slot.Load(); t.rewritten.Load() <= known>>leafBits && known>>leafBits <= now {
		if data := recordIn(v.pages.page(known%(1<<leafBits)), id); data != nil {
			return data
		}
	}
	last := true
	leaf := v.pages.descend(uint64(links.Root()), v.keyOf(id), func(branch page, item int) { last = last && item == branch.items()-1 })
	if !last && leaf.id() < 1<<leafBits && now < 1<<(64-leafBits) {
		slot.Store(now<<leafBits | leaf.id())
	}
	return recordIn(leaf, id)
}

// recordIn finds a link by its distance from the leaf's first. A gap between them is rare, and gives nil.
func recordIn(leaf page, id uint64) []byte {
	if leaf.flags() != leafFlag || leaf.items() == 0 {
		return nil
	}
	if item := id - number(leaf.key(0)); item < uint64(leaf.items()) && number(leaf.key(int(item))) == id {
		return leaf.value(int(item))
	}
	return nil
}
