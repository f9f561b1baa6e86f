package bolt

import (
	"os"
	"path/filepath"
	"testing"

	"go.etcd.io/bbolt"
)

func copyOfFormat1(dir string) string {
	path := filepath.Join(dir, "format-1.db")
	return must(path, os.WriteFile(path, must(os.ReadFile("../testdata/format-1.db")), 0o600))
}

func formatOf(path string) (version uint64) {
	must(0, inspect(path, path, func(tx *bbolt.Tx) error {
		version = meta(tx, metaVersion)
		return nil
	}))
	return version
}

func TestOnlyOpeningMigrates(t *testing.T) {
	backup, path := copyOfFormat1(t.TempDir()), filepath.Join(t.TempDir(), "shorten.db")
	equal(t, 9, must(VerifyFile(backup)).Links)
	_, err := Restore(backup, path)
	must(0, err)
	equal(t, must(os.ReadFile("../testdata/format-1.db")), must(os.ReadFile(backup)))

	must(0, must(open(path)).Close())
	equal(t, FormatVersion, formatOf(path))
	equal(t, 9, must(VerifyFile(path)).Links)
}
