package hook

import (
	"context"
	"time"

	"shorten/internal/api"
	"shorten/internal/worker"
	"shorten/store"
)

const (
	pollInterval = time.Second
	// The results of up to roundSize attempts, or of those that start within roundTime,
	// share a commit. A crash before it sends these events again.
	roundSize = 50
	roundTime = time.Second
	// pageSize is how many records other work handles in one transaction.
	pageSize = 500
)

// Jobs returns the work that sends events. One node of a cluster does each of them.
func (m *Manager) Jobs() []worker.Job {
	cleaner := &cleaner{Manager: m, limit: maxQueued}
	announce := func(ctx context.Context) error {
		m.logFailure(ctx, m.announceExpiries(ctx))
		return nil
	}
	return []worker.Job{
		{Name: "send webhooks", Run: m.deliver, AtStart: true, Every: pollInterval, OneNode: true},
		{Name: "announce expiries", Run: announce, Every: pollInterval, OneNode: true},
		{Name: "clean up webhooks", Run: cleaner.run, Every: cleanInterval, OneNode: true},
	}
}

// deliver sends what is due. Each hook has a goroutine of its own, and while a slow one
// works, the others are polled as usual. It returns once all are idle.
func (m *Manager) deliver(ctx context.Context) error {
	busy := map[uint64]bool{}
	idle := make(chan uint64)
	poll := func() {
		hooks := m.hooks(ctx)
		if len(hooks) == 0 || ctx.Err() != nil {
			return
		}
		m.logFailure(ctx, m.closeEvents(ctx))
		for _, h := range hooks {
			if busy[h.ID] {
				continue
			}
			busy[h.ID] = true
			go func() {
				m.logFailure(ctx, m.drain(ctx, &h))
				idle <- h.ID
			}()
		}
	}
	polls := time.NewTicker(pollInterval)
	defer polls.Stop()
	poll()
	for len(busy) > 0 {
		select {
		case id := <-idle:
			delete(busy, id)
		case <-polls.C:
			poll()
		}
	}
	return nil
}

// logFailure logs a failure of the store, but at most one a minute, since each poll may meet it.
func (m *Manager) logFailure(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		m.storeFailures.Do(func() { m.Log.Error("webhooks wait for the store", "error", err) })
	}
}

// drain sends a hook's events until none is due, or one fails.
func (m *Manager) drain(ctx context.Context, h *Hook) error {
	for ctx.Err() == nil {
		s, err := states().GetOrZero(ctx, m.Store.Records(), h.key())
		if err != nil || m.Now().Before(s.PausedUntil) {
			return err
		}
		if h.wants(api.LinkClicks) && s.takesClicks(m.Now()) {
			if err := m.queueClicks(ctx, h); err != nil {
				return err
			}
		}
		waiting, err := queues().Page(ctx, m.Store.Records(), h.queue(), "", roundSize)
		if err != nil {
			return err
		}
		results := m.sendRound(ctx, h, waiting)
		if len(results) == 0 {
			return nil
		}
		m.commit(ctx, h, waiting, results)
	}
	return nil
}

// sendRound returns the results of the first events that wait. Only the last may be a failure.
func (m *Manager) sendRound(ctx context.Context, h *Hook, waiting []store.Entry[Event]) (results []result) {
	start := m.Now()
	notDue := h.dueKey(start.Add(time.Nanosecond))
	for _, entry := range waiting {
		if entry.Key >= notDue || m.Now().Sub(start) > roundTime || !m.hooks(ctx).has(h.ID) {
			break
		}
		r := m.attempt(ctx, h, entry.Value)
		if r.Error != "" && ctx.Err() != nil {
			break // This node is stopping, which is not the receiver's fault.
		}
		results = append(results, r)
		if r.Error != "" {
			break
		}
	}
	return results
}

// commit stores the results of a round. It insists, because otherwise a full disk would
// make each poll send the same events again.
func (m *Manager) commit(ctx context.Context, h *Hook, waiting []store.Entry[Event], results []result) {
	for {
		err := m.storeResults(context.WithoutCancel(ctx), h, waiting, results)
		if err == nil {
			return
		}
		m.logFailure(ctx, err)
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return
		}
	}
}

func (m *Manager) storeResults(ctx context.Context, h *Hook, waiting []store.Entry[Event], results []result) error {
	startsFailing := false
	err := m.updateState(ctx, h, func(tx *store.Tx, s *state) error {
		now := m.Now()
		for i, r := range results {
			s.list(r.Delivery)
			if r.Error == "" {
				s.succeed()
				s.dequeue(tx, waiting[i], now)
				continue
			}
			s.fail(now, r.retryAfter)
			h.retry(tx, s, waiting[i], now)
		}
		startsFailing = s.Failures == 1
		return nil
	})
	if err == nil && startsFailing {
		m.Log.Warn("a webhook fails", "id", h.ID, "error", results[len(results)-1].Error)
	}
	return err
}

// retry moves an event that has failed to its next time, or gives it up.
func (h *Hook) retry(tx *store.Tx, s *state, entry store.Entry[Event], now time.Time) {
	e := entry.Value
	if e.Failures == 0 {
		e.FailingSince = now
	}
	e.Failures++
	if now.Sub(e.FailingSince) >= retryFor {
		s.drop(tx, entry, now)
		return
	}
	queues().Delete(tx, entry.Key)
	h.enqueue(tx, e, now.Add(backOff(firstRetry, longestRetry, e.Failures)))
}
