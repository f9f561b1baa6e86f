package service

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"shorten/internal/check"
	"shorten/internal/worker"
	"shorten/store"
)

const (
	// backgroundRate is the checks a second that leave visitors nearly all of a core.
	backgroundRate  = 25
	backgroundHosts = 32
	backgroundChunk = 4000
	// outageRest is how long background checks rest after the network has seemed to be down.
	outageRest = 15 * time.Minute
)

// The names of the stored cursors.
const (
	passCursor     = "pass"
	newLinksCursor = "new links"
)

// A watch checks destinations in the background. It never requests a stranger's.
type watch struct {
	*Service
	every   time.Duration
	limiter *rate.Limiter
}

// watchJobs returns the jobs that check every link at an interval. New links are found
// by looking for them, so that a create does no work for this, on whichever node.
func (s *Service) watchJobs(every time.Duration) []worker.Job {
	w := &watch{Service: s, every: every, limiter: rate.NewLimiter(backgroundRate, 1)}
	return []worker.Job{
		{Name: "check new links", OneNode: true, AtStart: true, Every: time.Second, Run: w.checkNew},
		{Name: "check all links", OneNode: true, AtStart: true, Every: min(max(every/4, time.Second/4), time.Minute), Run: w.resting(w.pass)},
		{Name: "check failing links", OneNode: true, Every: min(w.retryInterval(), time.Hour), Run: w.resting(w.retry)},
	}
}

// retryInterval lets three failures span the time after which a link is dead.
func (w *watch) retryInterval() time.Duration { return max(min(w.every, w.deadAfter()/2), time.Second) }

// resting returns a job that waits a while after an outage, rather than ask everyone again at once.
func (w *watch) resting(run func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		err := run(ctx)
		if !errors.Is(err, check.ErrNetworkDown) {
			return err
		}
		w.log.Warn(err.Error())
		select {
		case <-time.After(min(w.every, outageRest)):
		case <-ctx.Done():
		}
		return nil
	}
}

// checkStale checks the links of a query that have had no check since a moment.
func (w *watch) checkStale(ctx context.Context, q store.Query, since time.Time, passed func(*store.Position) error) error {
	sweep := w.newSweep(nil)
	defer sweep.close()
	sweep.chunk = backgroundChunk
	sweep.run.Limiter = w.limiter
	sweep.run.HostsAtOnce = backgroundHosts
	sweep.selects = func(l *store.Link) bool { return l.Check == nil || l.Check.CheckedAt.Before(since) }
	return sweep.check(ctx, q, passed)
}

// pass checks every link, if a pass is due or unfinished. After a restart it goes on from
// its cursor, and beyond that it skips what has been checked since it began.
func (w *watch) pass(ctx context.Context) error {
	cursor, err := w.store.CheckCursor(ctx, passCursor)
	if err != nil || cursor.Done && time.Since(cursor.StartedAt) < w.every {
		return err
	}
	keep := func(after *store.Position) error {
		cursor.After = after
		return w.store.SetCheckCursor(ctx, passCursor, cursor)
	}
	if cursor.Done || cursor.StartedAt.IsZero() {
		cursor = store.CheckCursor{StartedAt: time.Now()}
		if err := keep(nil); err != nil {
			return err
		}
	}
	links, err := w.store.CountAll(ctx)
	if err != nil {
		return err
	}
	// It goes faster only if it could not otherwise end within its interval.
	w.limiter.SetLimit(rate.Limit(max(backgroundRate, float64(links)/w.every.Seconds())))
	if err := w.checkStale(ctx, store.Query{After: cursor.After}, cursor.StartedAt, keep); err != nil {
		return err
	}
	cursor.Done = true
	return keep(nil)
}

// retry checks failing and dead links more often than the others.
func (w *watch) retry(ctx context.Context) error {
	flagged, err := w.store.FlaggedLinks(ctx)
	ids := slices.Concat(flagged[store.CheckFailing], flagged[store.CheckDead])
	if err != nil || len(ids) == 0 {
		return err
	}
	slices.Sort(ids)
	return w.checkStale(ctx, store.Query{Within: &store.IDSet{IDs: ids}}, time.Now().Add(-w.retryInterval()), nil)
}

// checkNew checks the links that have arrived since its last run. Those from before its
// first run, and those that an outage cuts off, are left to the pass.
func (w *watch) checkNew(ctx context.Context) error {
	cursor, err := w.store.CheckCursor(ctx, newLinksCursor)
	if err != nil {
		return err
	}
	keep := func(after *store.Position) error {
		return w.store.SetCheckCursor(ctx, newLinksCursor, store.CheckCursor{StartedAt: time.Now(), After: after})
	}
	if !cursor.StartedAt.IsZero() {
		err := w.checkStale(ctx, store.Query{After: cursor.After, State: store.AnyState}, time.Time{}, keep)
		if !errors.Is(err, check.ErrNetworkDown) {
			return err
		}
		w.log.Warn(err.Error())
	}
	newest, err := w.store.List(ctx, store.Query{State: store.AnyState, Sort: store.Newest, Limit: 1})
	switch {
	case err != nil:
		return err
	case len(newest) == 0:
		return keep(nil)
	}
	return keep(new(newest[0].Position(store.Newest)))
}
