package bolt

import "go.etcd.io/bbolt"

// These are for the tests that import storetest, and so cannot be in this package.

func FormatOf(path string) uint64 { return formatOf(path) }

func SeedAndEffort() (uint64, int) { return *seed, *effort }

func HasLoggedClicks(path string) (logged bool) {
	must(0, inspect(path, path, func(tx *bbolt.Tx) error {
		logged = bucket(tx, bucketClickLog).Stats().KeyN > 0
		return nil
	}))
	return logged
}
