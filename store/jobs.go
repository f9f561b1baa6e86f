package store

import (
	"context"
	"time"

	"shorten/internal/worker"
)

// flushInterval leaves time for the commit within the second that a click may take to be stored.
const flushInterval = 750 * time.Millisecond

// Jobs returns the background work of the store and its engine, in the order to
// start it. The jobs must run while the store is in use, and stop before Close.
func (s *Store) Jobs() []worker.Job {
	var jobs []worker.Job
	if engine, ok := s.engine.(Maintained); ok {
		jobs = engine.Jobs()
	}
	return append(jobs, s.handoverJob(), worker.Job{Name: "flush clicks", Every: flushInterval, Run: func(ctx context.Context) error {
		// The buffer keeps what it cannot store, and tells the log once, not at every attempt.
		_ = s.clicks.flush(context.WithoutCancel(ctx))
		return nil
	}})
}

// Leases returns the engine's leases, or nil if no other node can share its data.
func (s *Store) Leases() worker.Leases {
	if cluster, ok := s.engine.(Cluster); ok {
		return cluster
	}
	return nil
}
