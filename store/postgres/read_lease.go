package postgres

import (
	"context"
	"sync/atomic"
	"time"
)

// Another node may have taken a code just now, so ordinarily only the database can
// say that it is free. A node that is often asked for free codes takes a read lease
// instead. It then polls faster, and believes each poll for trustFor. In return,
// a node that has taken a code while another holds such a lease waits for trustFor
// before it answers. By then every poll that missed the code is too old to be believed.
const (
	trustFor           = 30 * time.Millisecond
	leasedPollInterval = 10 * time.Millisecond
	readLeaseRound     = time.Second
	readLeaseLife      = 4 * time.Second
	// With so many free codes in a round, the faster polls cost less than a query for each.
	readLeaseDemand = int64(readLeaseRound / leasedPollInterval)
)

// A readLease is a node's right to believe its polls.
type readLease struct {
	demand atomic.Int64              // the free codes asked for in this round, up to about readLeaseDemand
	ends   atomic.Pointer[time.Time] // nil before the first lease
}

func (r *readLease) noteDemand() {
	if r.demand.Load() < readLeaseDemand { // In a flood, cores then share the counter without writing to it.
		r.demand.Add(1)
	}
}

// trustUntil returns how long to believe a poll that has yet to be sent. Without a lease that is the zero time.
func (r *readLease) trustUntil() time.Time {
	ends, until := r.ends.Load(), time.Now().Add(trustFor)
	if ends == nil || until.After(*ends) {
		return time.Time{}
	}
	return until
}

func (r *readLease) held() bool { return !r.trustUntil().IsZero() }

// renewReadLease takes or extends the lease, if the last round had enough demand for it.
func (e *Engine) renewReadLease(ctx context.Context) error {
	const sql = `INSERT INTO read_leases VALUES ($1, now() + $2::interval) ON CONFLICT (node) DO UPDATE SET expires = excluded.expires`
	if e.readLease.demand.Swap(0) < readLeaseDemand {
		return nil
	}
	if err := e.loadSlugs(ctx); err != nil {
		return err
	}
	ends := time.Now().Add(readLeaseLife - readLeaseRound) // The margin is for the database's clock.
	if err := e.exec(ctx, sql, e.node, readLeaseLife); err != nil {
		return err
	}
	e.readLease.ends.Store(&ends)
	return nil
}

// visibleAt returns when every node will know of the codes and numbers that this one has committed.
// It must be called after the commit: a lease that it does not see is younger, and so are that lease's polls.
func (e *Engine) visibleAt(ctx context.Context) time.Time {
	const sql = `SELECT EXISTS (SELECT FROM read_leases WHERE node <> $1 AND expires > now())`
	committed := time.Now()
	var leased bool
	err := e.read(ctx, quick, sql, []any{e.node}, []any{&leased}, func() error { return nil })
	if leased || err != nil {
		return committed.Add(trustFor)
	}
	return committed
}

func sleepUntil(t time.Time) { time.Sleep(time.Until(t)) }

// A view is what the latest poll lets a node say about codes that are free.
type view struct {
	lastNumber   uint64 // of the sequence
	trustedUntil time.Time
}

// current reports whether the node knows of every code whose creation has been answered.
// That holds for what it has read from its cache and its slugs since it loaded the view.
func (v *view) current() bool { return time.Until(v.trustedUntil) > 0 }
