package hook

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

const (
	// clicksInterval is the least time between two events of clicks.
	clicksInterval = time.Minute
	// maxClickedLinks bounds the links that one event lists.
	maxClickedLinks = 1000
)

// Clicks are the counts since a moment. Total covers all links, and ByLink the first
// maxClickedLinks that were visited.
type Clicks struct {
	Since  time.Time               `json:"since"`
	Total  store.Clicks            `json:"total"`
	ByLink map[uint64]store.Clicks `json:"by_link"`
}

// pendingClicks holds, for each hook, what all nodes have counted for its next event.
func pendingClicks() store.Collection[Clicks] { return store.Collection[Clicks]{Name: "hook_clicks"} }

// ClicksStored implements store.Watcher.
func (m *Manager) ClicksStored(ctx context.Context, batch *store.ClickBatch) {
	if !m.hooks(ctx).want(api.LinkClicks) {
		return
	}
	counts := map[uint64]store.Clicks{}
	for _, row := range batch.Rows {
		if row.Link != store.AllLinks {
			counts[row.Link] = counts[row.Link].Plus(batch.Kinds[row.Kind].Clicks(int64(row.N)))
		}
	}
	err := m.Store.Update(ctx, func(tx *store.Tx) error {
		hooks, err := readHooks(ctx, tx) // The cache may hold one that another node has removed.
		if err != nil {
			return err
		}
		for _, h := range hooks {
			if !h.wants(api.LinkClicks) {
				continue
			}
			pending, err := pendingClicks().GetOrZero(ctx, tx, h.key())
			if err != nil {
				return err
			}
			pending.add(counts, m.Now().UTC())
			pendingClicks().Put(tx, h.key(), pending)
		}
		return nil
	})
	if err != nil {
		m.Log.Warn("webhooks will miss some clicks", "error", err)
	}
}

// add lists the busiest links first. A listed link stays listed, so its count is exact.
func (c *Clicks) add(counts map[uint64]store.Clicks, now time.Time) {
	if c.ByLink == nil {
		*c = Clicks{Since: now, ByLink: map[uint64]store.Clicks{}}
	}
	links := slices.Collect(maps.Keys(counts))
	if len(c.ByLink) < maxClickedLinks {
		slices.SortFunc(links, func(a, b uint64) int { return cmp.Compare(counts[b].People, counts[a].People) })
	}
	for _, link := range links {
		c.Total = c.Total.Plus(counts[link])
		if earlier, listed := c.ByLink[link]; listed || len(c.ByLink) < maxClickedLinks {
			c.ByLink[link] = earlier.Plus(counts[link])
		}
	}
}

// queueClicks makes an event of the hook's pending clicks. The next one is held back
// until this one has left the queue, so a receiver that is down gets sums, not a backlog.
func (m *Manager) queueClicks(ctx context.Context, h *Hook) error {
	if pending, err := pendingClicks().GetOrZero(ctx, m.Store.Records(), h.key()); err != nil || pending.ByLink == nil {
		return err
	}
	return m.updateState(ctx, h, func(tx *store.Tx, s *state) error {
		pending, err := pendingClicks().GetOrZero(ctx, tx, h.key())
		if err != nil || pending.ByLink == nil || !s.takesClicks(m.Now()) {
			return err
		}
		e := m.newEvent(api.LinkClicks)
		e.Clicks = &pending
		h.enqueue(tx, e, e.At)
		pendingClicks().Delete(tx, h.key())
		s.ClicksQueued = true
		return nil
	})
}
