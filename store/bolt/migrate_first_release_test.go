//go:build unix

package bolt_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"shorten/store"
	"shorten/store/bolt"
	"shorten/store/storetest"
)

const firstBackup = storetest.FirstReleaseDir + "backup.db"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

func open(path string) *store.Store {
	s, _ := openWithFile(path)
	return s
}

func openWithFile(path string) (*store.Store, *bolt.File) {
	log := slog.New(slog.DiscardHandler)
	file := must(bolt.Open(path, log))
	return must(store.New(file, log)), file
}

func fileOf(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "shorten.db")
	return must(path, os.WriteFile(path, data, 0o600))
}

func killedFile(t *testing.T) string {
	packed := must(os.ReadFile(storetest.FirstReleaseDir + "killed.db.gz"))
	return fileOf(t, must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed))))))
}

func checkFirstRelease(t *testing.T, path string) {
	release := storetest.ReadFirstRelease(t, "file.json")
	must(bolt.VerifyFile(path))
	var file *bolt.File
	checkClicks := func(t *testing.T, s *store.Store) { release.CheckClicks(t, s, file) }
	for _, check := range []func(*testing.T, *store.Store){release.CheckReads, checkClicks, release.CheckReads, release.CheckWrites} {
		var s *store.Store
		s, file = openWithFile(path)
		check(t, s)
		must(0, s.Close())
	}
	equal(t, bolt.FormatVersion, bolt.FormatOf(path))
	must(bolt.VerifyFile(path))
}

func TestFirstReleaseOpensWhole(t *testing.T) {
	t.Run("killed", func(t *testing.T) {
		path := killedFile(t)
		equal(t, true, bolt.HasLoggedClicks(path))
		checkFirstRelease(t, path)
	})
	t.Run("a backup copied back", func(t *testing.T) { checkFirstRelease(t, fileOf(t, must(os.ReadFile(firstBackup)))) })
	t.Run("a backup restored over format 1", func(t *testing.T) {
		path := killedFile(t)
		equal(t, true, must(bolt.Restore(firstBackup, path)).KnowsRevocations)
		checkFirstRelease(t, path)
	})
}

func TestFirstReleaseBackupLetsNobodyBackIn(t *testing.T) {
	path, release := killedFile(t), storetest.ReadFirstRelease(t, "file.json")
	s := open(path)
	release.CheckWrites(t, s)
	must(0, s.Close())
	equal(t, []string{"phone"}, must(bolt.Restore(firstBackup, path)).Revoked)
}

const migratingVariable = "SHORTEN_TEST_MIGRATING"

// inOwnProcess prepares a process that runs only this test, with a path in migratingVariable.
func inOwnProcess(t *testing.T, path string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), migratingVariable+"="+path)
	return cmd
}

func TestFirstReleaseSurvivesAKilledMigration(t *testing.T) {
	if path := os.Getenv(migratingVariable); path != "" {
		fmt.Println("opening")
		open(path)
		time.Sleep(time.Minute)
	}
	path, start := killedFile(t), time.Now()
	s := open(path)
	took := time.Since(start)
	must(0, s.Close())

	seed, effort := bolt.SeedAndEffort()
	random, formats := rand.New(rand.NewPCG(seed, 3)), map[uint64]int{}
	for range 10 * effort {
		path := killedFile(t)
		victim := inOwnProcess(t, path)
		output := bufio.NewReader(must(victim.StdoutPipe()))
		must(0, victim.Start())
		equal(t, "opening\n", must(output.ReadString('\n')))
		time.Sleep(time.Duration(random.Int64N(int64(2 * took))))
		must(0, victim.Process.Kill())
		_ = victim.Wait()
		formats[bolt.FormatOf(path)]++
		checkFirstRelease(t, path)
	}
	t.Logf("%d kills fell before the commit, and %d after it", formats[1], formats[bolt.FormatVersion])
}

func TestFirstReleaseIsServedOnAFullDisk(t *testing.T) {
	path := os.Getenv(migratingVariable)
	if path == "" {
		path = killedFile(t)
		if output, err := inOwnProcess(t, path).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		equal(t, bolt.FormatVersion, bolt.FormatOf(path))
		must(bolt.VerifyFile(path))
		return
	}
	var limit syscall.Rlimit
	must(0, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Max: limit.Max}))
	before, release := must(os.ReadFile(path)), storetest.ReadFirstRelease(t, "file.json")
	s := open(path)
	release.CheckReads(t, s)
	equal(t, true, bytes.Equal(before, must(os.ReadFile(path))))

	must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	release.CheckWrites(t, s)
	must(0, s.Close())
}
