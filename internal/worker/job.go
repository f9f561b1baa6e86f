// Package worker runs the program's background work. A package that has such work
// describes it as Jobs, and starts no loop of its own. Work that a caller waits
// for, such as a group commit, is part of that call and is no job.
package worker

import (
	"context"
	"log/slog"
	"time"
)

// A Job is work that nobody waits for, and when to do it. Two runs of a job
// never overlap.
type Job struct {
	// Name is what the log calls the job. It also names the lease of a OneNode
	// job, so it must be unique, and stay the same from one version to the next.
	Name string
	// Run does one round of the work, and returns soon after ctx ends. An error
	// is logged, and the job runs again at its next interval.
	Run func(ctx context.Context) error

	// AtStart asks for a run as soon as the job is started.
	AtStart bool
	// Every is the interval between runs, if it is not 0.
	Every time.Duration
	// Wake asks for a run before the interval is over. Give the channel room for
	// one value and send without blocking, so that a request during a run is kept.
	Wake <-chan struct{}
	// StartWait is how long Start waits for the first run to end.
	StartWait time.Duration

	// OneNode keeps the job to one node of a cluster at a time. The job starts on
	// the node that gets its lease, and is cancelled there if the lease is lost.
	// Only that node hears Wake, so the job needs an interval as well. A process
	// that the system has paused learns late of a lost lease, so a run must
	// be safe to repeat.
	OneNode bool
}

// repeat runs the job whenever it is due, until ctx ends. It calls ran after each run.
func (j Job) repeat(ctx context.Context, log *slog.Logger, ran func()) {
	var ticks <-chan time.Time
	if j.Every > 0 {
		ticker := time.NewTicker(j.Every)
		defer ticker.Stop()
		ticks = ticker.C
	}
	if !j.AtStart && !await(ctx, ticks, j.Wake) {
		return
	}
	for {
		err := j.Run(ctx)
		ran()
		wake := j.Wake
		if err != nil && ctx.Err() == nil {
			log.Error("a background job failed", "job", j.Name, "error", err, "interval", j.Every)
			if ticks != nil {
				wake = nil // A job that is woken often must not fail as often.
			}
		}
		if !await(ctx, ticks, wake) {
			return
		}
	}
}

// await waits for a tick or a wake-up. It returns false once ctx has ended.
func await(ctx context.Context, ticks <-chan time.Time, wake <-chan struct{}) bool {
	select {
	case <-ticks:
	case <-wake:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
