package bolt

import (
	"bytes"
	"slices"

	"go.etcd.io/bbolt"

	"shorten/store"
)

// verifyKeys checks the keys that no checksum covers.
func verifyKeys(tx *bbolt.Tx) error {
	known := []string{metaVersion, metaCodes, metaLinks, metaCopy, metaNew, metaFloor, metaFloorTime,
		metaScrub, metaIndexed, metaCompactThrough, metaCompactNext}
	if err := checkNames(tx, bucketMeta, known); err != nil {
		return err
	}
	if isFormat1(tx) {
		if err := checkNames(tx, bucketRecords, store.DocumentNames()); err != nil {
			return err
		}
	}
	if err := tx.ForEach(checkBucketName); err != nil {
		return err
	}
	if err := tx.ForEach(checkSmallBucketOrder); err != nil {
		return err
	}
	return checkSequences(tx)
}

// checkBucketName finds a bucket that damage has renamed. An optional one would not be missed otherwise.
func checkBucketName(name []byte, b *bbolt.Bucket) error {
	if b == nil || !slices.Contains(append(buckets(), optionalBuckets()...), string(name)) {
		return store.Damagedf("the file has the unknown bucket %.40q", name)
	}
	return nil
}

// checkSmallBucketOrder does for a bucket with no page of its own what verifyPages does for the others.
func checkSmallBucketOrder(name []byte, b *bbolt.Bucket) error {
	if b == nil || b.Root() != 0 {
		return nil
	}
	var last []byte
	return b.ForEach(func(k, _ []byte) error {
		if bytes.Compare(last, k) >= 0 {
			return store.Damagedf("the keys of the bucket %.40q are out of order", name)
		}
		last = k
		return nil
	})
}

// checkNames fails if a bucket has an entry that a look-up by the known names would not find.
func checkNames(tx *bbolt.Tx, name string, known []string) error {
	return bucket(tx, name).ForEach(func(k, value []byte) error {
		if value == nil || !slices.ContainsFunc(known, func(name string) bool { return name == string(k) }) {
			return store.Damagedf("the bucket %s has the unknown entry %.40q", name, k)
		}
		return nil
	})
}

// checkSequences fails if a bucket's next number would be that of an entry, which a write would replace.
func checkSequences(tx *bbolt.Tx) error {
	for _, name := range []string{bucketLinks, bucketChanges, bucketClickLog} {
		b := bucket(tx, name)
		if last, _ := b.Cursor().Last(); last != nil && number(last) > b.Sequence() {
			return store.Damagedf("the bucket %s has an entry beyond its sequence, which a new one would replace", name)
		}
	}
	return nil
}
