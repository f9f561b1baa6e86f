package bolt

import (
	"cmp"
	"encoding/binary"
	"math"

	"go.etcd.io/bbolt"

	"shorten/store"
)

// bbolt trusts its pages. Most damage makes it panic, which guard catches. But a
// tree that loops would overflow the stack, and a page that claims its
// neighbours would have them freed with it. Those are looked for here.

// checkBranches is the quick check at open. It reads about one page in a hundred.
func checkBranches(tx *bbolt.Tx) error {
	m, branches := mapPages(tx), map[uint64]bool{}
	if err := cmp.Or(m.checkFreelist(uint64(tx.ID())), m.checkTree(uint64(tx.Cursor().Bucket().Root()), branches)); err != nil {
		return err
	}
	for _, name := range append(buckets(), optionalBuckets()...) {
		// A small bucket lies within its parent, and has no page.
		if b := tx.Bucket([]byte(name)); b != nil && b.Root() != 0 {
			if err := m.checkTree(uint64(b.Root()), branches); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkFreelist checks the list of free pages. The next commit would overwrite any
// page that the list names, and free all that the list claims to take up.
func (m pageMap) checkFreelist(transaction uint64) error {
	for id := range uint64(2) {
		// Another program's database may keep no list.
		if p := m.metaPage(id); p.transaction() == transaction && p.freelist() != math.MaxUint64 {
			return m.eachFreePage(m.page(p.freelist()), func(uint64) error { return nil })
		}
	}
	return nil
}

// eachFreePage calls visit with each page on a list of free pages, or fails if the list is damaged.
func (m pageMap) eachFreePage(list page, visit func(id uint64) error) error {
	unreadable := store.Damagedf("the list of free pages is unreadable")
	if list.flags() != freelistFlag || list.id()+list.overflow() >= m.count() {
		return unreadable
	}
	count, ids := uint64(list.items()), list[pageHeaderSize:(1+list.overflow())*m.pageSize]
	if count == math.MaxUint16 { // The real count then comes first.
		count, ids = binary.NativeEndian.Uint64(ids), ids[8:]
	}
	if count > uint64(len(ids)/8) {
		return unreadable
	}
	for i := range count {
		id := binary.NativeEndian.Uint64(ids[8*i:])
		if id < 2 || id >= m.count() {
			return unreadable
		}
		if err := visit(id); err != nil {
			return err
		}
	}
	return nil
}

// checkTree checks the branch pages of a tree, level by level, and adds them to branches.
func (m pageMap) checkTree(root uint64, branches map[uint64]bool) error {
	isBranch := func(id uint64) bool { return m.page(id).flags() == branchFlag }
	for level := []uint64{root}; len(level) > 0; {
		// All leaves are on one level, so the two ends of a level tell whether it holds
		// the leaves. Those are too many to read.
		skip := len(level) > 2 && !isBranch(level[0]) && !isBranch(level[len(level)-1])
		var next []uint64
		for _, id := range level {
			if branches[id] {
				return store.Damagedf("page %d is reached twice", id)
			}
			if skip {
				continue
			}
			p := m.page(id)
			if err := m.checkSize(p, 0); err != nil {
				return err
			}
			// bbolt would follow the first item of these as a branch's, perhaps in a circle.
			if p.flags() == metaFlag || p.flags() == freelistFlag || p.flags() == branchFlag && p.items() == 0 {
				return store.Damagedf("page %d is no part of a tree", id)
			}
			if p.flags() == branchFlag {
				branches[id] = true
				for item := range p.items() {
					next = append(next, p.child(item))
				}
			}
		}
		level = next
	}
	return nil
}

// checkSize makes sure that a page holds its items from first on, and claims no
// further page that they do not reach.
func (m pageMap) checkSize(p page, first int) error {
	used := uint64(pageHeaderSize)
	for item := max(first, 0); item < p.items(); item++ {
		_, _, end := p.bounds(item)
		used = max(used, end)
	}
	further := p.overflow() * m.pageSize
	if used < further || used > further+m.pageSize || p.id()+p.overflow() >= m.count() {
		return store.Damagedf("page %d is not as long as it says", p.id())
	}
	return nil
}

// checkPathTo checks the pages that a write of key replaces. With neighbours, it
// includes those that a deletion may merge with them.
func (t *txn) checkPathTo(b *bbolt.Bucket, key []byte, neighbours bool) {
	if b.Root() == 0 {
		return
	}
	check := func(p page) { t.fail(cmp.Or(t.pages.checkSize(p, p.items()-1), p.checkCount())) }
	leaf := t.pages.descend(uint64(b.Root()), key, func(branch page, item int) {
		check(branch)
		if neighbours {
			check(t.pages.page(branch.child(max(item-1, 0))))
			check(t.pages.page(branch.child(min(item+1, branch.items()-1))))
		}
	})
	check(leaf)
}
