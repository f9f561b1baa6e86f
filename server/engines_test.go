package server_test

import (
	"log/slog"
	"path"
	"testing"

	"shorten/server/servertest"
	"shorten/store"
	"shorten/store/postgres"
	"shorten/store/postgres/pgtest"
	"shorten/store/storetest"
)

// engines runs tests on a data file and on PostgreSQL. They share one database server.
type engines struct{ postgres *pgtest.Server }

func newEngines(t *testing.T) engines {
	t.Helper()
	return engines{pgtest.New(t)}
}

func onEachEngine(t *testing.T, test func(*testing.T, *servertest.Server)) {
	t.Helper()
	newEngines(t).run(t, "", test)
}

func (e engines) run(t *testing.T, name string, test func(*testing.T, *servertest.Server)) {
	t.Helper()
	e.withStores(t, name, func(t *testing.T, st *store.Store) { test(t, servertest.Start(t, servertest.Options{Store: st})) })
}

// withStores is run for a test that starts its own server. The store of a data file is nil.
func (e engines) withStores(t *testing.T, name string, test func(*testing.T, *store.Store)) {
	t.Helper()
	t.Run(path.Join(name, "data file"), func(t *testing.T) { test(t, nil) })
	t.Run(path.Join(name, "PostgreSQL"), func(t *testing.T) {
		log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
		engine, err := postgres.Open(t.Context(), e.postgres.Database(t), postgres.Options{Codes: store.NewCodes(6), Serve: true, Log: log})
		if err != nil {
			t.Fatal(err)
		}
		st, err := store.New(engine, log)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			if err := st.Close(); err != nil {
				t.Error(err)
			}
		})
		storetest.RunJobs(t, st)
		test(t, st)
	})
}
