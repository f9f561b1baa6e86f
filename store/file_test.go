package store

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	whatwg "github.com/nlnwa/whatwg-url/url"
	bolt "go.etcd.io/bbolt"
	"golang.org/x/text/unicode/norm"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

func admin() Actor { return Actor{Name: LocalName, Role: RoleAdmin} }

func newFile(dir string) string {
	path := filepath.Join(dir, "shorten.db")
	return must(path, CreateFile(path, NewCodes(6)))
}

func open(path string) (*Store, error) {
	log := slog.New(slog.DiscardHandler)
	file, err := OpenFile(path, log)
	if err != nil {
		return nil, err
	}
	return New(file, log)
}

func (s *Store) file() *File { return s.engine.(*File) }

// add creates links, of which every other one has a slug.
func (s *Store) add(first, count int) []*Link {
	var links []*Link
	for n := first; n < first+count; n++ {
		l := &Link{URL: fmt.Sprint("https://example.com/", n), Reusable: n%2 == 0}
		if !l.Reusable {
			l.Code = fmt.Sprint("slug-", n)
		}
		links = append(links, l)
	}
	for _, outcome := range must(s.Create(context.Background(), admin(), links, false)) {
		must(0, outcome.Err)
	}
	return links
}

func TestUnusableFilesAreRefusedAndUntouched(t *testing.T) {
	for words, spoil := range map[string]func(path string) error{
		"is empty":  func(path string) error { return os.Truncate(path, 0) },
		"cut short": func(path string) error { return os.Truncate(path, int64(10*os.Getpagesize())) },
		"no shorten data file": func(path string) error {
			return os.WriteFile(path, bytes.Repeat([]byte("SQLite format 3\x00"), 9999), 0o600)
		},
		"another program's": func(path string) error {
			return updateFile(path, func(tx *bolt.Tx) error { return tx.DeleteBucket([]byte(bucketMeta)) })
		},
		"newer version": func(path string) error {
			return updateFile(path, func(tx *bolt.Tx) error { return setMeta(tx, metaVersion, FormatVersion+1) })
		},
		"another process": func(path string) error {
			db, err := bolt.Open(path, 0o600, nil)
			t.Cleanup(func() { db.Close() })
			return err
		},
	} {
		path := newFile(t.TempDir())
		s := must(open(path))
		s.add(0, 2000)
		must(0, errors.Join(s.Close(), spoil(path)))
		before := must(os.ReadFile(path))
		if _, err := open(path); err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: %v", words, err)
		}
		if !bytes.Equal(before, must(os.ReadFile(path))) {
			t.Errorf("%s: the file was changed", words)
		}
	}
}

