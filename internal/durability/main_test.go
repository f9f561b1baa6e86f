//go:build unix

package durability

import (
	"flag"
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/testbed"
	"shorten/store"
	"shorten/store/bolt"
	"shorten/store/postgres"
	"shorten/store/postgres/pgtest"
)

var (
	effort = flag.Int("effort", 1, "how many times longer the kill and damage tests run")
	seed   = flag.Uint64("seed", 1, "the seed of the kill and damage tests")
	remake = flag.Bool("remake", false, "replace the fixture of the current format, which must be unreleased")
)

const testdata = "../../store/testdata"

// A lab is what the tests share.
type lab struct {
	program  testbed.Program
	postgres *pgtest.Server
}

func TestProgram(t *testing.T) {
	l := lab{program: testbed.Build(t), postgres: pgtest.New(t)}
	// This one may write what the others read.
	t.Run("story", l.testStory)
	for name, test := range map[string]func(*testing.T){
		"fixtures": l.testFixtures, "damage": l.testDamage,
		"kill bulk": l.testKilledBulkChanges, "kill records": l.testKilledRecords, "kill setup": l.testKilledSetUp,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

// onBothEngines runs a test with the address of data that does not exist yet.
func (l lab) onBothEngines(t *testing.T, test func(t *testing.T, db string)) {
	t.Run("file", func(t *testing.T) {
		t.Parallel()
		test(t, newPath(t))
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, l.postgres.Database(t))
	})
}

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "shorten.db") }

func isPostgres(db string) bool { return strings.HasPrefix(db, "postgres://") }

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(*seed, 0)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%.4000s", what, diff)
	}
}

// withStore opens data that no server holds, for what no command can ask for.
func withStore(t *testing.T, db string, use func(*store.Store, store.Engine)) {
	log := slog.New(slog.DiscardHandler)
	var engine store.Engine
	if isPostgres(db) {
		engine = must(postgres.Open(t.Context(), db, postgres.Options{Log: log}))
	} else {
		engine = must(bolt.Open(db, log))
	}
	st := must(store.New(engine, log))
	defer func() { must(0, st.Close()) }()
	use(st, engine)
}

// dump returns a database as SQL, without the lines that only psql understands.
func (l lab) dump(db string) string {
	sql := must(l.postgres.Command("pg_dump", "--inserts", "--no-owner", "--no-privileges", db).Output())
	return withoutPsqlCommands(sql)
}

func withoutPsqlCommands(sql []byte) string {
	return regexp.MustCompile(`(?m)^\\.*\n`).ReplaceAllString(string(sql), "")
}
