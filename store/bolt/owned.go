package bolt

import (
	"bytes"
	"math"

	"go.etcd.io/bbolt"

	"shorten/store"
)

// The bucket of owned links has an empty entry under each user's Owner and the ID of each link that
// they have or had. Among many users, nearly every block's Bloom filter would admit a
// user's query. Like the index of slugs it is a hint, checked against the record, so
// nothing is removed from it. It does not exist until a user has a link.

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

// nearestOwned returns the first ID in a user's list from id on, upward or downward.
func (v *view) nearestOwned(owner store.Owner, id uint64, ascending bool) (nearest uint64, found bool) {
	owned := v.tx.Bucket([]byte(bucketOwned))
	if owned == nil {
		return 0, false
	}
	var entry []byte
	if ascending {
		entry, _ = owned.Cursor().Seek(pairKey(uint64(owner), id))
	} else {
		entry, _ = seekBefore(owned.Cursor(), pairKey(uint64(owner), min(id, math.MaxUint64-1)+1))
	}
	if entry == nil || number(entry) != uint64(owner) {
		return 0, false
	}
	return number(entry[8:]), true
}
