package bolt

import (
	"os"
	"path/filepath"
	"testing"

	"go.etcd.io/bbolt"
)

func TestABackupOfFormat1HasTheFirstReleasesMark(t *testing.T) {
	directory := t.TempDir()
	path, saved := filepath.Join(directory, "old.db"), filepath.Join(t.TempDir(), "backup.db")
	must(0, os.WriteFile(path, must(os.ReadFile("../testdata/format-1.db")), 0o600))
	backup := must(BackupFile(path))
	defer backup.Close()
	must(SaveBackup(backup, saved))
	for name, wantMark := range map[string]uint64{path: 0, saved: 1} {
		must(0, inspect(name, name, func(tx *bbolt.Tx) error {
			if version, mark := meta(tx, metaVersion), meta(tx, metaCopy); version != 1 || mark != wantMark {
				t.Errorf("%s has format %d and mark %d, want 1 and %d", name, version, mark, wantMark)
			}
			return nil
		}))
	}
	if files := must(os.ReadDir(directory)); len(files) != 1 {
		t.Errorf("a temporary file is left among %v", files)
	}
}
