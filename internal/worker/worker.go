package worker

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"
)

// Options say where a Worker runs.
type Options struct {
	Log *slog.Logger
	// Leases is nil where there is only one node, which then runs every job.
	Leases Leases
	// LeaseTerm is how long a dead node keeps its leases. The default is 15 seconds.
	LeaseTerm time.Duration
}

// A Worker runs each of its jobs on a goroutine of its own. Its methods must not
// be called at the same time.
type Worker struct {
	options Options
	stops   []func() // Each cancels one job and waits for it.
}

// New returns a Worker that has no jobs yet.
func New(o Options) *Worker {
	o.LeaseTerm = cmp.Or(o.LeaseTerm, defaultLeaseTerm)
	return &Worker{options: o}
}

// Start starts jobs in order. They run until Stop, so that they outlast the
// requests of a server that is shutting down. ctx only cuts a StartWait short.
func (w *Worker) Start(ctx context.Context, jobs ...Job) {
	for _, job := range jobs {
		firstRunEnded := w.start(job)
		select {
		case <-firstRunEnded:
		case <-time.After(job.StartWait):
		case <-ctx.Done():
		}
	}
}

func (w *Worker) start(job Job) (firstRunEnded <-chan struct{}) {
	ended := make(chan struct{})
	ran := sync.OnceFunc(func() { close(ended) })
	run := func(ctx context.Context) { job.repeat(ctx, w.options.Log, ran) }
	if job.OneNode && w.options.Leases != nil {
		lease := &lease{Options: w.options, name: job.Name, work: run}
		run = lease.compete
	}
	w.stops = append(w.stops, spawn(context.Background(), run))
	return ended
}

// Stop cancels the jobs, the last one first, and waits for each before it cancels
// the next. A job can therefore rely on all that were started before it.
func (w *Worker) Stop() {
	for _, stop := range slices.Backward(w.stops) {
		stop()
	}
	w.stops = nil
}

// spawn calls run on a new goroutine. stop cancels it and waits for it to return.
func spawn(ctx context.Context, run func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { run(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}
