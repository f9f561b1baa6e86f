package bolt

import (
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
	return checkSequences(tx)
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
