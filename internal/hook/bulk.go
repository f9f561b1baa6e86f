package hook

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

// openEvents holds the event of each bulk change or import that has not ended. Every
// commit of that work writes it again, so a crash leaves it, and its time shows
// whether the work goes on.
func openEvents() store.Collection[Event] { return store.Collection[Event]{Name: "hook_open_events"} }

// abandonedAfter is how long such work must write nothing to count as interrupted.
const abandonedAfter = time.Minute

func (m *Manager) recordBulk(w store.RecordWriter, c *store.Change) {
	e := m.newEvent(api.BulkChanged)
	e.By, e.Bulk = c.By, c.Bulk
	openEvents().Put(w, c.Bulk.String(), e)
}

// An Import is how an import has ended.
type Import struct {
	Created int64 `json:"created"`
	Done    bool  `json:"done"` // it has reached the end of its file
}

// A runningImport gathers all that an import writes into one event.
type runningImport struct {
	manager *Manager
	key     string // among the openEvents
	by      string
	wrote   atomic.Bool
	bulk    atomic.Uint64 // the store.BulkID under which it changes links, if it does
}

type importKey struct{}

func importOf(ctx context.Context) *runningImport {
	running, _ := ctx.Value(importKey{}).(*runningImport)
	return running
}

func (r *runningImport) event() Event {
	e := r.manager.newEvent(api.BulkImported)
	e.By, e.Bulk = r.by, store.BulkID(r.bulk.Load())
	return e
}

func (r *runningImport) record(w store.RecordWriter, write store.LinkWrite) {
	r.wrote.Store(true)
	if write.Change != nil && write.Change.Bulk != 0 {
		r.bulk.Store(uint64(write.Change.Bulk))
	}
	openEvents().Put(w, r.key, r.event())
}

// StartImport returns a context under which all writes of links make one event, and
// the function to call at the end. An import that writes nothing makes no event.
func (m *Manager) StartImport(ctx context.Context, who store.Actor) (_ context.Context, finish func(Import)) {
	running := &runningImport{manager: m, key: m.newEvent(api.BulkImported).ID, by: who.Name}
	return context.WithValue(ctx, importKey{}, running), func(result Import) {
		if !running.wrote.Load() {
			return
		}
		ctx := context.WithoutCancel(ctx)
		e := running.event()
		e.Import = &result
		err := m.Store.Update(ctx, func(tx *store.Tx) error {
			openEvents().Delete(tx, running.key)
			m.enqueue(tx, m.hooks(ctx), e)
			return nil
		})
		if err != nil {
			m.Log.Warn("webhooks will hear of this import as interrupted", "error", err)
		}
	}
}

// closeEvents queues the open events whose work has ended or was interrupted.
func (m *Manager) closeEvents(ctx context.Context) error {
	for open, err := range openEvents().All(ctx, m.Store.Records(), "") {
		if err != nil {
			return err
		}
		ended, err := m.hasEnded(ctx, open.Value)
		if err == nil && ended {
			err = m.closeEvent(ctx, open.Key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *Manager) hasEnded(ctx context.Context, e Event) (bool, error) {
	if m.Now().Sub(e.At) >= abandonedAfter {
		return true, nil
	}
	if e.Type != api.BulkChanged {
		return false, nil
	}
	info, err := m.Store.BulkInfo(ctx, store.LocalAdmin(), e.Bulk)
	return info.Done, err
}

func (m *Manager) closeEvent(ctx context.Context, key string) error {
	return m.Store.Update(ctx, func(tx *store.Tx) error {
		e, err := openEvents().Get(ctx, tx, key)
		if errors.Is(err, store.ErrNotFound) {
			return nil
		}
		openEvents().Delete(tx, key)
		m.enqueue(tx, m.hooks(ctx), e)
		return err
	})
}
