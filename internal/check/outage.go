package check

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"shorten/store"
)

// ErrNetworkDown ends a run in which nearly everything has failed at once.
var ErrNetworkDown = errors.New("nearly every destination failed at once, so this machine's network seems to be down; no link was marked for it")

const (
	windowLength  = 10 * time.Second
	mostWitnesses = 5
	// manyHosts is how many must give no answer to make an outage, where none is known to have worked.
	manyHosts = 5
)

// A networkSigns holds what a run has seen of our own network. Any HTTP answer, even
// a 5xx, shows that the network worked at that moment.
type networkSigns struct {
	lastAnswered *Target
	unanswered   []string // the hosts that have given no answer since, up to manyHosts
}

func (s *networkSigns) add(got result) {
	host := got.target.host()
	switch {
	case got.Status != 0:
		s.lastAnswered = got.target
		s.unanswered = nil
	case got.unanswered() && len(s.unanswered) < manyHosts && !slices.Contains(s.unanswered, host):
		s.unanswered = append(s.unanswered, host)
	}
}

// A window is the last few seconds of a run, with the failures that wait for a verdict on them.
type window struct {
	held   []store.Finding
	opened time.Time
}

func newWindow() window { return window{opened: time.Now()} }

func (w *window) ripe() bool { return len(w.held) >= saveBatch || time.Since(w.opened) >= windowLength }

// confirmNetwork fails with ErrNetworkDown unless a window's failures are the destinations'
// own. Failures alone cannot show that, for a run may cover only broken links. So it asks
// witnesses, which are destinations on distinct hosts that have answered before.
func (r *Run) confirmNetwork(ctx context.Context, w *window) error {
	if len(w.held) == 0 || len(r.signs.unanswered) == 0 {
		return nil
	}
	witnesses, err := r.chooseWitnesses(ctx)
	if err != nil {
		return err
	}
	witnessFailed := false
	for _, got := range r.ask(ctx, witnesses) {
		r.signs.add(got)
		if got.Status != 0 {
			return ctx.Err()
		}
		witnessFailed = witnessFailed || got.unanswered()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	// One host alone makes no outage, however many links lead to it.
	hosts := len(r.signs.unanswered)
	if hosts >= manyHosts || witnessFailed && hosts > 1 {
		return ErrNetworkDown
	}
	return nil
}

// chooseWitnesses returns targets on distinct hosts, and prefers those hosts that have not just failed.
func (r *Run) chooseWitnesses(ctx context.Context) ([]*Target, error) {
	candidates, err := r.Witnesses(ctx)
	if err != nil {
		return nil, err
	}
	if last := r.signs.lastAnswered; last != nil && r.Wanted(ctx, *last) {
		candidates = append(candidates, *last)
	}
	var others, suspects []*Target
	for _, queue := range byHost(candidates) {
		if slices.Contains(r.signs.unanswered, queue[0].host()) {
			suspects = append(suspects, queue[0])
		} else {
			others = append(others, queue[0])
		}
	}
	witnesses := slices.Concat(others, suspects)
	return witnesses[:min(len(witnesses), mostWitnesses)], nil
}

// ask requests a few targets at once.
func (r *Run) ask(ctx context.Context, targets []*Target) []result {
	results := make([]result, len(targets))
	var asking sync.WaitGroup
	for i, t := range targets {
		asking.Go(func() { results[i] = result{t, r.Fetcher.fetch(ctx, *t, 0)} })
	}
	asking.Wait()
	return results
}
