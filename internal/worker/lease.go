package worker

import (
	"context"
	"time"
)

const defaultLeaseTerm = 15 * time.Second

// Leases lets the nodes of a cluster agree on which of them does a job. At most
// one node holds the lease of a name at any time.
type Leases interface {
	// TakeLease gives this node a lease from now until term has passed, and
	// reports false if another node holds it. The holder calls it again to renew.
	TakeLease(ctx context.Context, name string, term time.Duration) (taken bool, err error)
	// ReleaseLease ends a lease early, if this node holds it.
	ReleaseLease(ctx context.Context, name string) error
}

// A lease does some work during the times in which this node holds it.
type lease struct {
	Options
	name    string
	work    func(context.Context) // It runs until its context ends.
	failing bool                  // The last request failed, which the log has been told.
}

// interval is the time between requests. The holder can miss two, and still renew in time.
func (l *lease) interval() time.Duration { return l.LeaseTerm / 5 }

// compete asks for the lease until ctx ends, and does the work whenever it has it.
func (l *lease) compete(ctx context.Context) {
	for {
		if deadline, taken, _ := l.take(ctx); taken {
			l.hold(ctx, deadline)
		}
		if !await(ctx, time.After(l.interval()), nil) {
			break
		}
	}
	// Even a request that was cancelled may have taken the lease. If this fails, the lease runs out.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = l.Leases.ReleaseLease(ctx, l.name)
}

// take asks for the lease once. The work may go on until deadline, which is counted
// from before the request, and leaves the work a fifth of the term in which to stop.
func (l *lease) take(ctx context.Context) (deadline time.Time, taken bool, err error) {
	deadline = time.Now().Add(l.LeaseTerm - l.interval())
	request, cancel := context.WithTimeout(ctx, l.interval())
	defer cancel()
	taken, err = l.Leases.TakeLease(request, l.name, l.LeaseTerm)
	if err != nil && !l.failing && ctx.Err() == nil {
		l.Log.Warn("the lease of a background job is out of reach", "job", l.name, "error", err)
	}
	l.failing = err != nil
	return deadline, taken && err == nil, err
}

// hold does the work until ctx ends or the lease is lost. It goes on renewing until
// the work has returned, so that no other node starts beside work that is slow to stop.
func (l *lease) hold(ctx context.Context, deadline time.Time) {
	held, lose := context.WithCancel(ctx)
	defer lose()
	expiry := time.AfterFunc(time.Until(deadline), lose)
	defer expiry.Stop()
	stopRenewing := spawn(context.WithoutCancel(ctx), func(ctx context.Context) {
		for await(ctx, time.After(l.interval()), nil) {
			deadline, taken, err := l.take(ctx)
			switch {
			case taken:
				expiry.Reset(time.Until(deadline))
			case err == nil: // Another node has it.
				lose()
			}
		}
	})
	defer stopRenewing()
	l.work(held)
}