func TestDamageGivesErrorsAndNeverAWrongLink(t *testing.T) {
	ctx, path := t.Context(), newFile(t.TempDir())
	s := must(open(path))
	links := s.add(0, 600)
	for _, l := range links[:40] {
		s.Click(l.ID, time.Now(), Visitor{Referrer: "example.org"})
		must(s.Edit(ctx, admin(), l.ID, func(l *Link) error { l.Title = "edited"; return nil }))
		if l.ID == 20 {
			must(0, s.file().Fold(ctx))
		}
	}
	must(0, s.Close())
	size := must(VerifyFile(path)).Bytes
	sound, page := must(os.ReadFile(path))[:size], os.Getpagesize()
	random, noticed := rand.New(rand.NewPCG(*seed, 1)), 0
	for round := range 150 * *effort {
		content := bytes.Clone(sound)
		victim := content[(2+random.IntN(len(content)/page-2))*page:][:page]
		switch round % 5 {
		case 0:
			clear(victim)
		case 1:
			victim[random.IntN(page)] ^= 1 << random.IntN(8)
		case 2: // The page's header and its first elements.
			victim[random.IntN(64)] ^= 1 << random.IntN(8)
		case 3:
			for i := random.IntN(page); i < page; i++ {
				victim[i] = byte(random.Uint32())
			}
		case 4: // A write that went to the wrong place.
			copy(victim, content[random.IntN(len(content)/page)*page:])
		}
		must(0, os.WriteFile(path, content, 0o600))
		_, verdict := VerifyFile(path)
		if verdict != nil {
			noticed++
		}
		s, err := open(path)
		if err != nil {
			if verdict == nil || errors.Is(err, ErrLocked) {
				t.Fatalf("round %d: verified, but %v", round, err)
			}
			continue
		}
		for _, want := range links {
			got, _, err := s.Resolve(ctx, []DomainID{0}, want.Code)
			if err == nil && got.URL != want.URL || err != nil && verdict == nil {
				t.Fatalf("round %d: %s gives %q, %v; verify says %v", round, want.Code, got.URL, err, verdict)
			}
		}
		_, listErr := s.List(ctx, Query{Sort: ByClicks, Search: "example", Limit: 10})
		_, _, auditErr := s.Audit(ctx, AuditMark{}, 50)
		_, statsErr := s.Stats(ctx, 1, Period{From: time.Now().Add(-time.Hour), To: time.Now(), Zone: time.UTC})
		_, createErr := s.Create(ctx, admin(), []*Link{{Code: "new", URL: "https://example.org"}}, false)
		if err := errors.Join(listErr, auditErr, statsErr, createErr, s.file().Fold(ctx), s.Close()); err != nil && verdict == nil {
			t.Fatalf("round %d: verified, but %v", round, err)
		}
	}
	if noticed < 50 {
		t.Errorf("only %d files counted as damaged", noticed)
	}
}

