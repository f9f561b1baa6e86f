package bolt

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"testing"

	"go.etcd.io/bbolt"

	"shorten/store"
)

// A write of a page would drop the entry that its count hides, and leave no trace of the damage.
func TestAWriteRefusesAPageThatHidesAnEntry(t *testing.T) {
	path := newFile(t.TempDir())
	s := must(open(path))
	s.add(0, 300)
	must(0, s.Close())
	content := must(os.ReadFile(path))
	must(0, inspect(path, path, func(tx *bbolt.Tx) error {
		m := mapPages(tx)
		const countAt = 10
		content[m.descend(uint64(bucket(tx, bucketLinks).Root()), key(1), func(page, int) {}).id()*m.pageSize+countAt]--
		return nil
	}))
	must(0, os.WriteFile(path, content, 0o600))
	s = must(open(path))
	defer s.Close()
	if _, err := s.Delete(t.Context(), admin(), 1); !errors.Is(err, store.ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

// bbolt takes any page that is no leaf for a branch, and follows its first item.
func TestAPageOfTheWrongKindIsRefusedAtOpen(t *testing.T) {
	path := newFile(t.TempDir())
	s := must(open(path))
	s.add(0, 300)
	must(0, s.Close())
	var root uint64
	must(0, inspect(path, path, func(tx *bbolt.Tx) error {
		root = uint64(bucket(tx, bucketLinks).Root()) * mapPages(tx).pageSize
		return nil
	}))
	sound := must(os.ReadFile(path))
	const flagsAt = 8 // The count of items follows them.
	for _, header := range [][2]uint16{{metaFlag, 1}, {freelistFlag, 1}, {branchFlag, 0}} {
		content := slices.Clone(sound)
		must(binary.Encode(content[root+flagsAt:], binary.NativeEndian, header))
		must(0, os.WriteFile(path, content, 0o600))
		if _, err := open(path); !errors.Is(err, store.ErrDamaged) {
			t.Errorf("flags and count %v: got %v", header, err)
		}
	}
}
