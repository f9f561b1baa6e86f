package check

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"shorten/store"
)

// ErrNetworkDown ends a run in which nearly everything has failed at once.
var ErrNetworkDown = errors.New("nearly every destination failed at once, so this machine's network seems to be down; no link was marked for it")

const (
	windowLength    = 10 * time.Second
	manyFailures    = 5
	mostWitnesses   = 5
	enoughWitnesses = 3
)

// A failureCount compares doubtful failures with the answers that show a working network.
type failureCount struct {
	answered, failed int
	inARow           int // failures since the last answer
}

func (c *failureCount) add(got outcome) {
	switch {
	case got.doubtful:
		c.failed++
		c.inARow++
	case got.Status != 0:
		c.answered++
		c.inARow = 0
	}
}

// nearlyAll reports whether nine in ten have failed.
func (c *failureCount) nearlyAll() bool { return c.failed > 0 && c.failed >= 9*c.answered }

// A window is the last few seconds of a run, with the failures that wait for a verdict on them.
type window struct {
	failureCount
	held   []store.Finding
	opened time.Time
}

func newWindow() window { return window{opened: time.Now()} }

func (w *window) ripe() bool { return len(w.held) >= saveBatch || time.Since(w.opened) >= windowLength }

// confirmNetwork fails with ErrNetworkDown unless a window's failures are the destinations'
// own. Failures alone cannot show that, for a run may cover only broken links. So it asks
// witnesses, which are destinations on distinct hosts that have worked before.
func (r *Run) confirmNetwork(ctx context.Context, w *window) error {
	if !w.nearlyAll() && w.inARow < manyFailures {
		return nil
	}
	candidates, err := r.Witnesses(ctx)
	if err != nil {
		return err
	}
	hosts := byHost(candidates)
	hosts = hosts[:min(len(hosts), mostWitnesses)]
	var works bool
	if len(hosts) < enoughWitnesses && r.all.nearlyAll() {
		works = r.all.failed < manyFailures
	} else {
		works = 2*r.countFailures(ctx, hosts) <= len(hosts)
	}
	if !works {
		return cmp.Or(ctx.Err(), ErrNetworkDown)
	}
	return ctx.Err()
}

// countFailures requests the first target of each host, and counts the doubtful failures.
func (r *Run) countFailures(ctx context.Context, hosts [][]*Target) int {
	var failures atomic.Int64
	var asking sync.WaitGroup
	for _, queue := range hosts {
		asking.Go(func() {
			if r.Fetcher.fetch(ctx, *queue[0], 0).doubtful {
				failures.Add(1)
			}
		})
	}
	asking.Wait()
	return int(failures.Load())
}
