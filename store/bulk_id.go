package store

import (
	"fmt"
	"math/rand/v2"
	"strconv"
)

// A BulkID names a bulk change, and is never zero. It is random, so that neither a
// slip in typing nor the restore of an older backup makes it name another.
type BulkID uint64

const bulkIDBits = 48

func newBulkID() BulkID { return BulkID(1 + rand.Uint64N(1<<bulkIDBits-1)) }

// String returns twelve hexadecimal digits, or nothing for zero.
func (id BulkID) String() string {
	if id == 0 {
		return ""
	}
	return fmt.Sprintf("%012x", uint64(id))
}

// ParseBulkID reverses String. It fails with ErrNotFound.
func ParseBulkID(text string) (BulkID, error) {
	n, err := strconv.ParseUint(text, 16, bulkIDBits)
	if err != nil || n == 0 {
		return 0, noSuchBulk(text)
	}
	return BulkID(n), nil
}

func noSuchBulk(id string) error { return Refuse(ErrNotFound, "no bulk change has the id %.40q", id) }
