package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"strings"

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

func (a *app) openStore(ctx context.Context, o opening) (*store.Store, error) {
	if postgres.IsAddress(a.db) {
		engine, err := postgres.Open(ctx, a.db, postgres.Options{Codes: o.codes, Serve: o.serve, Log: o.log})
		if err != nil {
			return nil, err
		}
		return store.New(engine, o.log)
	}
	// The message leaves out what was given, which may hold a password.
	if strings.Contains(a.db, "://") || strings.Contains(a.db, "host=") || strings.Contains(a.db, "dbname=") {
		return nil, errors.New("--db takes a file, or an address that starts with postgres://")
	}
	// A server whose file has vanished holds no lock on this path. A second one
	// would take its socket, through which its links can still be rescued.
	if o.serve && a.serverRuns(ctx) {
		return nil, a.errServerRuns()
	}
	if _, err := os.Stat(a.db); errors.Is(err, fs.ErrNotExist) {
		if !o.create {
			return nil, fmt.Errorf("there is no data file %s; name one with --db, or start one with `shorten serve`", a.db)
		}
		if err := bolt.Create(a.db, o.codes); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	file, err := bolt.Open(a.db, o.log)
	if err != nil {
		return nil, err
	}
	return store.New(file, o.log)
}
