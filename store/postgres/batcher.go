package postgres

import (
	"runtime"
	"sync"

	"shorten/store"
)

// A batcher serves together the jobs that have queued up during the previous
// batch, so that many callers share a round trip and a lone one waits for no
// one. A job never joins a batch that has begun, whose reads may be too old.
type batcher[J any] struct {
	mu     sync.Mutex // guards next and closed
	next   *batch[J]
	closed bool
	wake   chan struct{}
}

type batch[J any] struct {
	jobs []J
	err  error
	done chan struct{}
}

const (
	workers = 2  // so that the database has work while the node answers; more would mean smaller commits
	enough  = 24 // jobs, with which a batch waits for no more
)

func startBatcher[J any](e *Engine, serve func([]J) error) *batcher[J] {
	b := &batcher[J]{wake: make(chan struct{}, 1)}
	for range workers {
		e.stopped.Go(func() {
			for closed := false; !closed; {
				select {
				case <-b.wake:
				case <-e.ctx.Done():
					closed = true
				}
				if b.queued() < enough {
					runtime.Gosched() // Requests that have arrived already get the chance to join.
				}
				if batch := b.take(closed); batch != nil {
					batch.err = serve(batch.jobs)
					close(batch.done)
				}
			}
		})
	}
	return b
}

func (b *batcher[J]) queued() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.next == nil {
		return 0
	}
	return len(b.next.jobs)
}

func (b *batcher[J]) take(closed bool) *batch[J] {
	b.mu.Lock()
	defer b.mu.Unlock()
	taken := b.next
	b.next, b.closed = nil, b.closed || closed
	return taken
}

// do returns when the job's batch is served.
func (b *batcher[J]) do(job J) error {
	b.mu.Lock()
	if b.closed {
		b.mu.Unlock()
		return store.ErrUnavailable
	}
	if b.next == nil {
		b.next = &batch[J]{done: make(chan struct{})}
	}
	mine := b.next
	if mine.jobs = append(mine.jobs, job); len(mine.jobs) == 1 || len(mine.jobs) == enough {
		select {
		case b.wake <- struct{}{}:
		default:
		}
	}
	b.mu.Unlock()
	<-mine.done
	return mine.err
}
