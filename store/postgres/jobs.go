package postgres

import (
	"context"
	"time"

	"shorten/internal/worker"
)

// Jobs implements store.Maintained. Without the first of them, a node learns
// neither of other nodes' changes nor of an outage.
func (e *Engine) Jobs() []worker.Job {
	follow := worker.Job{Name: "follow the database", Every: pollInterval, Run: e.follower.follow}
	if !e.serving {
		return []worker.Job{follow}
	}
	return []worker.Job{
		follow,
		{Name: "warm the cache", AtStart: true, StartWait: warmWait, Run: e.quietInOutage(e.warm)},
		{Name: "renew the read lease", Every: readLeaseRound, Run: e.quietInOutage(e.renewReadLease)},
		{Name: "compact clicks", OneNode: true, AtStart: true, Every: time.Minute, Run: e.quietInOutage(e.tidy)},
	}
}

// quietInOutage drops a job's errors during an outage, which the follower has reported already.
func (e *Engine) quietInOutage(run func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		err := run(ctx)
		if e.down() {
			return nil
		}
		return err
	}
}
