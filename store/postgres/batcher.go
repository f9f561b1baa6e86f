package postgres

import (
	"runtime"
	"sync"

	"shorten/store"
)

// A batcher serves together the requests that have queued up during the previous
// batch, so that many callers share a round trip and a lone one waits for no
// one. A request never joins a batch that has begun, whose reads may be too old.
type batcher[R any] struct {
	mu     sync.Mutex // guards next and closed
	next   *batch[R]
	closed bool
	wake   chan struct{}
}

// A batch is requests that are served together, and share one error. done is closed once it is served.
type batch[R any] struct {
	requests []R
	err      error
	done     chan struct{}
}

const (
	concurrentBatches = 2  // With two, the database has work while the node answers. More would mean smaller commits.
	fullBatch         = 24 // A batch of so many requests waits for no more.
)

// startBatcher returns a batcher that calls serve until the engine is closed.
func startBatcher[R any](e *Engine, serve func([]R) error) *batcher[R] {
	b := &batcher[R]{wake: make(chan struct{}, 1)}
	for range concurrentBatches {
		e.stopped.Go(func() {
			for closed := false; !closed; {
				select {
				case <-b.wake:
				case <-e.ctx.Done():
					closed = true
				}
				if b.queued() < fullBatch {
					runtime.Gosched() // Requests that have arrived already get the chance to join.
				}
				if batch := b.take(closed); batch != nil {
					batch.err = serve(batch.requests)
					close(batch.done)
				}
			}
		})
	}
	return b
}

func (b *batcher[R]) queued() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.next == nil {
		return 0
	}
	return len(b.next.requests)
}

// take removes the waiting batch, if there is one. With closed, it also refuses later requests.
func (b *batcher[R]) take(closed bool) *batch[R] {
	b.mu.Lock()
	defer b.mu.Unlock()
	taken := b.next
	b.next, b.closed = nil, b.closed || closed
	return taken
}

// do returns when the request's batch is served.
func (b *batcher[R]) do(request R) error {
	b.mu.Lock()
	if b.closed {
		b.mu.Unlock()
		return store.ErrUnavailable
	}
	if b.next == nil {
		b.next = &batch[R]{done: make(chan struct{})}
	}
	mine := b.next
	mine.requests = append(mine.requests, request)
	if len(mine.requests) == 1 || len(mine.requests) == fullBatch {
		select {
		case b.wake <- struct{}{}:
		default:
		}
	}
	b.mu.Unlock()
	<-mine.done
	return mine.err
}
