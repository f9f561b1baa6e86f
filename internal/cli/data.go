package cli

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"strings"

	"shorten/internal/worker"
	"shorten/store"
	"shorten/store/bolt"
	"shorten/store/postgres"
)

// opening says how to open the data that --db names.
type opening struct {
	create bool
	codes  store.Codes // of new data
	serve  bool
	log    *slog.Logger
}

// A runningStore is a store and the one worker that does all of the process's
// background work. The store's own jobs start first and stop last, since any
// job that is started later may use the store.
type runningStore struct {
	*store.Store
	worker *worker.Worker
}

// Close stops every job, and then closes the store.
func (s *runningStore) Close() error {
	s.worker.Stop()
	return s.Store.Close()
}

// openStore opens the data and starts its jobs.
func (a *app) openStore(ctx context.Context, o opening) (*runningStore, error) {
	// This takes long only for a migration, which the log announces.
	defer a.progress.byDefault("Opening the data")()
	engine, err := a.openEngine(ctx, o)
	if err != nil {
		return nil, err
	}
	st, err := store.New(engine, o.log)
	if err != nil {
		return nil, err
	}
	w := worker.New(worker.Options{Log: o.log, Leases: st.Leases()})
	w.Start(ctx, st.Jobs()...)
	return &runningStore{Store: st, worker: w}, nil
}

func (a *app) openEngine(ctx context.Context, o opening) (store.Engine, error) {
	if postgres.IsAddress(a.db) {
		return postgres.Open(ctx, a.db, postgres.Options{Codes: o.codes, Serve: o.serve, Log: o.log})
	}
	// The message leaves out what was given, which may hold a password.
	if strings.Contains(a.db, "://") || strings.Contains(a.db, "host=") || strings.Contains(a.db, "dbname=") {
		return nil, store.Invalidf("--db takes a file, or an address that starts with postgres://")
	}
	// A server whose file has vanished holds no lock on this path. A second one
	// would take its socket, through which its links can still be rescued.
	if o.serve && a.serverRuns(ctx) {
		return nil, a.errServerRuns()
	}
	if _, err := os.Stat(a.db); errors.Is(err, fs.ErrNotExist) {
		if !o.create {
			return nil, store.Refuse(errNoData, "there is no data file %s; name one with --db, or start one with `shorten serve`", a.db)
		}
		if err := bolt.Create(a.db, o.codes); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	return bolt.Open(a.db, o.log)
}
