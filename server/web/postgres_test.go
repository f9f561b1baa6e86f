package web_test

import (
	"crypto/rand"
	"log/slog"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"shorten/store"
	"shorten/store/postgres"
	"shorten/store/postgres/pgtest"
	"shorten/store/storetest"
)

// postgresVariable holds the address of a database whose server the tests are to use.
const postgresVariable = "SHORTEN_TEST_POSTGRES"

func onPostgreSQL() bool { return os.Getenv(postgresVariable) != "" }

// TestOnPostgreSQL runs this package's tests again, with a database for each. It
// leaves out itself, the download of a data file, and those that only try the browser's side.
func TestOnPostgreSQL(t *testing.T) {
	const leftOut = "TestOnPostgreSQL|TestBackupDownload|TestAccessibility|TestBack$|TestImportInABrowser"
	tests := exec.CommandContext(t.Context(), os.Args[0], "-test.skip", leftOut)
	tests.Env = append(os.Environ(), postgresVariable+"="+pgtest.New(t).Database(t))
	if out, err := tests.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func newDatabase(t *testing.T) string {
	t.Helper()
	name := "db_" + strings.ToLower(rand.Text())
	must(t, pgtest.Exec(os.Getenv(postgresVariable), "CREATE DATABASE "+name))
	address, err := url.Parse(os.Getenv(postgresVariable))
	must(t, err)
	address.Path = name
	return address.String()
}

func openNode(t *testing.T, database string) *store.Store {
	t.Helper()
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	engine, err := postgres.Open(t.Context(), database, postgres.Options{Codes: store.NewCodes(6), Serve: true, Log: log})
	must(t, err)
	st, err := store.New(engine, log)
	must(t, err)
	t.Cleanup(func() { must(t, st.Close()) })
	storetest.RunJobs(t, st)
	return st
}
