package bolt

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.etcd.io/bbolt"

	"shorten/internal/testbed"
	"shorten/store"
)

// eachFixture runs a test on a copy of each stored data file, without its unused end.
func eachFixture(t *testing.T, test func(t *testing.T, path string, sound []byte)) {
	for _, name := range []string{"format-1.db", "first-release/killed.db.gz", "format-2/killed.db.gz"} {
		t.Run(name, func(t *testing.T) {
			data, path := must(os.ReadFile("../testdata/"+name)), filepath.Join(t.TempDir(), "shorten.db")
			if strings.HasSuffix(name, ".gz") {
				data = must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(data)))))
			}
			must(0, os.WriteFile(path, data, 0o600))
			test(t, path, data[:must(VerifyFile(path)).Bytes])
		})
	}
}

// contentOf returns a file's entries, by bucket and key. It leaves out the two hints,
// which verify compares with the links, and in which a stray entry does no harm.
func contentOf(path string) map[string]string {
	content := map[string]string{}
	must(0, inspect(path, path, func(tx *bbolt.Tx) error {
		return tx.ForEach(func(name []byte, b *bbolt.Bucket) error {
			if string(name) == bucketIndex || string(name) == bucketOwned {
				return nil
			}
			count := 0
			return b.ForEach(func(k, value []byte) error {
				count++
				switch string(name) {
				case bucketChanges, bucketClickLog: // Only their order counts.
					k = fmt.Append(nil, count)
				case bucketSummaries: // Format 1 left their keys out of the checksum, so a changed day cannot be noticed.
					k = fmt.Append(nil, count)
				case bucketHistory: // Nothing reads its values.
					value = nil
				case bucketRollups: // Nor the padding at the end of these.
					value = value[:len(value)-8]
				}
				content[fmt.Sprintf("%s %q", name, k)] = string(value)
				return nil
			})
		})
	}))
	return content
}

// structure returns the places of the bytes that no checksum covers: the headers and items
// of the pages in use, the keys, and the same for the small buckets that lie in the root.
func structure(path string) (places []int) {
	must(0, inspect(path, path, func(tx *bbolt.Tx) error {
		m := mapPages(tx)
		add := func(p page, from, to uint64) {
			for i := from; i < to; i++ {
				places = append(places, len(m.bytes)-len(p)+int(i))
			}
		}
		for id := uint64(2); id < m.count(); id++ {
			p := m.page(id)
			if p.flags() != leafFlag && p.flags() != branchFlag {
				continue
			}
			add(p, 0, uint64(pageHeaderSize+p.items()*itemSize))
			for item := range p.items() {
				key, value, end := p.bounds(item)
				if id == uint64(tx.Cursor().Bucket().Root()) {
					value = end
				}
				add(p, key, value)
			}
		}
		return nil
	}))
	return places
}

func damageMostlyStructure(sound []byte, places []int, random *rand.Rand, round int) []byte {
	if round%3 == 0 {
		return testbed.Damage(sound, random, round)
	}
	content := bytes.Clone(sound)
	content[places[random.IntN(len(places))]] ^= 1 << random.IntN(8)
	return content
}

func TestAFileThatVerifiesHasLostNothing(t *testing.T) {
	eachFixture(t, func(t *testing.T, path string, sound []byte) {
		want, places := contentOf(path), structure(path)
		random, files, noticed := rand.New(rand.NewPCG(*seed, 4)), 300**effort, 0
		for round := range files {
			must(0, os.WriteFile(path, damageMostlyStructure(sound, places, random, round), 0o600))
			if _, verdict := VerifyFile(path); verdict != nil {
				noticed++
				blameNoBug(t, round, verdict)
			} else if got := contentOf(path); !maps.Equal(want, got) {
				t.Errorf("round %d: verified, but (-want +got):\n%.2000s", round, cmp.Diff(want, got))
			}
		}
		t.Logf("%d files, of which %d fail to verify", files, noticed)
	})
}

