package check

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"shorten/internal/target"
	"shorten/store"
)

const (
	hostsAtOnce  = 128
	saveInterval = 2 * time.Second
	saveBatch    = 500
)

// A Target is a link's destination, with a name by which the link can be read again.
type Target struct {
	store.CheckTarget
	Domain store.DomainID
	Code   string
}

func (t *Target) host() string { return hostKey(target.Host(t.URL)) }

type result struct {
	target *Target
	outcome
}

// A Run checks many targets, of many hosts at once. Its methods must not be called at the same time.
type Run struct {
	Fetcher     *Fetcher
	HostsAtOnce int           // 0 for the most
	Limiter     *rate.Limiter // of all checks, if it is set
	// Wanted is asked just before each request, from many goroutines, since a
	// target may wait long for its turn.
	Wanted func(context.Context, Target) bool
	// Witnesses returns some targets that worked when they were last checked.
	Witnesses func(context.Context) ([]Target, error)
	// Save is called every few seconds, with the findings since its last call. There may be none.
	Save func(context.Context, []store.Finding) error

	// Postponed counts the targets that were left out because their hosts asked for a pause.
	Postponed int

	signs networkSigns
}

// Check checks targets, those of one host in their order. It fails with ErrNetworkDown
// rather than save failures that may be our own.
func (r *Run) Check(ctx context.Context, targets []Target) error {
	ctx, cancel := context.WithCancel(ctx)
	results := make(chan result, saveBatch)
	go func() {
		defer close(results)
		var hosts errgroup.Group
		hosts.SetLimit(cmp.Or(r.HostsAtOnce, hostsAtOnce))
		for _, queue := range byHost(targets) {
			hosts.Go(func() error {
				r.checkHost(ctx, queue, results)
				return nil
			})
		}
		_ = hosts.Wait() // No host returns an error.
	}()
	err := r.collect(ctx, results)
	cancel()
	for range results { // The hosts end once they have sent what they hold.
	}
	return err
}

// collect saves results until there are no more. It holds failures without an answer back
// until it has seen enough to know that our own network works.
func (r *Run) collect(ctx context.Context, results <-chan result) error {
	ticker := time.NewTicker(saveInterval)
	defer ticker.Stop()
	var sure []store.Finding
	window := newWindow()
	for more := true; more; {
		select {
		case got, open := <-results:
			more = open
			if open {
				sure = r.sort(got, sure, &window)
			}
			if open && len(sure) < saveBatch && len(window.held) < saveBatch {
				continue
			}
		case <-ticker.C:
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if !more || window.ripe() {
			if err := r.confirmNetwork(ctx, &window); err != nil {
				return cmp.Or(r.Save(ctx, sure), err)
			}
			sure = append(sure, window.held...)
			window = newWindow()
		}
		if err := r.Save(ctx, sure); err != nil {
			return err
		}
		sure = nil
	}
	return nil
}

// sort puts a result among the sure findings, which it returns, or among those that the window holds.
func (r *Run) sort(got result, sure []store.Finding, w *window) []store.Finding {
	if got.postponed {
		r.Postponed++
		return sure
	}
	r.signs.add(got)
	finding := store.Finding{CheckTarget: got.target.CheckTarget, Check: got.Check, NotSent: got.notSent}
	if !got.unanswered() {
		return append(sure, finding)
	}
	w.held = append(w.held, finding)
	return sure
}
