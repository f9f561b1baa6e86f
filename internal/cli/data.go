package cli

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"shorten/internal/worker"
	"shorten/store"
	"shorten/store/bolt"
	"shorten/store/postgres"
)

// opening says how to open the data that --db names.
type opening struct {
	create bool
	dryRun bool        // new data is thrown away at the end
	codes  store.Codes // of new data
	serve  bool
	log    *slog.Logger
}

// A runningStore is a store and the one worker that does all of the process's
// background work. The store's own jobs start first and stop last, since any
// job that is started later may use the store.
type runningStore struct {
	*store.Store
	worker  *worker.Worker
	scratch string // a folder that holds the data of a dry run, if there is none yet
}

// Close stops every job, and then closes the store.
func (s *runningStore) Close() error {
	s.worker.Stop()
	return errors.Join(s.Store.Close(), os.RemoveAll(s.scratch))
}

// openStore opens the data and starts its jobs.
func (a *app) openStore(ctx context.Context, o opening) (_ *runningStore, err error) {
	// This takes long only for a migration, which the log announces.
	defer a.progress.byDefault("Opening the data")()
	var scratch string
	if o.create && o.dryRun && a.lacksFile() {
		if scratch, err = os.MkdirTemp("", "shorten-*"); err != nil {
			return nil, err
		}
		defer func() {
			if err != nil {
				os.RemoveAll(scratch)
			}
		}()
	}
	engine, err := a.openEngine(ctx, o, scratch)
	if err != nil {
		return nil, err
	}
	st, err := store.New(engine, o.log)
	if err != nil {
		return nil, err
	}
	w := worker.New(worker.Options{Log: o.log, Leases: st.Leases()})
	w.Start(ctx, st.Jobs()...)
	return &runningStore{Store: st, worker: w, scratch: scratch}, nil
}

// lacksFile reports whether --db names a file that does not exist.
func (a *app) lacksFile() bool {
	_, err := os.Stat(a.db)
	return !postgres.IsAddress(a.db) && errors.Is(err, fs.ErrNotExist)
}

// openEngine opens the data. If scratch names a folder, an empty file in it stands in for the data.
func (a *app) openEngine(ctx context.Context, o opening, scratch string) (store.Engine, error) {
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
	path := a.db
	switch {
	case scratch != "":
		a.note("There is no data file %s. Without --dry-run, it would be created.", a.db)
		path = filepath.Join(scratch, "shorten.db")
	case !a.lacksFile():
		return bolt.Open(path, o.log)
	case !o.create:
		return nil, store.Refuse(errNoData, "there is no data file %s; run this in the folder where the server was started, "+
			"or name the file with --db; if you have no data yet, start with `shorten serve`", a.db)
	}
	err := bolt.Create(path, o.codes)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	// A mistyped --db must not pass unnoticed. A server names its file itself.
	if err == nil && path == a.db && !o.serve && terminalWidth(a.stderr) > 0 {
		a.note("Created the data file %s.", a.db)
	}
	return bolt.Open(path, o.log)
}
