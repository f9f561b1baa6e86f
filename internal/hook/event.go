package hook

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

// An Event is something that has happened, as it is stored.
type Event struct {
	ID   string        `json:"id"` // the same at every attempt
	Type api.EventType `json:"type"`
	At   time.Time     `json:"at"`

	Link   uint64       `json:"link,omitempty"`
	Change uint64       `json:"change,omitempty"` // in the link's history
	By     string       `json:"by,omitempty"`
	Action store.Action `json:"action,omitempty"`
	Clicks *Clicks      `json:"clicks,omitempty"`
	Bulk   store.BulkID `json:"bulk,omitempty"`
	Import *Import      `json:"import,omitempty"` // nil if a crash has ended the import
	Error  string       `json:"error,omitempty"`

	Failures     int       `json:"failures,omitempty"`
	FailingSince time.Time `json:"failing_since,omitzero"`
}

func (m *Manager) newEvent(t api.EventType) Event {
	return Event{ID: "msg_" + rand.Text(), Type: t, At: m.Now().UTC()}
}

// queues holds the events that wait, by hook and then by the time at which they are due.
func queues() store.Collection[Event] { return store.Collection[Event]{Name: "hook_events"} }

func (h *Hook) queue() string { return h.key() + "/" }

// dueKey sorts after the keys of all the hook's events that are due before a time.
func (h *Hook) dueKey(t time.Time) string { return h.queue() + store.NumberKey(uint64(t.UnixNano())) }

func (h *Hook) enqueue(w store.RecordWriter, e Event, due time.Time) {
	queues().Put(w, h.dueKey(due)+e.ID, e)
}

// enqueue writes an event for each hook that wants it.
func (m *Manager) enqueue(w store.RecordWriter, hooks hookList, e Event) {
	now := m.Now()
	for _, h := range hooks {
		if h.wants(e.Type) {
			h.enqueue(w, e, now)
		}
	}
}

// Recorder implements store.Watcher.
func (m *Manager) Recorder(ctx context.Context) store.Recorder {
	hooks := m.hooks(ctx)
	if !slices.ContainsFunc(hooks, func(h Hook) bool { return h.wantsWrites() }) {
		return nil
	}
	importing := importOf(ctx)
	tracksExpiries := hooks.want(api.LinkExpired)
	return func(w store.RecordWriter, write store.LinkWrite) {
		inBulk := write.Change != nil && write.Change.Bulk != 0
		switch {
		case importing != nil:
			importing.record(w, write)
		case inBulk:
			m.recordBulk(w, write.Change)
		default:
			for _, t := range eventTypesOf(write) {
				m.enqueue(w, hooks, m.linkEvent(t, write))
			}
		}
		if tracksExpiries {
			m.trackExpiry(w, write, importing == nil && !inBulk)
		}
	}
}

// eventTypesOf says what the write of a single link amounts to.
func eventTypesOf(write store.LinkWrite) (types []api.EventType) {
	before, after := write.Before, write.After
	switch {
	case before == nil:
		return []api.EventType{api.LinkCreated}
	case after.Deleted && before.Deleted && after.Purged() == before.Purged():
		return nil // A deleted link has given up a slug.
	case after.Deleted:
		return []api.EventType{api.LinkDeleted}
	case write.Change != nil:
		types = append(types, api.LinkChanged)
	}
	if usedUp(after) && !usedUp(before) {
		types = append(types, api.LinkUsedUp)
	}
	return types
}

func usedUp(l *store.Link) bool { return l.MaxClicks > 0 && l.Spent >= l.MaxClicks }

func (m *Manager) linkEvent(t api.EventType, write store.LinkWrite) Event {
	e := m.newEvent(t)
	e.Link = write.After.ID
	if c := write.Change; c != nil {
		e.At, e.Change, e.By, e.Action = c.At, c.ID, c.By, c.Action
	} else if write.Before == nil {
		e.At, e.By = write.After.AddedAt, write.After.CreatedBy
	}
	return e
}

// DeathWatcher returns the watcher that records link.dead and link.alive.
func (m *Manager) DeathWatcher(ctx context.Context) store.DeathWatcher {
	return func(tx *store.Tx, l *store.Link) error {
		e := m.newEvent(api.LinkAlive)
		if l.Check.State == store.CheckDead {
			e.Type = api.LinkDead
		}
		e.Link = l.ID
		m.enqueue(tx, m.hooks(ctx), e)
		return nil
	}
}

// BackupFailed records that a backup has failed. The cause is often a full disk, which
// takes no event either. The event is then sent at once, with no second attempt.
func (m *Manager) BackupFailed(ctx context.Context, cause error) {
	hooks := m.hooks(ctx)
	if !hooks.want(api.BackupFailed) {
		return
	}
	e := m.newEvent(api.BackupFailed)
	e.Error = cause.Error()
	err := m.Store.Update(ctx, func(tx *store.Tx) error {
		m.enqueue(tx, hooks, e)
		return nil
	})
	if err == nil {
		return
	}
	for _, h := range hooks {
		if h.wants(e.Type) {
			m.attempt(ctx, &h, e)
		}
	}
}
