package hook

import (
	"context"
	"errors"
	"slices"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

const (
	listedDeliveries = 20
	// retryFor is how long an event is tried.
	retryFor = 24 * time.Hour
	// An event that has failed waits between these two times, so that one which the
	// receiver refuses does not hold up the others.
	firstRetry, longestRetry = 2 * time.Second, time.Hour
	// After any failure the whole hook pauses between these two, so that a receiver
	// which is down gets few requests, however many events wait.
	firstPause, longestPause = time.Second, time.Minute
)

// backOff doubles a delay with each failure after the first, up to a limit.
func backOff(first, longest time.Duration, failures int) time.Duration {
	return min(first<<min(failures-1, 16), longest)
}

// A state is how a hook is doing. Only transactions write it.
type state struct {
	Deliveries []api.Delivery `json:"deliveries,omitempty"` // newest first
	Dropped    int64          `json:"dropped,omitempty"`

	// These are set from a failure until the next success.
	Failures     int       `json:"failures,omitempty"`
	FailingSince time.Time `json:"failing_since,omitzero"`
	PausedUntil  time.Time `json:"paused_until,omitzero"`

	ClicksQueued bool      `json:"clicks_queued,omitempty"` // an event of clicks is in the queue
	ClicksLeftAt time.Time `json:"clicks_left_at,omitzero"` // when the last one left it
	Scheduled    bool      `json:"scheduled,omitempty"`     // the expiries of older links are in the schedule
}

func states() store.Collection[state] { return store.Collection[state]{Name: "hook_states"} }

// updateState changes a hook's state in a transaction. It does nothing if the hook has been removed.
func (m *Manager) updateState(ctx context.Context, h *Hook, change func(*store.Tx, *state) error) error {
	return m.Store.Update(ctx, func(tx *store.Tx) error {
		_, err := hookRecords().Get(ctx, tx, h.key())
		if errors.Is(err, store.ErrNotFound) {
			return nil
		}
		if err != nil {
			return err
		}
		s, err := states().GetOrZero(ctx, tx, h.key())
		if err != nil {
			return err
		}
		err = change(tx, &s)
		states().Put(tx, h.key(), s)
		return err
	})
}

func (s *state) list(d api.Delivery) {
	s.Deliveries = slices.Insert(s.Deliveries, 0, d)
	s.Deliveries = s.Deliveries[:min(len(s.Deliveries), listedDeliveries)]
}

func (s *state) succeed() {
	s.Failures, s.FailingSince, s.PausedUntil = 0, time.Time{}, time.Time{}
}

func (s *state) fail(now time.Time, retryAfter time.Duration) {
	if s.Failures == 0 {
		s.FailingSince = now.UTC().Truncate(time.Second)
	}
	s.Failures++
	s.PausedUntil = now.Add(max(backOff(firstPause, longestPause, s.Failures), min(retryAfter, longestRetry)))
}

// dequeue takes an event out of the queue for good.
func (s *state) dequeue(tx *store.Tx, entry store.Entry[Event], now time.Time) {
	queues().Delete(tx, entry.Key)
	if entry.Value.Type == api.LinkClicks {
		s.ClicksQueued, s.ClicksLeftAt = false, now
	}
}

// drop gives an event up.
func (s *state) drop(tx *store.Tx, entry store.Entry[Event], now time.Time) {
	s.dequeue(tx, entry, now)
	s.Dropped++
}

func (s *state) takesClicks(now time.Time) bool {
	return !s.ClicksQueued && now.Sub(s.ClicksLeftAt) >= clicksInterval
}
