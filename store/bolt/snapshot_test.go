package bolt

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"go.etcd.io/bbolt"

	"shorten/internal/testbed"
	"shorten/store"
)

func (s *site) backUp(dir string) string {
	snapshot, path := must(s.file.Snapshot()), filepath.Join(dir, "backup.db")
	defer snapshot.Close()
	must(SaveBackup(snapshot, path))
	return path
}

func TestOnlyABackupJumps(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shorten.db")
	must(0, Create(path, store.NewCodes(0)))
	equal(t, []string{"1", "2"}, []string{addInAProcess(path, 0), addInAProcess(path, 1)})
	s := must(open(path))
	backup := s.backUp(t.TempDir())
	must(0, s.Close())
	equal(t, "3", addInAProcess(path, 2))

	// A commit that gives out no number must keep the mark.
	s = must(open(backup))
	must(s.Delete(t.Context(), admin(), 1))
	must(0, s.Close())
	s = must(open(backup))
	first := s.add(10, 1)[0].ID
	must(0, s.Close())
	s = must(open(backup))
	defer s.Close()
	equal(t, []any{true, first + 1}, []any{first > 1<<28, s.add(12, 1)[0].ID})
}

func TestAStalledBackupHoldsNothingUp(t *testing.T) {
	path := newFile(t.TempDir())
	s := must(open(path))
	defer s.Close()
	links := s.add(0, 2000)
	for name, obstructed := range map[string]func(*Snapshot){
		"a purge": func(*Snapshot) { must(s.Purge(t.Context(), admin(), links[0].ID)) },
		"growth": func(*Snapshot) {
			for n := 0; !s.file.readers.upToDate() || n == 0; n += 500 {
				s.add(10_000+n, 500)
			}
		},
	} {
		want := countLinks(s)
		snapshot := must(s.file.Snapshot())
		start := make([]byte, 10_001)
		must(io.ReadFull(snapshot, start))
		obstructed(snapshot)
		report, err := SaveBackup(io.MultiReader(bytes.NewReader(start), snapshot), filepath.Join(t.TempDir(), name))
		equal(t, []any{int64(want), snapshot.Size, nil}, []any{report.Links, report.Bytes, errors.Join(err, snapshot.Close())})
	}
	equal(t, 1, len(must(os.ReadDir(filepath.Dir(path)))))
}

func TestCloseEndsABackup(t *testing.T) {
	s := must(open(newFile(t.TempDir())))
	snapshot := must(s.file.Snapshot())
	defer snapshot.Close()
	must(0, s.Close())
	_, err := io.ReadAll(snapshot)
	equal(t, true, errors.Is(err, store.ErrUnavailable))
}

func TestVerifyAndBackupBesideAWriter(t *testing.T) {
	s := must(open(newFile(t.TempDir())))
	defer s.Close()
	s.add(0, 3000)
	ctx, stop := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	defer writer.Wait()
	defer stop()
	writer.Go(func() {
		for n := 3000; ctx.Err() == nil; n++ {
			id := s.add(n, 1)[0].ID
			must(s.Delete(context.Background(), admin(), id/2))
		}
	})
	for range 10 {
		must(s.file.Verify())
		s.backUp(t.TempDir())
	}
}

func TestAFailedScrubIsMadeUpFor(t *testing.T) {
	for _, remedy := range []string{"retry", "restart"} {
		path := newFile(t.TempDir())
		s := must(open(path))
		id := s.add(0, 500)[7].ID
		must(s.Edit(t.Context(), admin(), id, func(l *store.Link) error { l.URL += "SECRET"; return nil }))
		holdsSecret := func() bool { return bytes.Contains(must(os.ReadFile(path)), []byte("SECRET")) }

		// The scrub waits for this reader, and is given up.
		s.worker.Stop()
		reader := must(s.file.readers.borrow())
		ended, end := context.WithCancel(t.Context())
		end()
		for range 2 {
			_, err := s.Purge(ended, admin(), id)
			equal(t, []bool{true, true}, []bool{errors.Is(err, context.Canceled), holdsSecret()})
		}
		s.file.readers.giveBack(reader)

		if remedy == "retry" {
			must(s.Purge(t.Context(), admin(), id))
		} else {
			must(0, s.Close())
			s = must(open(path))
			testbed.Eventually(t, "the file is scrubbed", func() bool { return !holdsSecret() })
		}
		equal(t, false, holdsSecret())
		must(0, s.Close())
		must(0, inspect(path, path, func(tx *bbolt.Tx) error {
			equal(t, 0, meta(tx, metaScrub))
			return nil
		}))
	}
}

func TestRestoreLetsNobodyBackIn(t *testing.T) {
	ctx, path := t.Context(), newFile(t.TempDir())
	s := must(open(path))
	secrets, sessions := map[string]string{}, map[string]string{}
	addKey := func(name string) {
		_, secret, err := s.AddKey(ctx, admin(), name, store.RoleAdmin)
		secrets[name] = must(secret, err)
		sessions[name] = must(s.StartSession(ctx, must(s.Authenticate(ctx, secret))))
	}
	restore := func(backup string) (working []string) {
		must(0, s.Close())
		must(Restore(backup, path))
		s = must(open(path))
		for _, name := range []string{"kept", "signed out", "leaked", "later", "later leaked"} {
			if _, err := s.Authenticate(ctx, secrets[name]); err == nil {
				working = append(working, name)
			}
			if _, err := s.Session(ctx, sessions[name]); err == nil {
				working = append(working, name+"'s session")
			}
		}
		return working
	}
	for _, name := range []string{"kept", "signed out", "leaked"} {
		addKey(name)
	}
	older := s.backUp(t.TempDir())
	addKey("later")
	addKey("later leaked")
	newer := s.backUp(t.TempDir())
	must(0, errors.Join(s.RevokeKey(ctx, admin(), "leaked"), s.RevokeKey(ctx, admin(), "later leaked"), s.EndSession(ctx, sessions["signed out"])))
	_, _, err := s.AddKey(ctx, admin(), "leaked", store.RoleAdmin) // Its successor has its name.
	must(0, err)

	equal(t, []string{"kept", "kept's session", "signed out"}, restore(older))
	equal(t, []string{"kept", "kept's session", "signed out", "later"}, restore(newer))
	must(s.file.Verify())
	must(0, s.Close())
}
