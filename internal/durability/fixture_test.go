//go:build unix

package durability

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"shorten/internal/api"
	"shorten/internal/hook/hooktest"
	"shorten/internal/testbed"
	"shorten/store"
	"shorten/store/bolt"
	"shorten/store/postgres/pgtest"
)

// A fixture is a folder with what the story has left on each engine, and its transcripts.
type fixture string

func currentFixture() fixture {
	return fixture(filepath.Join(testdata, fmt.Sprint("format-", bolt.FormatVersion)))
}

func (f fixture) read(name string) []byte { return must(os.ReadFile(filepath.Join(string(f), name))) }

func (f fixture) write(name string, data []byte) {
	must(0, os.WriteFile(filepath.Join(string(f), name), data, 0o644))
}

func (f fixture) transcript(engine string) transcript {
	return decode[transcript](string(f.read(engine + ".json")))
}

func (f fixture) dataFile() []byte {
	return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(f.read("killed.db.gz"))))))
}

func compress(data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write(data))
	must(0, w.Close())
	return packed.Bytes()
}

func fileOf(t *testing.T, data []byte) string {
	path := newPath(t)
	return must(path, os.WriteFile(path, data, 0o600))
}

func (l lab) databaseOf(t *testing.T, sql []byte) string {
	db := l.postgres.Database(t)
	return must(db, pgtest.Exec(db, withoutPsqlCommands(sql)))
}

// testStory makes a fixture, so that the story is sure to work when the next format needs one.
func (l lab) testStory(t *testing.T) {
	made := fixture(t.TempDir())
	if *remake {
		made = currentFixture()
	}
	must(0, os.MkdirAll(string(made), 0o755))
	t.Run("play", func(t *testing.T) {
		l.onBothEngines(t, func(t *testing.T, db string) {
			told := append(must(json.Marshal(l.newSite(t, db).playStory())), '\n')
			told = regexp.MustCompile(`\{"(method|host|path)":`).ReplaceAll(told, []byte("\n$0")) // Each exchange gets a line.
			if isPostgres(db) {
				made.write("postgres.json", told)
				made.write("postgres.sql", []byte(l.dump(db)))
			} else {
				made.write("file.json", told)
				made.write("killed.db.gz", compress(must(os.ReadFile(db))))
			}
		})
	})
	if !t.Failed() {
		t.Run("open", func(t *testing.T) { l.testOpensWhole(t, made) })
	}
}

// testFixtures opens the fixture of every format since 2. The first release's have tests in their engines.
func (l lab) testFixtures(t *testing.T) {
	for format := 2; format <= bolt.FormatVersion; format++ {
		name := fmt.Sprint("format-", format)
		t.Run(name, func(t *testing.T) { l.testOpensWhole(t, fixture(filepath.Join(testdata, name))) })
	}
}

func (l lab) testOpensWhole(t *testing.T, f fixture) {
	restoreTo := func(t *testing.T, db string) string {
		l.program.Run(t, "restore", fileOf(t, f.dataFile()), "--db", db)
		return db
	}
	for name, c := range map[string]struct {
		writer string
		open   func(*testing.T) string
	}{
		"the file":                       {"file", func(t *testing.T) string { return fileOf(t, f.dataFile()) }},
		"the file, restored":             {"file", func(t *testing.T) string { return restoreTo(t, newPath(t)) }},
		"the file, restored to postgres": {"file", func(t *testing.T) string { return restoreTo(t, l.postgres.Database(t)) }},
		"the dump":                       {"postgres", func(t *testing.T) string { return l.databaseOf(t, f.read("postgres.sql")) }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l.newSite(t, c.open(t)).checkWhole(f.transcript(c.writer))
		})
	}
}

// checkWhole starts a site on a fixture, and checks that it has all of it and goes on from there.
func (s *site) checkWhole(told transcript) {
	s.checkSession(told.Session)
	release := s.holdHooks(heldHook)
	s.Start()
	s.verify()
	for _, e := range told.Exchanges {
		if difference := e.difference(s.send(e.request)); difference != "" {
			s.t.Errorf("%s: %s", e.Path, difference)
		}
	}
	s.signInWith(told.Passkey)
	release()
	s.awaitEvents(told.HookSecret, told.Queued)
	s.checkWrites(told)
	s.Stop()
	s.verify()
}

// verify checks a data file. PostgreSQL looks after its own.
func (s *site) verify() {
	if !isPostgres(s.DB) {
		s.Run("verify")
	}
}

func (s *site) checkSession(secret string) {
	withStore(s.t, s.DB, func(st *store.Store, _ store.Engine) {
		// A bubble's clock stands in the year 2000, when the session had not expired.
		synctest.Test(s.t, func(t *testing.T) {
			if who, err := st.Session(t.Context(), secret); who.Name != "ana" {
				t.Errorf("the session is of %q: %v", who.Name, err)
			}
		})
	})
}

func (s *site) awaitEvents(secret string, want []api.EventType) {
	testbed.Eventually(s.t, "the queued events have come", func() bool {
		held := slices.DeleteFunc(s.receiver.Requests(), func(r hooktest.Request) bool { return r.Target != hookOrigin+heldHook })
		missing := slices.Clone(want)
		for _, e := range hooktest.Events(s.t, secret, held) {
			missing = slices.DeleteFunc(missing, func(kind api.EventType) bool { return kind == e.Type })
		}
		return len(missing) == 0
	})
}

func (s *site) checkWrites(told transcript) {
	s.expect(200, apiRequest(told.AdminKey, "POST", "/bulk/"+told.Bulk+"/undo", ""))
	s.expect(200, apiRequest(told.AdminKey, "POST", "/links/gone/undo", ""))
	leads := func(path string) string { return s.send(request{Path: path}).Location }
	equal(s.t, "the links after an undo", []string{"https://old.example.com/7", "https://example.com/gone"}, []string{leads("/page-7"), leads("/gone")})

	export := s.Run("export")
	reused, fresh := s.Run("add", "example.com/generated"), s.Run("add", "example.com/fresh")
	equal(s.t, "which links were there", []bool{true, false}, []bool{strings.Contains(export, reused), strings.Contains(export, fresh)})
	again := apiRequest(told.AdminKey, "POST", "/import", "url,title\nhttps://example.com/no-code,Known by its origin\n")
	equal(s.t, "the links that an import adds again", 0, decode[api.ImportReport](s.expect(200, again).Body).Created)
	equal(s.t, "the ID of the next user", 4, decode[api.User](s.Run("user", "add", "leaver", "--json")).ID)
}