func TestTreeThatLoopsIsRefused(t *testing.T) {
	path := newFile(t.TempDir())
	s := must(open(path))
	s.add(0, 2000)
	must(0, s.Close())
	var root uint64
	must(0, inspect(path, path, func(tx *bolt.Tx) error { root = uint64(bucket(tx, bucketLinks).Root()); return nil }))
	content := must(os.ReadFile(path))
	binary.NativeEndian.PutUint64(content[int(root)*os.Getpagesize()+pageHeaderSize+3*itemSize+8:], root)
	must(0, os.WriteFile(path, content, 0o600))
	if _, err := open(path); !errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

func TestPopularLinkShowsEveryEditAtOnce(t *testing.T) {
	s := must(open(newFile(t.TempDir())))
	defer s.Close()
	link := s.add(0, 1)[0]
	visit := func() string {
		l, _, err := s.Resolve(t.Context(), []DomainID{0}, link.Code)
		return must(l, err).URL
	}
	var visitors sync.WaitGroup
	var done atomic.Bool
	defer visitors.Wait()
	defer done.Store(true)
	for range 2 {
		visitors.Go(func() {
			for ; !done.Load(); runtime.Gosched() {
				visit()
			}
		})
	}
	for n := range 100 {
		want := "https://example.org/" + strings.Repeat("x", 3*n) // also too long to keep
		must(s.Edit(t.Context(), admin(), link.ID, func(l *Link) error { l.URL = want; return nil }))
		equal(t, []string{want, want, want}, []string{visit(), visit(), visit()})
	}
}

func TestPurgeErasesTheBytes(t *testing.T) {
	path := newFile(t.TempDir())
	s := must(open(path))
	defer s.Close()
	links := s.add(0, 500)
	for _, secret := range []string{"SECRET", "SECRET" + strings.Repeat("x", 30000)} {
		must(s.Edit(t.Context(), admin(), links[7].ID, func(l *Link) error { l.URL += secret; return nil }))
	}
	equal(t, true, bytes.Contains(must(os.ReadFile(path)), []byte("SECRET")))
	must(s.Purge(t.Context(), admin(), links[7].ID))
	equal(t, false, bytes.Contains(must(os.ReadFile(path)), []byte("SECRET")))
	equal(t, 500, must(s.file().Verify()).Links)
}

func TestInventedReferrersTakeBoundedRoom(t *testing.T) {
	s := must(open(newFile(t.TempDir())))
	defer s.Close()
	id, at := s.add(0, 1)[0].ID, time.Now()
	const flood, real = 50_000, 50
	for n := range flood {
		s.Click(id, at, Visitor{Referrer: fmt.Sprintf("%0200d.example", n)})
		if n%(flood/real) == 0 {
			s.Click(id, at, Visitor{Referrer: "real.example"})
			s.Settle(t.Context())
		}
	}
	s.Settle(t.Context())
	must(0, s.file().Fold(t.Context()))
	stored := 0
	must(0, s.file().EachTally(func(_ uint64, _ Day, record []byte) error { stored += len(record); return nil }))
	if stored > 2*(maxReferrers+10)*220 {
		t.Errorf("the tallies take %d bytes", stored)
	}
	stats := must(s.Stats(t.Context(), id, Period{From: at, To: at.Add(time.Second), Zone: time.UTC}))
	equal(t, flood+real, stats.Clicks)
	equal(t, []string{OtherReferrers, "real.example"}, []string{stats.Referrers[0].Name, stats.Referrers[1].Name})
}

// The sieve is only a short cut: whatever matches must pass it.
func FuzzSieve(f *testing.F) {
	f.Add("İstanbul \u212A", "Ab", "k")
	f.Add("Äpfel", "x", "äPF")
	f.Add("www.b", "x", "cher.example")
	f.Add("[b] münchen", "x", "https://www.bücher.example/a")
	f.Fuzz(func(t *testing.T, title, slug, search string) {
		l := Link{Code: slug, URL: "https://www.xn--bcher-kva.example/A[b]%20M%C3%BCnchen", Title: title, Tags: []string{title}}
		for _, q := range []Query{{Search: strings.ToLower(search)}, {Search: strings.ToLower(title)}, {Tags: l.Tags}} {
			if s := newSieve(&q); q.Matches(&l) && !s.passes(l.AppendRecord(nil)) {
				t.Fatalf("%+v misses %+v", q, l)
			}
		}
	})
}

// FuzzSlug checks that a slug which is accepted survives the way through a browser.
func FuzzSlug(f *testing.F) {
	for _, seed := range []string{"docs", "a/b", "käthe", "👩‍👩‍👧", "a/../b", "-/x", "ǅ", "ß."} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, slug string) {
		if slugFault(slug) != "" {
			return
		}
		parsed := must(whatwg.Parse(Domain{BaseURL: "https://s.example.com"}.ShortURL(slug)))
		equal(t, "/"+slug, must(url.PathUnescape(parsed.Pathname())))
		equal(t, []bool{true, true, false}, []bool{canBeCode(slug), resembles(norm.NFD.String(slug), slug), OwnPath(slug)})
		var back Link
		l := Link{ID: 1, Code: slug}
		must(0, back.ReadRecord(1, l.AppendRecord(nil)))
		equal(t, slug, back.Code)
	})
}

func TestDomainsKeepTheirCodes(t *testing.T) {
	var domains Domains
	for _, step := range []struct{ hosts, want string }{
		{"localhost", "localhost[0]"},
		{"a", "a[0]"}, // The site has moved.
		{"a c", "a[0] c[1 0]"},
		{"b a c", "b[2 0] a[0 2] c[1 2 0]"},
		{"c", "c[1 2 0] b[2 1 0] a[0 1 2]"},
		{"a b", "a[0 2 1] b[2 0 1] c[1 0 2]"},
		{"localhost", "localhost[0 2 1] b[2 0 1] c[1 0 2]"},
		{"b a", "b[2 0 1] a[0 2 1] c[1 2 0]"},
	} {
		var bases []*url.URL
		var got []string
		for host := range strings.FieldsSeq(step.hosts) {
			bases = append(bases, &url.URL{Scheme: "https", Host: host})
		}
		domains = domains.Serving(bases)
		for _, d := range domains {
			got = append(got, fmt.Sprint(d.Host, domains.SearchOrder(d)))
		}
		equal(t, step.want, strings.Join(got, " "))
	}
}
