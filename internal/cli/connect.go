package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/spf13/cobra"

	"shorten/encode"
	"shorten/internal/api"
	"shorten/internal/service"
	"shorten/internal/target"
	"shorten/server"
	"shorten/store"
	"shorten/store/bolt"
	"shorten/store/postgres"
)

// An action is what a command does with the API.
type action func(ctx context.Context, client *api.Client, args []string) error

// The annotations of commands, which matter where no server runs.
const (
	mayCreateData    = "may-create-data" // where --db names it
	setsDestinations = "sets-destinations"
	feedsCommands    = "feeds-commands"
)

// withClient runs an action on a remote server, on the server that holds the
// file, or with none running on a handler in this process.
func (a *app) withClient(do action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		finish, err := a.untanglePipes(cmd, args)
		if err != nil {
			return err
		}
		client, disconnect, err := a.connect(cmd.Context(), cmd.Annotations)
		if err != nil {
			return cmp.Or(err, finish())
		}
		a.progress.set("Working")
		err = do(cmd.Context(), client, args)
		a.progress.set("Closing the data")
		err = cmp.Or(err, disconnect())
		a.progress.clear()
		return cmp.Or(err, finish())
	}
}

// lockTimeout is how long to wait for another command, or for a server that is starting or stopping.
const lockTimeout = 10 * time.Second

func (a *app) connect(ctx context.Context, marks map[string]string) (client *api.Client, disconnect func() error, err error) {
	for deadline := time.Now().Add(lockTimeout); ; {
		if client, err := a.runningServer(ctx); client != nil || err != nil {
			return client, func() error { return nil }, err
		}
		client, disconnect, err = a.inProcess(ctx, marks)
		if !errors.Is(err, bolt.ErrLocked) || ctx.Err() != nil {
			return client, disconnect, err
		}
		a.progress.set("Waiting for another command that holds %s", a.db)
		if time.Now().After(deadline) {
			return nil, nil, fmt.Errorf("%w and does not answer on %s; use --server, or try again when it has ended", err, socketPath(a.db))
		}
	}
}

// runningServer returns a client of the remote server, or of the one that holds the file.
// It returns nil if there is neither.
func (a *app) runningServer(ctx context.Context) (*api.Client, error) {
	switch {
	case a.server != "":
		return a.remoteClient()
	case !postgres.IsAddress(a.db) && a.serverRuns(ctx):
		return a.watched(localClient(socketDialer(a.db))), nil
	}
	return nil, nil
}

func (a *app) remoteClient() (*api.Client, error) {
	address, err := target.WebSchemes().Clean(a.server)
	if err != nil {
		return nil, store.Invalidf("--server: %v", err)
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	return a.watched(&api.Client{BaseURL: address, Key: a.key, Transport: transport}), nil
}

func localClient(dial func(context.Context) (net.Conn, error)) *api.Client {
	return &api.Client{BaseURL: "http://localhost", Transport: &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx) },
	}}
}

func (a *app) inProcess(ctx context.Context, marks map[string]string) (*api.Client, func() error, error) {
	log := a.logger()
	create := marks[mayCreateData] != "" && a.dbGiven
	st, err := a.openStore(ctx, opening{create: create, dryRun: a.dryRun, codes: store.NewCodes(encode.MinLength), log: log})
	if err != nil {
		return nil, nil, err
	}
	return serveInProcess(ctx, st.Store, st.Close, log, marks[setsDestinations] != "")
}

// serveInProcess returns a client of a handler on st, and a function that stops the handler and calls closeStore.
func serveInProcess(ctx context.Context, st *store.Store, closeStore func() error, log *slog.Logger, blocklist bool) (*api.Client, func() error, error) {
	srv, err := rememberedServer(ctx, st, log, blocklist)
	if err != nil {
		return nil, nil, errors.Join(err, closeStore())
	}
	pipes := newPipeListener()
	owner := ownerServer(srv.Handler(server.Parts{}))
	go func() { _ = owner.Serve(pipes) }()
	return localClient(pipes.dial), func() error {
		ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
		defer cancel()
		return errors.Join(owner.Shutdown(ctx), closeStore())
	}, nil
}

// rememberedServer returns a server with the settings of the last real one.
func rememberedServer(ctx context.Context, st *store.Store, log *slog.Logger, blocklist bool) (*server.Server, error) {
	settings, err := st.Settings(ctx)
	if err != nil {
		return nil, err
	}
	if len(settings.Domains) == 0 {
		settings.Domains = settings.Domains.Serving([]*url.URL{addressURL(defaultListen)})
	}
	settings.Blocklist = textIf(blocklist, settings.Blocklist)
	// The data may have moved to a machine that lacks the list.
	if _, err := os.Stat(settings.Blocklist); settings.Blocklist != "" && errors.Is(err, fs.ErrNotExist) {
		log.Warn("the server's blocklist is not on this machine", "file", settings.Blocklist)
		settings.Blocklist = ""
	}
	return newServer(st, server.Config{Config: service.Config{Settings: settings, Version: version(), Log: log}})
}

// ownerServer serves connections that only the data's owner can make.
func ownerServer(handler *server.Handler) *http.Server {
	s := handler.HTTPServer(handler)
	s.BaseContext = func(net.Listener) context.Context { return server.AsOwner(context.Background()) }
	return s
}
