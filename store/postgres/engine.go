// Package postgres is the store.Engine that any number of nodes can share.
// docs/cluster.md describes how it behaves.
package postgres

import (
	"context"
	"crypto/rand"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"shorten/store"
)

// Options say how to open a database.
type Options struct {
	Codes store.Codes // used only if the database is new
	Serve bool        // A command leaves it false, and neither warms, compacts nor leases numbers ahead.
	Log   *slog.Logger
}

// An Engine is one node's view of the database.
type Engine struct {
	config     *pgxpool.Config
	codes      store.Codes
	codec      codeKeys
	log        *slog.Logger
	node       string // names this process in batches of clicks and in leases
	serving    bool
	follower   *follower
	connection atomic.Pointer[connection]

	numbers   numbers
	cache     *cache
	slugs     atomic.Pointer[slugFilter] // nil until a read lease needs it
	view      atomic.Pointer[view]
	readLease readLease
	mirror    recordMirror
	inserts   *batcher[*insertion]
	misses    *batcher[*miss]
	editing   [64]turns // Edits queue by link, so that a busy link holds only one connection.
	updating  turns     // of records
	listing   turns

	ctx     context.Context // ends with Close
	stop    context.CancelFunc
	stopped sync.WaitGroup
}

// Open connects to a database and brings its tables up to date. The caller runs its Jobs.
func Open(ctx context.Context, address string, o Options) (*Engine, error) {
	config, err := configure(address)
	if err != nil {
		return nil, err
	}
	e := &Engine{config: config, log: o.Log, node: rand.Text(), serving: o.Serve, cache: newCache(cacheBytes), listing: make(turns, maxLists)}
	if e.log == nil {
		e.log = slog.New(slog.DiscardHandler)
	}
	err = setUp(ctx, config, o.Codes, e.log, func(tx pgx.Tx) error {
		return tx.QueryRow(ctx, `SELECT code_length, code_secret FROM shorten`).Scan(&e.codes.Length, &e.codes.Secret)
	})
	if err != nil {
		return nil, err
	}
	if e.codec.Codec, err = e.codes.Codec(); err != nil {
		return nil, err
	}
	for i := range e.editing {
		e.editing[i] = make(turns, 1)
	}
	e.numbers.engine, e.numbers.ahead = e, o.Serve
	e.updating = make(turns, 1)
	e.ctx, e.stop = context.WithCancel(context.Background())
	e.follower = &follower{Engine: e}
	if err := e.follower.poll(ctx, startTimeout); err != nil {
		e.stop()
		return nil, classify(err)
	}
	e.inserts = startBatcher(e, e.insertAll)
	e.misses = startBatcher(e, e.loadMisses)
	return e, nil
}

// Codes implements store.Engine.
func (e *Engine) Codes() store.Codes { return e.codes }

// Close implements store.Engine.
func (e *Engine) Close() error {
	e.numbers.returnUnused()
	e.stop()
	e.stopped.Wait()
	e.follower.hangUp()
	// The wait is bounded, since pgx takes long to give up on connections that hang.
	select {
	case <-e.connection.Load().closed:
	case <-time.After(time.Second):
	}
	return nil
}

// turns is a semaphore: its capacity bounds how many callers do something at once.
type turns chan struct{}

func (t turns) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turns) leave() { <-t }
