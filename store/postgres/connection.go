package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"shorten/store"
)

// An outage ends all work as soon as the follower notices it. These limits are
// for work that is stuck while the database answers.
const (
	quick = 2 * time.Second // a read by key
	brief = 5 * time.Second // a write
	long  = time.Minute     // a scan
)

// A connection is a pool that lasts until the next outage. After that the node
// makes a new pool, since the sockets of the old one may never answer again.
type connection struct {
	pool   *pgxpool.Pool
	ctx    context.Context
	end    context.CancelFunc
	closed chan struct{}
}

func (e *Engine) connect() error {
	c := &connection{closed: make(chan struct{})}
	var err error
	if c.pool, err = pgxpool.NewWithConfig(e.ctx, e.config.Copy()); err != nil {
		return err
	}
	c.ctx, c.end = context.WithCancel(e.ctx)
	context.AfterFunc(c.ctx, func() {
		c.pool.Close()
		close(c.closed)
	})
	e.connection.Store(c)
	return nil
}

// down reports whether the node is in an outage, or closed.
func (e *Engine) down() bool {
	c := e.connection.Load()
	return c == nil || c.ctx.Err() != nil
}

// A querier is a pool, a connection or a transaction.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	SendBatch(ctx context.Context, b *pgx.Batch) pgx.BatchResults
}

// use runs work until the limit, an outage or the end of ctx, and puts its
// error in the store's terms.
func (e *Engine) use(ctx context.Context, limit time.Duration, work func(context.Context, *pgxpool.Pool) error) error {
	c := e.connection.Load()
	if c.ctx.Err() != nil {
		return store.ErrUnavailable
	}
	bounded, cancel := context.WithTimeout(c.ctx, limit)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	err := work(bounded, c.pool)
	if err != nil && ctx.Err() != nil && e.ctx.Err() == nil {
		return ctx.Err()
	}
	return classify(err)
}

// writeInTurn takes a turn and runs work in a transaction, which it repeats if it loses a race.
func (e *Engine) writeInTurn(ctx context.Context, turn turns, work func(context.Context, pgx.Tx) error) error {
	return e.use(ctx, brief, func(ctx context.Context, pool *pgxpool.Pool) error {
		if err := turn.take(ctx); err != nil {
			return err
		}
		defer turn.leave()
		for {
			if err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return work(ctx, tx) }); !lostRace(err) {
				return err
			}
		}
	})
}

// exec runs one statement that writes.
func (e *Engine) exec(ctx context.Context, sql string, args ...any) error {
	return e.use(ctx, brief, func(ctx context.Context, pool *pgxpool.Pool) error {
		_, err := pool.Exec(ctx, sql, args...)
		return err
	})
}

// An ownError comes from this program and not from the database. It says nothing
// about the connection, so classify passes it on unchanged.
type ownError struct{ error }

// decided marks an error as an ownError. It passes nil on.
func decided(err error) error {
	if err == nil {
		return nil
	}
	return ownError{err}
}

// lostRace reports whether a transaction failed because of another, and may be tried
// again. The codes here and in classify are those of PostgreSQL's manual, appendix A.
func lostRace(err error) bool {
	const uniqueViolation, deadlock = "23505", "40P01"
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (failure.Code == uniqueViolation || failure.Code == deadlock)
}

// classify puts an error of the database in the store's terms.
func classify(err error) error {
	if err == nil {
		return nil
	}
	if own, ok := errors.AsType[ownError](err); ok {
		return own.error
	}
	kind := store.ErrUnavailable
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		// These classes of errors may pass: connection, transaction state, sign-in, rollback,
		// resources, locks, operator and system.
		transient := []string{"08", "25", "28", "40", "53", "55", "57", "58"}
		switch {
		case failure.Code == "53100":
			kind = store.ErrFull
		case failure.Code == "XX001" || failure.Code == "XX002":
			kind = store.ErrDamaged
		case !slices.Contains(transient, failure.Code[:2]):
			return err
		}
	}
	return fmt.Errorf("%w: %w", kind, err)
}

// each scans every row of a query into scans, and then calls visit.
func each(ctx context.Context, db querier, sql string, args, scans []any, visit func() error) error {
	rows, err := db.Query(ctx, sql, args...)
	if err == nil {
		_, err = pgx.ForEachRow(rows, scans, func() error { return decided(visit()) })
	}
	return err
}

// read runs a query on a connection of the pool, and visits its rows as the function each does.
func (e *Engine) read(ctx context.Context, limit time.Duration, sql string, args, scans []any, visit func() error) error {
	return e.use(ctx, limit, func(ctx context.Context, pool *pgxpool.Pool) error {
		return each(ctx, pool, sql, args, scans, visit)
	})
}
