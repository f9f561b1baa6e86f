package hook

import (
	"context"
	"slices"
	"strings"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

const (
	cleanInterval = 10 * time.Second
	// maxQueued bounds the events that wait for one hook.
	maxQueued = 100_000
)

// A cleaner keeps the room that hooks take within bounds. It is for one goroutine.
type cleaner struct {
	*Manager
	limit int // of a queue

	sizes map[uint64]queueSize // by hook
	clean bool                 // there is no hook, and the last run has found nothing left of any
}

// A queueSize is an upper bound of a queue's length, which spares a full count. The
// keys of new events are later than last, apart from a few that are retried.
type queueSize struct {
	atMost int
	last   string
}

func (c *cleaner) run(ctx context.Context) error {
	hooks := c.hooks(ctx)
	if len(hooks) == 0 && c.clean {
		return nil
	}
	c.clean = false
	sizes := map[uint64]queueSize{}
	for _, h := range hooks {
		if err := c.dropOverdue(ctx, &h); err != nil {
			return err
		}
		size, err := c.trim(ctx, &h, c.sizes[h.ID])
		if err != nil {
			return err
		}
		sizes[h.ID] = size
	}
	c.sizes = sizes
	if err := c.deleteUnwanted(ctx); err != nil {
		return err
	}
	c.clean = len(hooks) == 0
	return nil
}

// dropOverdue gives up the events that have waited a day for a hook that has failed for
// a day. Most of them have had no attempt of their own.
func (c *cleaner) dropOverdue(ctx context.Context, h *Hook) error {
	s, err := states().GetOrZero(ctx, c.Store.Records(), h.key())
	// The pause dates the last failure, so a server that was off for a day tries once more first.
	if err != nil || s.Failures == 0 || s.PausedUntil.Sub(s.FailingSince) < retryFor {
		return err
	}
	recent := h.dueKey(c.Now().Add(-retryFor))
	return c.dropFirst(ctx, h, func(_ int, key string) bool { return key < recent })
}

// trim drops the oldest events of a queue that is over the limit. It leaves a tenth
// free, so that a full count is rare.
func (c *cleaner) trim(ctx context.Context, h *Hook, known queueSize) (queueSize, error) {
	size, err := c.count(ctx, h, known)
	if err != nil || size.atMost <= c.limit {
		return size, err
	}
	size, err = c.count(ctx, h, queueSize{})
	if err != nil || size.atMost <= c.limit {
		return size, err
	}
	excess := size.atMost - c.limit*9/10
	size.atMost -= excess
	return size, c.dropFirst(ctx, h, func(dropped int, _ string) bool { return dropped < excess })
}

// count adds the events that have become due since the last count.
func (c *cleaner) count(ctx context.Context, h *Hook, size queueSize) (queueSize, error) {
	notDue := h.dueKey(c.Now().Add(time.Nanosecond))
	for {
		page, err := queues().Page(ctx, c.Store.Records(), h.queue(), size.last, pageSize)
		if err != nil || len(page) == 0 {
			return size, err
		}
		for _, entry := range page {
			if entry.Key >= notDue {
				return size, nil
			}
			size.atMost++
			size.last = entry.Key
		}
	}
}

// dropFirst gives up a hook's first events, for as long as more allows.
func (c *cleaner) dropFirst(ctx context.Context, h *Hook, more func(dropped int, key string) bool) error {
	dropped := 0
	for {
		inPage := 0
		err := c.updateState(ctx, h, func(tx *store.Tx, s *state) error {
			page, err := queues().Page(ctx, tx, h.queue(), "", pageSize)
			for inPage = 0; inPage < len(page) && more(dropped+inPage, page[inPage].Key); inPage++ {
				s.drop(tx, page[inPage], c.Now())
			}
			return err
		})
		if err != nil {
			return err
		}
		if inPage == 0 {
			break
		}
		dropped += inPage
	}
	if dropped > 0 {
		c.Log.Warn("a webhook's oldest events were given up", "id", h.ID, "events", dropped)
	}
	return nil
}

// deleteUnwanted deletes what removed hooks have left.
func (c *cleaner) deleteUnwanted(ctx context.Context) error {
	for after := ""; ; {
		first, err := queues().Page(ctx, c.Store.Records(), "", after, 1)
		if err != nil {
			return err
		}
		if len(first) == 0 {
			break
		}
		key, _, _ := strings.Cut(first[0].Key, "/")
		owned := func(hooks hookList) bool {
			return slices.ContainsFunc(hooks, func(h Hook) bool { return h.key() == key })
		}
		if err := deleteUnless(ctx, c.Manager, queues(), key+"/", owned); err != nil {
			return err
		}
		after = key + "0" // The character after the slash leads past this queue.
	}
	if err := deleteUnless(ctx, c.Manager, openEvents(), "", func(hooks hookList) bool { return len(hooks) > 0 }); err != nil {
		return err
	}
	return deleteUnless(ctx, c.Manager, expiries(), "", func(hooks hookList) bool { return hooks.want(api.LinkExpired) })
}

// deleteUnless deletes the records with a prefix, unless the hooks need them. The
// transaction asks again, because a hook may be newer than this node's cache.
func deleteUnless[T any](ctx context.Context, m *Manager, c store.Collection[T], prefix string, needed func(hookList) bool) error {
	for !needed(m.hooks(ctx)) {
		page, err := c.Page(ctx, m.Store.Records(), prefix, "", pageSize)
		if err != nil || len(page) == 0 {
			return err
		}
		kept := false
		err = m.Store.Update(ctx, func(tx *store.Tx) error {
			hooks, err := readHooks(ctx, tx)
			kept = needed(hooks)
			if err != nil || kept {
				return err
			}
			for _, entry := range page {
				c.Delete(tx, entry.Key)
			}
			return nil
		})
		if err != nil || kept {
			return err
		}
	}
	return nil
}
