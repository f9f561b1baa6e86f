package cli

import (
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"shorten/internal/service"
	"shorten/store"
	"shorten/store/bolt"
	"shorten/store/postgres"
)

func (a *app) serveCommand() *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server",
		Example: `  shorten serve
  shorten serve --domain s.example.com --backup-dir backups
  shorten serve --base-url https://example.com/s`,
		Args:    takes(0, 0),
		PreRunE: func(*cobra.Command, []string) error { return flags.check() },
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), &flags) },
	}
	flags.define(cmd.Flags())
	return cmd
}

func (a *app) serve(ctx context.Context, f *serveFlags) (err error) {
	if f.set.Changed("server") && !a.dbGiven {
		return store.Invalidf("serve works on --db, not on --server or SHORTEN_SERVER; name the data with --db")
	}
	if f.backupDir != "" && postgres.IsAddress(a.db) {
		return store.Invalidf("--backup-dir is for a data file; back up PostgreSQL with pg_dump")
	}
	// The ports go first: a start that fails should leave no new data file.
	ports, err := f.openPorts()
	if err != nil {
		return a.explainBusyPort(ctx, err)
	}
	defer ports.close()
	address := ports.main.Addr().String()
	bases, err := f.bases(address)
	if err != nil {
		return err
	}
	config := f.config
	if f.set.Changed("dead-after") {
		config.DeadAfter = max(config.DeadAfter, time.Nanosecond) // 0 stands for the default.
	}
	config.Log, config.Version, config.Local = f.logger(), version(), isLocal(address, bases)
	st, err := a.openToServe(ctx, opening{create: true, codes: f.newCodes(), serve: true, log: config.Log})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, st.Close()) }()
	if err := f.checkCodes(st.Codes()); err != nil {
		return err
	}
	firstStart, err := remember(ctx, st.Store, &config.Settings, bases)
	if err != nil {
		return err
	}
	srv, err := newServer(st.Store, config)
	if err != nil {
		return err
	}
	parts := newParts(srv)
	if !postgres.IsAddress(a.db) {
		parts.Wrap = withSecondThread
		if ports.socket, err = listenOnSocket(a.db); err != nil {
			config.Log.Warn("commands will need --server, since their socket cannot be made", "error", err)
		}
	}
	st.worker.Start(ctx, ports.table.Jobs()...)
	st.worker.Start(ctx, srv.Jobs(service.JobOptions{BackupDir: f.backupDir, CheckEvery: f.checkEvery})...)
	return f.run(ctx, srv, srv.Handler(parts), ports, func() { a.announce(ctx, srv, ports.main.Addr(), firstStart) })
}

// openToServe waits a moment for a command that has the file, but not for a server.
func (a *app) openToServe(ctx context.Context, o opening) (*runningStore, error) {
	for deadline := time.Now().Add(2 * time.Second); ; {
		st, err := a.openStore(ctx, o)
		if errors.Is(err, bolt.ErrLocked) && a.serverRuns(ctx) {
			return nil, a.errServerRuns()
		}
		if !errors.Is(err, bolt.ErrLocked) || time.Now().After(deadline) {
			return st, err
		}
	}
}

func (a *app) serverRuns(ctx context.Context) bool {
	conn, err := socketDialer(a.db)(ctx)
	return err == nil && conn.Close() == nil
}

func (a *app) errServerRuns() error {
	return store.Refuse(bolt.ErrLocked, "cannot use %s: another server holds the file", a.db)
}

// explainBusyPort names the likelier cause if this very server runs already.
func (a *app) explainBusyPort(ctx context.Context, err error) error {
	if !postgres.IsAddress(a.db) && a.serverRuns(ctx) {
		return a.errServerRuns()
	}
	return err
}

// remember stores the settings, and completes them with the domains.
func remember(ctx context.Context, st *store.Store, settings *store.Settings, bases []*url.URL) (firstStart bool, err error) {
	_, err = st.Remember(ctx, func(stored *store.Settings) {
		firstStart = len(stored.Domains) == 0
		settings.Domains = stored.Domains.Serving(bases)
		*stored = *settings
	})
	return firstStart, err
}
