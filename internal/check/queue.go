package check

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"shorten/internal/sorting"
)

const (
	// maxHostWait is how long, in all, one call of Check waits for a host that asks for pauses.
	maxHostWait = time.Minute
	// retryIntervals is how many host intervals pass, at least, before a doubtful failure is tried again.
	retryIntervals = 4
	// silentTries is how many dials in a row must time out before a host's other URLs are spared the wait.
	silentTries = 3
)

// byHost groups targets by their hosts. The longest queues come first, since they decide when a run ends.
func byHost(targets []Target) [][]*Target {
	queues := map[string][]*Target{}
	for i := range targets {
		name := targets[i].host()
		queues[name] = append(queues[name], &targets[i])
	}
	longestFirst := slices.Collect(maps.Values(queues))
	sorting.Stable(longestFirst, func(a, b []*Target) int { return cmp.Compare(len(b), len(a)) })
	return longestFirst
}

// A hostQueue checks the targets of one host in turn.
type hostQueue struct {
	*Run
	waitLeft time.Duration  // what remains of maxHostWait
	paused   bool           // by the last answer
	silences map[string]int // time-outs in a row, by scheme, host and port
	silence  outcome        // the last of them
}

// checkHost sends the results of one host's targets. What may pass is tried a second
// time after the others, and only that try counts.
func (r *Run) checkHost(ctx context.Context, targets []*Target, results chan<- result) {
	q := hostQueue{Run: r, waitLeft: maxHostWait, silences: map[string]int{}}
	var again []result
	var lastDoubt time.Time
	for _, t := range targets {
		got, wanted := q.try(ctx, t)
		switch {
		case !wanted:
		case got.doubtful || got.askedPause:
			again = append(again, result{t, got})
			lastDoubt = time.Now()
		default:
			results <- result{t, got}
		}
	}
	_ = sleep(ctx, time.Until(lastDoubt.Add(retryIntervals*r.Fetcher.options.HostInterval))) // try sees that ctx has ended.
	clear(q.silences)
	for _, first := range again {
		got, wanted := q.try(ctx, first.target)
		if got.postponed {
			got = first.outcome
		}
		if wanted {
			results <- result{first.target, got}
		}
	}
}

// try fetches a target, and reports false if it is no longer wanted or the run has ended.
func (q *hostQueue) try(ctx context.Context, t *Target) (got outcome, wanted bool) {
	origin := originOf(t.URL)
	if q.silences[origin] >= silentTries {
		return q.silence, ctx.Err() == nil
	}
	if q.Limiter != nil && q.Limiter.Wait(ctx) != nil || ctx.Err() != nil || !q.Wanted(ctx, *t) {
		return got, false
	}
	started := time.Now()
	got = q.Fetcher.fetch(ctx, *t, q.waitLeft)
	got.CheckedAt = time.Now().UTC().Truncate(time.Microsecond)
	if q.paused {
		q.waitLeft -= time.Since(started)
	}
	q.paused = got.askedPause
	if got.silent {
		q.silences[origin]++
		q.silence = got
	} else {
		delete(q.silences, origin)
	}
	return got, ctx.Err() == nil
}

// originOf returns a clean URL up to its path.
func originOf(address string) string {
	parts := strings.SplitN(address, "/", 4)
	return strings.Join(parts[:min(len(parts), 3)], "/")
}
