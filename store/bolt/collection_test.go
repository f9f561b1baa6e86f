package bolt

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"shorten/store"
)

func TestRestoreKeepsDeletionsOfRevocableCollections(t *testing.T) {
	ctx, path, backup := t.Context(), newFile(t.TempDir()), filepath.Join(t.TempDir(), "backup.db")
	collections := []store.Collection[int]{
		{Name: "plain"}, {Name: "cached", Cached: true}, {Name: "shares", Revocable: true}, {Name: "grants", Cached: true, Revocable: true},
	}
	s := must(open(path))
	update := func(write func(*store.Tx, store.Collection[int])) (count uint64) {
		must(0, s.Update(ctx, func(tx *store.Tx) (err error) {
			for _, c := range collections {
				write(tx, c)
			}
			count, err = tx.Next(ctx, "updates")
			return err
		}))
		return count
	}
	update(func(tx *store.Tx, c store.Collection[int]) {
		c.Put(tx, "deleted", 1)
		c.Put(tx, "kept", 1)
	})
	must(s.file.SaveBackup(backup))
	count := update(func(tx *store.Tx, c store.Collection[int]) {
		c.Delete(tx, "deleted")
		c.Put(tx, "later", 1)
	})
	// The second restore replaces a file that knows the deletions only from the first.
	for range 2 {
		must(0, s.Close())
		must(Restore(backup, path))
		s = must(open(path))
		for _, c := range collections {
			want := []store.Entry[int]{{Key: "deleted", Value: 1}, {Key: "kept", Value: 1}}
			if c.Revocable {
				want = want[1:]
			}
			equal(t, want, must(c.List(ctx, s.Records(), "")))
		}
		count++
		equal(t, count, update(func(*store.Tx, store.Collection[int]) {}))
	}
	must(0, s.Close())
}

func TestDamageToARecordOrItsKeyIsFound(t *testing.T) {
	for _, cached := range []bool{false, true} {
		for _, damaged := range []string{"the-key", "the-value"} {
			ctx, path, c := t.Context(), newFile(t.TempDir()), store.Collection[string]{Name: "any", Cached: cached}
			s := must(open(path))
			must(0, s.Update(ctx, func(tx *store.Tx) error {
				c.Put(tx, "the-key", "the-value")
				return nil
			}))
			must(0, s.Close())
			data := bytes.ReplaceAll(must(os.ReadFile(path)), []byte(damaged), bytes.ToUpper([]byte(damaged)))
			must(0, os.WriteFile(path, data, 0o600))

			_, verifyErr := VerifyFile(path)
			s = must(open(path))
			_, readErr := c.List(ctx, s.Records(), "")
			equal(t, []bool{true, true}, []bool{errors.Is(verifyErr, store.ErrDamaged), errors.Is(readErr, store.ErrDamaged)})
			must(0, s.Close())
		}
	}
}
