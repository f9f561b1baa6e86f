//go:build linux

package main

import (
	"fmt"
	"slices"
	"time"
)

// runs is how many runs a measurement is cut into, for its median and spread.
const runs = 5

// inRuns cuts a series into runs of about the same length. A short series has fewer.
func inRuns[T any](series []T) (parts [][]T) {
	count := min(runs, len(series))
	for i := range count {
		parts = append(parts, series[i*len(series)/count:(i+1)*len(series)/count])
	}
	return parts
}

// ratios holds one ratio for each run.
type ratios []float64

// ratiosOf divides a figure of each of our runs by that of the other side's.
func ratiosOf[T any](ours, theirs []T, figure func([]T) float64) (r ratios) {
	ourRuns, theirRuns := inRuns(ours), inRuns(theirs)
	for i := range ourRuns {
		r = append(r, figure(ourRuns[i])/figure(theirRuns[i]))
	}
	return r
}

// String gives the median, the lowest and the highest.
func (r ratios) String() string {
	sorted := slices.Sorted(slices.Values(r))
	last := len(sorted) - 1
	return fmt.Sprintf("%.2fx (%.2f to %.2f)", (sorted[last/2]+sorted[(last+1)/2])/2, sorted[0], sorted[last])
}

// A tally is what a server did in one turn, or in several.
type tally struct {
	requests      int64
	faults        int
	elapsed, busy time.Duration
	p99           time.Duration // of several turns, that of the worst
}

func sum(turns []tally) (total tally) {
	for _, t := range turns {
		total.requests += t.requests
		total.faults += t.faults
		total.elapsed += t.elapsed
		total.busy += t.busy
		total.p99 = max(total.p99, t.p99)
	}
	return total
}

// rateOf returns the requests in a second.
func rateOf(turns []tally) float64 {
	total := sum(turns)
	return float64(total.requests) / total.elapsed.Seconds()
}

// costOf returns the server's processor time for a request, in microseconds.
func costOf(turns []tally) float64 {
	total := sum(turns)
	return float64(total.busy.Microseconds()) / float64(total.requests)
}

// A score is a server's turns, and their sum.
type score struct {
	tally
	turns []tally
}

func (s *score) add(turn tally) {
	s.turns = append(s.turns, turn)
	s.tally = sum(s.turns)
}

func (s *score) rate() float64 { return rateOf(s.turns) }

// against compares two rates. It also gives the ratio over all turns, since the median
// leaves out work that falls in a single run, such as a compaction.
func (s *score) against(other *score) string {
	return fmt.Sprintf("%v, in all %.3fx", ratiosOf(s.turns, other.turns, rateOf), s.rate()/other.rate())
}

func (s *score) String() string {
	var p99s []time.Duration
	for _, t := range s.turns {
		p99s = append(p99s, t.p99)
	}
	slices.Sort(p99s)
	return fmt.Sprintf("%.0f/s (p99 %s, worst turn %s, core %.0f%% busy, %d disk faults)",
		s.rate(), ms(p99s[len(p99s)/2]), ms(s.p99), 100*float64(s.busy)/float64(s.elapsed), s.faults)
}
