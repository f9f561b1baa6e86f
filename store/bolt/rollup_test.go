package bolt

import (
	"bytes"
	"errors"
	"os"
	"testing"
	"time"

	"shorten/store"
)

func TestPurgeErasesDestinationsFromTheFile(t *testing.T) {
	path := newFile(t.TempDir())
	s := must(open(path))
	defer s.Close()
	links := s.add(0, 50)
	click := func() {
		for _, l := range links {
			s.Click(l.ID, time.Now(), store.Visitor{})
		}
		s.ClickVia(links[7].ID, time.Now(), store.Visitor{}, store.Route{Destination: "https://example.com/SECRET"})
	}
	holdsSecret := func() bool { return bytes.Contains(must(os.ReadFile(path)), []byte("SECRET")) }
	click()
	s.FlushClicks(t.Context())
	must(0, s.file.Compact(t.Context()))
	click()
	s.FlushClicks(t.Context())
	equal(t, true, holdsSecret())
	must(s.Purge(t.Context(), admin(), links[7].ID))
	equal(t, false, holdsSecret())
	click()
	s.FlushClicks(t.Context())
	equal(t, false, holdsSecret())
	equal(t, 6, must(s.file.Total(t.Context(), links[7].ID)).People)
	must(s.file.Verify())
}

func TestVerifyFindsEveryChangedByteOfARollup(t *testing.T) {
	var rollup store.Rollup
	rollup.Count(5, &store.ClickKind{Source: "flyer"}, "docs", 3)
	data := rollup.Records(0)[0].Data
	equal(t, nil, new(rollupVerifier).check(dayKey(0, 5), data))
	for _, misplaced := range [][]byte{dayKey(1, 5), dayKey(0, 4)} {
		equal(t, true, errors.Is(new(rollupVerifier).check(misplaced, data), store.ErrDamaged))
	}
	const padding = 8 // Nothing is read from it.
	for i := range len(data) - padding {
		damaged := bytes.Clone(data)
		damaged[i] ^= 0x11
		if !errors.Is(new(rollupVerifier).check(dayKey(0, 5), damaged), store.ErrDamaged) {
			t.Errorf("a change of byte %d went unnoticed", i)
		}
	}
}

// The stored rollups of many days must not use up a step, and leave it one link.
func TestACompactionOfManyDaysTakesFewSteps(t *testing.T) {
	s := must(open(newFile(t.TempDir())))
	defer s.Close()
	const days, links = 20, 1000
	commits := func() (id int) {
		must(0, s.file.read(func(v *view) error { id = v.tx.ID(); return nil }))
		return id
	}
	for range 2 {
		for n := range days * links {
			s.Click(uint64(1+n%links), time.Now().AddDate(0, 0, -n/links), store.Visitor{})
		}
		s.FlushClicks(t.Context())
		before := commits()
		must(0, s.file.Compact(t.Context()))
		if steps := commits() - before; steps > 10 {
			t.Errorf("it took %d steps", steps)
		}
	}
}
