package store

import (
	"hash/fnv"
	"slices"
	"strconv"
)

// Version names this link as it is now. It differs for another link with the
// same code, and after every change. A click is no change.
func (l *Link) Version() string {
	versioned := Link{ID: l.ID, AddedAt: l.AddedAt, UpdatedAt: l.UpdatedAt}
	versioned.setContent(l)
	hash := fnv.New64a()
	hash.Write(versioned.AppendRecord(make([]byte, 0, 256)))
	return strconv.FormatUint(hash.Sum64(), 36)
}

// CheckVersion fails with ErrStale if versions are given and the link has none of them.
func (l *Link) CheckVersion(versions ...string) error {
	if len(versions) > 0 && !slices.Contains(versions, l.Version()) {
		return Refuse(ErrStale, "the link %q has changed since it was read; look at it again", l.Code)
	}
	return nil
}
