// Package hook tells other programs what happens, by webhooks.
//
// An event is written to the queue of each hook that wants it, in the commit of its
// cause, and one node sends the queues. A stored event only refers to its link, which
// is read when the event is sent. So a queue is small, holds no password hash, and has
// nothing in it that a purge would have to erase.
package hook

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"shorten/internal/api"
	"shorten/store"
)

// maxHooks bounds the records that one change writes.
const maxHooks = 20

// A Hook is a receiver and what it wants. It never changes once it is made.
type Hook struct {
	ID        uint64          `json:"id"`
	URL       string          `json:"url"`              // a secret, as Key is
	Key       []byte          `json:"key"`              // of its signatures
	Events    []api.EventType `json:"events,omitempty"` // empty for all
	Format    api.HookFormat  `json:"format"`
	CreatedAt time.Time       `json:"created_at"`
}

func hookRecords() store.Collection[Hook] {
	return store.Collection[Hook]{Name: "hooks", Cached: true, Revocable: true}
}

// key is the hook's key in the collections that have one record for each hook.
func (h *Hook) key() string { return store.NumberKey(h.ID) }

// wants reports whether the hook gets events of a type. Whoever asks for the changes
// of single links must also hear of the event that stands for many of them.
func (h *Hook) wants(t api.EventType) bool {
	switch {
	case len(h.Events) == 0 || slices.Contains(h.Events, t):
		return true
	case t == api.BulkChanged:
		return h.wants(api.LinkChanged) || h.wants(api.LinkDeleted)
	case t == api.BulkImported:
		return h.wants(api.LinkCreated) || h.wants(api.LinkChanged)
	}
	return false
}

// wantsWrites reports whether the write of a link can concern the hook.
func (h *Hook) wantsWrites() bool {
	return slices.ContainsFunc([]api.EventType{
		api.LinkCreated, api.LinkChanged, api.LinkDeleted, api.LinkExpired, api.LinkUsedUp, api.BulkChanged, api.BulkImported,
	}, h.wants)
}

// A hookList is hooks in the order of their IDs.
type hookList []Hook

func readHooks(ctx context.Context, from store.RecordReader) (hookList, error) {
	entries, err := hookRecords().List(ctx, from, "")
	var hooks hookList
	for _, entry := range entries {
		hooks = append(hooks, entry.Value)
	}
	return hooks, err
}

func (hooks hookList) has(id uint64) bool {
	return slices.ContainsFunc(hooks, func(h Hook) bool { return h.ID == id })
}

func (hooks hookList) want(t api.EventType) bool {
	return slices.ContainsFunc(hooks, func(h Hook) bool { return h.wants(t) })
}

// A Describer turns a stored event into what a receiver gets.
type Describer func(context.Context, Event) (api.Event, error)

// Options are what a Manager works with.
type Options struct {
	Store     *store.Store
	Describe  Describer
	UserAgent string
	Log       *slog.Logger
	Now       func() time.Time // time.Now if nil
}

// A Manager keeps a store's hooks, and records and sends their events. It checks no
// rights. All of its methods may be called at the same time.
type Manager struct {
	Options
	client *http.Client
	cache  atomic.Pointer[cachedHooks]

	storeFailures rate.Sometimes // of the log
}

// cachedHooks are the hooks in one version of the node's RecordCache.
type cachedHooks struct {
	version uint64
	hooks   hookList
}

// New returns a Manager, which records the store's events from now on. They are sent
// while its Jobs run.
func New(o Options) *Manager {
	if o.Now == nil {
		o.Now = time.Now
	}
	m := &Manager{Options: o, client: newClient(), storeFailures: rate.Sometimes{Interval: time.Minute}}
	o.Store.Watch(m)
	return m
}

// hooks returns the hooks that this node knows. While the cached records stay the
// same, it takes no lock and allocates nothing.
func (m *Manager) hooks(ctx context.Context) hookList {
	records := m.Store.CachedRecords()
	version := records.Version()
	if cached := m.cache.Load(); cached != nil && cached.version == version {
		return cached.hooks
	}
	hooks, err := readHooks(ctx, records)
	if err != nil {
		m.Log.Error("the webhooks cannot be read", "error", err)
	}
	m.cache.Store(&cachedHooks{version, hooks})
	return hooks
}

// Add makes a hook. Only this answer has its secret.
func (m *Manager) Add(ctx context.Context, who store.Actor, request api.NewHook) (api.Hook, error) {
	h, err := parseRequest(request)
	if err != nil {
		return api.Hook{}, err
	}
	h.Key, h.CreatedAt = newKey(), m.Now().UTC()
	err = m.Store.Update(ctx, func(tx *store.Tx) error {
		hooks, err := readHooks(ctx, tx)
		if err != nil {
			return err
		}
		if len(hooks) >= maxHooks {
			return store.Refuse(store.ErrConflict, "there are %d webhooks already, which is the limit", maxHooks)
		}
		if h.ID, err = tx.Next(ctx, "hooks"); err != nil {
			return err
		}
		hookRecords().Put(tx, h.key(), h)
		tx.Audit(who, store.ActionAddHook, h.name())
		return nil
	})
	if err != nil {
		return api.Hook{}, err
	}
	shown := h.show(state{})
	shown.Secret = secretOf(h.Key)
	return shown, nil
}

// Remove ends a hook. A job deletes the events that still wait for it.
func (m *Manager) Remove(ctx context.Context, who store.Actor, id uint64) error {
	return m.Store.Update(ctx, func(tx *store.Tx) error {
		h, err := findHook(ctx, tx, id)
		if err != nil {
			return err
		}
		hookRecords().Delete(tx, h.key())
		states().Delete(tx, h.key())
		pendingClicks().Delete(tx, h.key())
		tx.Audit(who, store.ActionRemoveHook, h.name())
		return nil
	})
}

func findHook(ctx context.Context, from store.RecordReader, id uint64) (Hook, error) {
	h, err := hookRecords().Get(ctx, from, store.NumberKey(id))
	if errors.Is(err, store.ErrNotFound) {
		return h, store.Refuse(store.ErrNotFound, "no webhook has the id %d", id)
	}
	return h, err
}

// List returns every hook with its last deliveries.
func (m *Manager) List(ctx context.Context) ([]api.Hook, error) {
	hooks, err := readHooks(ctx, m.Store.Records())
	if err != nil {
		return nil, err
	}
	shown := make([]api.Hook, len(hooks))
	for i, h := range hooks {
		s, err := states().GetOrZero(ctx, m.Store.Records(), h.key())
		if err != nil {
			return nil, err
		}
		shown[i] = h.show(s)
	}
	return shown, nil
}

// Test sends a hook an event at once, and only once. If it is taken, the events that
// wait are sent without further pause.
func (m *Manager) Test(ctx context.Context, who store.Actor, id uint64) (api.Delivery, error) {
	h, err := findHook(ctx, m.Store.Records(), id)
	if err != nil {
		return api.Delivery{}, err
	}
	e := m.newEvent(api.HookTest)
	e.By = who.Name
	result := m.attempt(ctx, &h, e)
	if err := ctx.Err(); err != nil {
		return api.Delivery{}, err
	}
	return result.Delivery, m.updateState(ctx, &h, func(_ *store.Tx, s *state) error {
		s.list(result.Delivery)
		if result.Error == "" {
			s.succeed()
		}
		return nil
	})
}
