package store

import (
	"context"
	"sync/atomic"
)

// A Watcher learns of the writes of a Store, whichever operation makes them.
type Watcher interface {
	// Recorder returns the Recorder for a write of links under ctx, or nil. It is
	// on the path of every create, so returning nil must cost nothing.
	Recorder(ctx context.Context) Recorder
	// ClicksStored is called once with each batch that the engine has counted. Of the
	// Store it may call only Update and the readers of records.
	ClicksStored(ctx context.Context, batch *ClickBatch)
}

// A watch is the part of a Store that holds its Watcher, if it has one.
type watch struct{ watcher atomic.Pointer[Watcher] }

// Watch makes w the store's Watcher, in place of any other.
func (s *watch) Watch(w Watcher) { s.watcher.Store(&w) }

// watched returns the context to give to a method of the Engine that writes links.
func (s *watch) watched(ctx context.Context) context.Context {
	w := s.watcher.Load()
	if w == nil {
		return ctx
	}
	if recorder := (*w).Recorder(ctx); recorder != nil {
		return WithRecorder(ctx, recorder)
	}
	return ctx
}

// watchedClicks is the Engine as the buffer of clicks sees it.
type watchedClicks struct {
	Engine
	watch *watch
}

func (e watchedClicks) AddClicks(ctx context.Context, batch *ClickBatch) error {
	if err := e.Engine.AddClicks(ctx, batch); err != nil {
		return err
	}
	if w := e.watch.watcher.Load(); w != nil {
		(*w).ClicksStored(ctx, batch)
	}
	return nil
}
