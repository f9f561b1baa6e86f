package bolt

import (
	"sync/atomic"
)

const (
	leafSlots = 1 << 21
	slotLinks = 8 // Neighbouring links share a slot, which says where the first of them is.

	// A slot holds the transaction that saw a link, its leaf's page, and its item in that leaf.
	leafBits, itemBits = 23, 7
	placeBits          = leafBits + itemBits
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
	// Where a leaf ends among a slot's links, the rest are just before the next slot's first.
	for slot := id / slotLinks; slot <= id/slotLinks+1; slot++ {
		known := t.slots[slot%leafSlots].Load()
		if seen := known >> placeBits; seen == 0 || seen < t.rewritten.Load() || seen > now {
			break
		}
		leaf, item := known>>itemBits%(1<<leafBits), known%(1<<itemBits)
		if data := recordAt(v.pages.page(leaf), item+id-slot*slotLinks, id); data != nil {
			return data
		}
	}
	last := true
	leaf := v.pages.descend(uint64(links.Root()), v.keyOf(id), func(branch page, item int) { last = last && item == branch.items()-1 })
	if leaf.flags() != leafFlag || leaf.items() == 0 {
		return nil
	}
	first := number(leaf.key(0))
	if !last {
		t.remember(leaf, first, now)
	}
	return recordAt(leaf, id-first, id)
}

// remember fills the slots that begin in a leaf, given the leaf's first link.
func (t *leafTable) remember(leaf page, first, now uint64) {
	if leaf.id() >= 1<<leafBits || now >= 1<<(64-placeBits) {
		return
	}
	for item := range uint64(min(leaf.items(), 1<<itemBits)) {
		if id := first + item; id%slotLinks == 0 {
			t.slots[id/slotLinks%leafSlots].Store(now<<placeBits | leaf.id()<<itemBits | item)
		}
	}
}

// recordAt returns a link's record if it is a given item of a leaf. Where the links
// have a gap in their numbers, which is rare, it is not.
func recordAt(leaf page, item, id uint64) []byte {
	if leaf.flags() != leafFlag || item >= uint64(leaf.items()) || number(leaf.key(int(item))) != id {
		return nil
	}
	return leaf.value(int(item))
}