// With a sequence that has fallen, a new entry would take the place of an old one.
func TestAFallenSequenceOverwritesNothing(t *testing.T) {
	eachFixture(t, func(t *testing.T, path string, sound []byte) {
		for _, name := range []string{bucketLinks, bucketChanges, bucketClickLog} {
			must(0, os.WriteFile(path, sound, 0o600))
			must(0, updateFile(path, func(tx *bbolt.Tx) error {
				last, _ := bucket(tx, name).Cursor().Last()
				return bucket(tx, name).SetSequence(number(last) - 1)
			}))
			if _, err := VerifyFile(path); err == nil {
				t.Errorf("the sequence of %s has fallen, and the file verifies", name)
			}
			before := contentOf(path)
			if s, err := open(path); err == nil {
				l := &store.Link{URL: "https://example.com/new"}
				_, _ = s.Create(t.Context(), admin(), []*store.Link{l}, false)
				_, _ = s.Delete(t.Context(), admin(), l.ID)
				_ = s.file.AddClicks(t.Context(), &store.ClickBatch{Kinds: make([]store.ClickKind, 1), Rows: []store.ClickRow{{Link: 1, N: 1}}})
				_ = s.Close()
			}
			after := contentOf(path)
			for entry, value := range before {
				if strings.HasPrefix(entry, name+" ") && after[entry] != value {
					t.Errorf("%s was overwritten", entry)
				}
			}
		}
	})
}

func TestOpeningAndMigratingHideNoDamage(t *testing.T) {
	eachFixture(t, func(t *testing.T, path string, sound []byte) {
		migrated := func(content []byte) (map[string]string, error) {
			must(0, os.WriteFile(path, content, 0o600))
			s, err := open(path)
			if err != nil {
				equal(t, true, bytes.Equal(content, must(os.ReadFile(path))))
				return nil, err
			}
			if err := s.Close(); err != nil {
				return nil, err
			}
			if _, err := VerifyFile(path); err != nil {
				return nil, err
			}
			entries := contentOf(path)
			maps.DeleteFunc(entries, func(entry, _ string) bool { return strings.HasPrefix(entry, bucketMeta) }) // It holds the time.
			return entries, nil
		}
		places, want := structure(path), must(migrated(sound))
		random, files := rand.New(rand.NewPCG(*seed, 5)), 60**effort
		for round := range files {
			got, err := migrated(damageMostlyStructure(sound, places, random, round))
			blameNoBug(t, round, err)
			if err == nil && !maps.Equal(want, got) {
				t.Errorf("round %d: verified after it was opened, but (-want +got):\n%.2000s", round, cmp.Diff(want, got))
			}
		}
		t.Logf("%d files", files)
	})
}

// These faults are too rare among the random ones. None may fill the memory, or hang the start.
func TestDamageToABucketIsNoticed(t *testing.T) {
	eachFixture(t, func(t *testing.T, path string, sound []byte) {
		var places []int
		must(0, inspect(path, path, func(tx *bbolt.Tx) error {
			m := mapPages(tx)
			for _, name := range []string{bucketMeta, bucketLinks, bucketChanges, bucketClickLog, bucketRecords} {
				leaf, item := m.findBucket(tx, []byte(name))
				key, value, end := leaf.bounds(item)
				start := len(m.bytes) - len(leaf)
				places = append(places, start+int(key))
				if small := int(value) + bucketHeaderSize; int(end) > small {
					const flagsAt, countAt = 8, 10
					places = append(places, start+small+flagsAt, start+small+countAt)
				}
			}
			return nil
		}))
		for _, at := range places {
			content := bytes.Clone(sound)
			content[at] ^= 2
			must(0, os.WriteFile(path, content, 0o600))
			if _, err := VerifyFile(path); err == nil {
				t.Errorf("a change of byte %d verifies", at)
			}
			if s, err := open(path); err == nil {
				_ = s.Close()
			}
		}
	})
}

func TestTwoLinksUnderOneKeyAreNoticed(t *testing.T) {
	path := copyOfFormat1(t.TempDir())
	content := must(os.ReadFile(path))
	must(0, inspect(path, path, func(tx *bbolt.Tx) error {
		m := mapPages(tx)
		leaf, item := m.findBucket(tx, []byte(bucketLinks))
		links := page(leaf.value(item)[bucketHeaderSize:])
		second := links.key(1)
		copy(content[len(m.bytes)-cap(second):], links.key(0))
		return nil
	}))
	must(0, os.WriteFile(path, content, 0o600))
	if _, err := VerifyFile(path); err == nil || !strings.Contains(err.Error(), "out of order") {
		t.Errorf("got %v", err)
	}
}
