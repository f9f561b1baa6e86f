package hook

import (
	"context"
	"slices"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

// An expiry is a moment at which a link is expected to expire.
type expiry struct {
	Link uint64    `json:"link"`
	At   time.Time `json:"at"`
}

// expiries is the schedule of link.expired, in the order of time. No write causes that
// event, and without a schedule it would take a scan of all links. It is kept only
// while a hook wants the event. An entry is a hint, which is checked when it is due.
func expiries() store.Collection[expiry] { return store.Collection[expiry]{Name: "hook_expiries"} }

func expiryOf(l *store.Link) expiry { return expiry{Link: l.ID, At: l.ExpiresAt} }

func (e expiry) key() string {
	return store.NumberKey(uint64(max(e.At.Unix(), 0))) + "/" + store.NumberKey(e.Link)
}

func expires(l *store.Link) bool { return l != nil && !l.Deleted && !l.ExpiresAt.IsZero() }

// trackExpiry keeps the schedule in step with a write. An edit of a single link may
// make it expire at once.
func (m *Manager) trackExpiry(w store.RecordWriter, write store.LinkWrite, single bool) {
	before, after, now := write.Before, write.After, m.Now()
	if expires(before) && expires(after) && before.ExpiresAt.Equal(after.ExpiresAt) {
		return
	}
	// An expiry that has passed stays, since it has happened.
	if expires(before) && before.ExpiresAt.After(now) {
		expiries().Delete(w, expiryOf(before).key())
	}
	if !expires(after) {
		return
	}
	wasLive := before != nil && !before.Deleted && before.State(now) != store.Expired
	if after.ExpiresAt.After(now) {
		expiries().Put(w, expiryOf(after).key(), expiryOf(after))
	} else if single && wasLive {
		due := expiry{Link: after.ID, At: now.UTC()}
		expiries().Put(w, due.key(), due)
	}
}

// clusterDelay is how long the other nodes may take to learn of a new hook.
const clusterDelay = 2 * time.Second

// scheduleOldLinks adds the links that were made before a hook was, once for each hook.
// It returns false if it is too early, since some node may not be tracking expiries yet.
func (m *Manager) scheduleOldLinks(ctx context.Context, h *Hook) (done bool, err error) {
	s, err := states().GetOrZero(ctx, m.Store.Records(), h.key())
	if err != nil || s.Scheduled {
		return s.Scheduled, err
	}
	if m.Now().Sub(h.CreatedAt) < clusterDelay {
		return false, nil
	}
	var found []expiry
	put := func(tx *store.Tx) error {
		for _, e := range found {
			expiries().Put(tx, e.key(), e)
		}
		return nil
	}
	for l, err := range m.Store.All(ctx, store.Query{Sort: store.Newest}) {
		if err != nil {
			return false, err
		}
		if l.ExpiresAt.After(h.CreatedAt) {
			found = append(found, expiryOf(l))
		}
		if len(found) == pageSize {
			if err := m.Store.Update(ctx, put); err != nil {
				return false, err
			}
			found = found[:0]
		}
	}
	return true, m.updateState(ctx, h, func(tx *store.Tx, s *state) error {
		s.Scheduled = true
		return put(tx)
	})
}

// announceExpiries queues link.expired for the entries that are due.
func (m *Manager) announceExpiries(ctx context.Context) error {
	hooks := slices.DeleteFunc(slices.Clone(m.hooks(ctx)), func(h Hook) bool { return !h.wants(api.LinkExpired) })
	for _, h := range hooks {
		// An entry that was announced first would be scheduled and announced again.
		if done, err := m.scheduleOldLinks(ctx, &h); err != nil || !done {
			return err
		}
	}
	for len(hooks) > 0 {
		now := m.Now()
		due, err := expiries().Page(ctx, m.Store.Records(), "", "", pageSize)
		due = slices.DeleteFunc(due, func(e store.Entry[expiry]) bool { return e.Value.At.After(now) })
		if err != nil || len(due) == 0 {
			return err
		}
		if err := m.announce(ctx, hooks, due); err != nil {
			return err
		}
	}
	return nil
}

func (m *Manager) announce(ctx context.Context, hooks hookList, due []store.Entry[expiry]) error {
	ids := make([]uint64, len(due))
	for i, entry := range due {
		ids[i] = entry.Value.Link
	}
	links, err := m.Store.LinksByID(ctx, ids)
	if err != nil {
		return err
	}
	var happened []expiry
	for _, entry := range due {
		e := entry.Value
		if links[e.Link] == nil {
			continue
		}
		then, err := m.Store.LinkAt(ctx, links[e.Link], e.At)
		if err != nil {
			return err
		}
		if then.State(e.At) == store.Expired {
			happened = append(happened, e)
		}
	}
	return m.Store.Update(ctx, func(tx *store.Tx) error {
		for _, entry := range due {
			expiries().Delete(tx, entry.Key)
		}
		for _, expired := range happened {
			e := m.newEvent(api.LinkExpired)
			e.Link, e.At = expired.Link, expired.At
			older := slices.DeleteFunc(slices.Clone(hooks), func(h Hook) bool { return h.CreatedAt.After(e.At) })
			m.enqueue(tx, older, e)
		}
		return nil
	})
}
