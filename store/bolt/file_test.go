package bolt

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"shorten/store"
)

// Edits and new links move leaves, and their old pages soon hold something else.
func TestVisitorsSeeEveryWriteAtOnce(t *testing.T) {
	s, random := must(open(newFile(t.TempDir()))), rand.New(rand.NewPCG(*seed, 3))
	defer s.Close()
	links := s.add(0, 150)
	must(0, s.file.write(func(t *txn) error { return t.linkBucket.SetSequence(leafSlots * slotLinks) })) // The rest share their slots.
	links = append(links, s.add(150, 150)...)
	visit := func(link *store.Link) string {
		l, _, err := s.Resolve(t.Context(), []store.DomainID{0}, link.Code)
		return must(l, err).URL
	}
	var visitors sync.WaitGroup
	var done atomic.Bool
	defer visitors.Wait()
	defer done.Store(true)
	for range 2 {
		visitors.Go(func() {
			for n := 0; !done.Load(); n++ {
				if link := links[n%len(links)]; !strings.HasPrefix(visit(link)+"/", link.URL+"/") {
					t.Errorf("%s leads to another's destination", link.Code)
				}
				runtime.Gosched()
			}
		})
	}
	for n := range 150 {
		link := links[random.IntN(len(links))]
		want := fmt.Sprint(link.URL, "/", n, strings.Repeat("x", random.IntN(1<<random.IntN(14))))
		visit(link)
		must(s.Edit(t.Context(), admin(), link.ID, func(l *store.Link) error { l.URL = want; return nil }))
		edited := []string{visit(link), visit(link)}
		added := s.add(300+n, 1)[0]
		equal(t, []string{want, want, want, added.URL}, append(edited, visit(link), visit(added)))
		s.add(1000+n, 1)
		// A freed page may still hold the right bytes, so only its address gives it away.
		must(0, s.file.read(func(v *view) error {
			if _, live := v.links.Seek(key(added.ID)); &v.leaves.record(v, added.ID)[0] != &live[0] {
				t.Errorf("round %d: a link is read from a page that was freed", n)
			}
			return nil
		}))
	}
}

func TestCompactionKeepsEveryClick(t *testing.T) {
	s, random := must(open(newFile(t.TempDir()))), rand.New(rand.NewPCG(*seed, 4))
	defer s.Close()
	const links, days = 3 * blockLinks, 6
	s.add(0, links)
	period := store.Period{From: time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC), Zone: time.UTC, Interval: store.Daily}
	period.To = period.From.AddDate(0, 0, days)
	var want [links + 1][days]int64
	for round := range 9 {
		for range 1 << (round + 5) {
			link, day := 1+random.Uint64N(links), 2*random.IntN(days/2)+round/8 // Some days stay empty.
			s.Click(link, period.From.AddDate(0, 0, day), store.Visitor{Referrer: fmt.Sprint("site", random.IntN(3), ".example")})
			want[link][day]++
			want[store.AllLinks][day]++
		}
		if s.FlushClicks(t.Context()); round%3 == 1 {
			must(0, s.file.Compact(t.Context()))
		}
	}
	for range 2 {
		var got [links + 1][days]int64
		for link := range got {
			for day, point := range must(s.Stats(t.Context(), uint64(link), period)).Series {
				got[link][day] = point.Clicks
			}
		}
		equal(t, want, got)
		counted, clicks, err := s.Count(t.Context())
		equal(t, []any{links, store.Clicks{People: 1<<14 - 1<<5}, nil}, []any{counted, clicks, err})
		must(0, s.file.Compact(t.Context()))
	}
}

func TestPurgeErasesTheBytes(t *testing.T) {
	path := newFile(t.TempDir())
	s := must(open(path))
	defer s.Close()
	links := s.add(0, 500)
	for _, secret := range []string{"SECRET", "SECRET" + strings.Repeat("x", 30000)} {
		must(s.Edit(t.Context(), admin(), links[7].ID, func(l *store.Link) error { l.URL += secret; return nil }))
	}
	equal(t, true, bytes.Contains(must(os.ReadFile(path)), []byte("SECRET")))
	must(s.Purge(t.Context(), admin(), links[7].ID))
	equal(t, false, bytes.Contains(must(os.ReadFile(path)), []byte("SECRET")))
	equal(t, 500, must(s.file.Verify()).Links)
}
