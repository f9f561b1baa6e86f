package bolt

import (
	"bytes"
	"math"

	"go.etcd.io/bbolt"

	"shorten/store"
)

// bucketOwned has an empty entry under each user's Owner and the ID of each link that
// they have or had. Among many users, nearly every block's Bloom filter would admit a
// user's query. Like the index of slugs it is a hint, checked against the record, so
// nothing is removed from it. It does not exist until a user has a link.
const bucketOwned = "owned"

func isListedAsOwned(owned *bbolt.Bucket, l *store.Link) bool {
	if owned == nil {
		return false
	}
	entry := pairKey(uint64(l.Owner), l.ID)
	found, _ := owned.Cursor().Seek(entry)
	return bytes.Equal(found, entry)
}

// listAsOwned notes a link that belongs to a user.
func (t *txn) listAsOwned(l *store.Link) {
	owned, err := t.tx.CreateBucketIfNotExists([]byte(bucketOwned))
	t.fail(err)
	if err == nil && !isListedAsOwned(owned, l) {
		t.put(owned, pairKey(uint64(l.Owner), l.ID), []byte{})
	}
}

// verifyOwned fails if a user's list would miss one of their links.
func verifyOwned(tx *bbolt.Tx, l *store.Link) error {
	if l.Owner.IsUser() && !isListedAsOwned(tx.Bucket([]byte(bucketOwned)), l) {
		return store.Damagedf("link number %d is missing from its owner's list", l.ID)
	}
	return nil
}

// followsOwner reports whether stepOwned is the quicker step. A search, or an order by
// clicks, rules out whole blocks as it is.
func (s *scan) followsOwner() bool {
	return s.Owner != nil && s.Owner.IsUser() && s.Search == "" && s.Sort != store.ByClicks
}

// stepOwned is step for the links of one user, which it reads alone.
func (s *scan) stepOwned(v *view) error {
	owned := v.tx.Bucket([]byte(bucketOwned))
	if owned == nil {
		s.done = true
		return nil
	}
	owner, entries := uint64(*s.Owner), owned.Cursor()
	var entry []byte
	advance := entries.Prev
	if s.ascending {
		advance = entries.Next
		entry, _ = entries.Seek(pairKey(owner, s.next))
	} else {
		entry, _ = seekBefore(entries, pairKey(owner, min(s.next, math.MaxUint64-1)+1))
	}
	for range scanStep {
		s.done = s.done || entry == nil || number(entry) != owner
		if s.done {
			return nil
		}
		id := number(entry[8:])
		k, data := v.links.Seek(entry[8:])
		if s.behind(id) || !bytes.Equal(k, entry[8:]) {
			return misplaced(id)
		}
		if s.prefilter.passes(data) && s.mayEnter(id, data) {
			if err := s.consider(id, data); err != nil {
				return err
			}
		}
		s.pass(id)
		entry, _ = advance()
	}
	return nil
}
