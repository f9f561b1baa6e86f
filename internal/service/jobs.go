package service

import (
	"context"
	"time"

	"shorten/internal/worker"
)

// JobOptions say which background work is wanted. The zero value asks for none that runs by itself.
type JobOptions struct {
	BackupDir  string        // where a backup of each day is kept
	CheckEvery time.Duration // how often every destination is checked
}

// Jobs returns the service's background work. A server runs it, and a command does not.
func (s *Service) Jobs(o JobOptions) []worker.Job {
	jobs := []worker.Job{s.requestedCheckJob()}
	if o.CheckEvery > 0 {
		jobs = append(jobs, s.watchJobs(o.CheckEvery)...)
	}
	if o.BackupDir != "" {
		backUp := func(ctx context.Context) error { return s.backUpAndReport(ctx, o.BackupDir) }
		jobs = append(jobs, worker.Job{Name: "daily backup", AtStart: true, Every: time.Hour, Run: backUp})
	}
	return append(jobs, s.hooks.Jobs()...)
}
