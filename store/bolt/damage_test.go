package bolt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"shorten/internal/testbed"
	"shorten/store"
)

func TestUnusableFilesAreRefusedAndUntouched(t *testing.T) {
	for words, spoil := range map[string]func(path string) error{
		"is empty":  func(path string) error { return os.Truncate(path, 0) },
		"cut short": func(path string) error { return os.Truncate(path, int64(10*os.Getpagesize())) },
		"no shorten data file": func(path string) error {
			return os.WriteFile(path, bytes.Repeat([]byte("SQLite format 3\x00"), 9999), 0o600)
		},
		"another program's": func(path string) error {
			return updateFile(path, func(tx *bbolt.Tx) error { return tx.DeleteBucket([]byte(bucketMeta)) })
		},
		"newer version": func(path string) error {
			return updateFile(path, func(tx *bbolt.Tx) error { return setMeta(tx, metaVersion, FormatVersion+1) })
		},
		"another process": func(path string) error {
			db, err := bbolt.Open(path, 0o600, nil)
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
		s.Click(l.ID, time.Now(), store.Visitor{Referrer: "example.org"})
		must(s.Edit(ctx, admin(), l.ID, func(l *store.Link) error { l.Title = "edited"; return nil }))
		if l.ID == 20 {
			must(0, s.file.Compact(ctx))
		}
	}
	must(0, s.Close())
	size := must(VerifyFile(path)).Bytes
	sound := must(os.ReadFile(path))[:size]
	random, noticed := rand.New(rand.NewPCG(*seed, 1)), 0
	for round := range 150 * *effort {
		content := testbed.Damage(sound, random, round)
		must(0, os.WriteFile(path, content, 0o600))
		_, verdict := VerifyFile(path)
		if verdict != nil {
			noticed++
			blameNoBug(t, round, verdict)
		}
		if verdict == nil {
			must(0, inspect(path, path, func(tx *bbolt.Tx) error {
				for err := range tx.Check() {
					t.Errorf("round %d: verified, but bbolt finds %v", round, err)
				}
				return nil
			}))
		}
		s, err := open(path)
		if err != nil {
			if verdict == nil || errors.Is(err, ErrLocked) {
				t.Fatalf("round %d: verified, but %v", round, err)
			}
			continue
		}
		for _, want := range links {
			got, _, err := s.Resolve(ctx, []store.DomainID{0}, want.Code)
			if err == nil && got.URL != want.URL || err != nil && verdict == nil {
				t.Fatalf("round %d: %s gives %q, %v; verify says %v", round, want.Code, got.URL, err, verdict)
			}
		}
		_, listErr := s.List(ctx, store.Query{Sort: store.ByClicks, Search: "example", Limit: 10})
		_, _, auditErr := s.Audit(ctx, store.AuditMark{}, 50)
		_, statsErr := s.Stats(ctx, 1, store.Period{From: time.Now().Add(-time.Hour), To: time.Now(), Zone: time.UTC})
		_, createErr := s.Create(ctx, admin(), []*store.Link{{Code: "new", URL: "https://example.org"}}, false)
		err = errors.Join(listErr, auditErr, statsErr, createErr, s.file.Compact(ctx), s.Close())
		if err != nil && verdict == nil {
			t.Fatalf("round %d: verified, but %v", round, err)
		}
		blameNoBug(t, round, err)
	}
	t.Logf("%d files, of which %d fail to verify", 150**effort, noticed)
	if noticed < 50 {
		t.Errorf("only %d files counted as damaged", noticed)
	}
}

func blameNoBug(t *testing.T, round int, err error) {
	t.Helper()
	if bug, ok := errors.AsType[*bugError](err); ok {
		t.Errorf("round %d: damage counts as %v", round, bug)
	}
}

func TestABugIsNoDamage(t *testing.T) {
	s := must(open(newFile(t.TempDir())))
	defer s.Close()
	id := s.add(0, 1)[0].ID
	for name, mistake := range map[string]func(*store.Link) error{
		"index":   func(l *store.Link) error { l.Title = l.Tags[3]; return nil },
		"panic":   func(*store.Link) error { panic("unreachable") },
		"pointer": func(l *store.Link) error { var other *store.Link; l.Title = other.Title; return nil },
		"library": func(l *store.Link) error { l.Title = strings.Repeat("x", len(l.Tags)-1); return nil },
	} {
		_, err := s.Edit(t.Context(), admin(), id, mistake)
		if err == nil || errors.Is(err, store.ErrDamaged) || !strings.Contains(err.Error(), "TestABugIsNoDamage.func") {
			t.Errorf("%s: %v", name, err)
		}
	}
	s.add(1, 1)
}

func TestTreeThatLoopsIsRefused(t *testing.T) {
	path := newFile(t.TempDir())
	s := must(open(path))
	s.add(0, 2000)
	must(0, s.Close())
	var root uint64
	must(0, inspect(path, path, func(tx *bbolt.Tx) error { root = uint64(bucket(tx, bucketLinks).Root()); return nil }))
	content := must(os.ReadFile(path))
	binary.NativeEndian.PutUint64(content[int(root)*os.Getpagesize()+pageHeaderSize+3*itemSize+8:], root)
	must(0, os.WriteFile(path, content, 0o600))
	if _, err := open(path); !errors.Is(err, store.ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

// bbolt frees as many pages as one says it has, and would fill the memory or give live pages away.
func TestWriteRefusesAPageThatClaimsOthers(t *testing.T) {
	ctx, path := t.Context(), newFile(t.TempDir())
	s := must(open(path))
	links := s.add(0, 300)
	work := func(s *site) (err error) {
		for i := 0; i < len(links); i += 8 {
			s.Click(links[i].ID, time.Now(), store.Visitor{Referrer: fmt.Sprintf("%0200d.example", i)})
			_, failure := s.Edit(ctx, admin(), links[i].ID, func(l *store.Link) error { l.Title += "x"; return nil })
			err = errors.Join(err, failure)
		}
		_, failure := s.Purge(ctx, admin(), links[1].ID)
		return errors.Join(err, failure, s.file.Compact(ctx), s.Close())
	}
	must(0, work(s))
	var leaves []uint64
	must(0, inspect(path, path, func(tx *bbolt.Tx) error {
		for id := range mapPages(tx).count() {
			if mapPages(tx).page(id).flags() == leafFlag {
				leaves = append(leaves, id)
			}
		}
		return nil
	}))
	sound, refused := must(os.ReadFile(path)), 0
	for i, id := range leaves {
		content := bytes.Clone(sound)
		overflow := content[int(id)*os.Getpagesize()+12:]
		binary.NativeEndian.PutUint32(overflow, binary.NativeEndian.Uint32(overflow)+[]uint32{2, 1 << 31}[i%2])
		must(0, os.WriteFile(path, content, 0o600))
		s, err := open(path)
		if err != nil {
			continue
		}
		err = work(s)
		if errors.Is(err, store.ErrDamaged) && strings.Contains(err.Error(), "not as long as it says") {
			refused++
		} else if err != nil {
			t.Errorf("page %d: %v", id, err)
		}
		s = must(open(path))
		for _, want := range links[2:] {
			equal(t, want.URL, must(s.Get(ctx, []store.DomainID{0}, want.Code)).URL)
		}
		must(0, s.Close())
	}
	if refused < 3 {
		t.Errorf("only %d of %d pages were refused", refused, len(leaves))
	}
}
