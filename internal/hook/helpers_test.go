package hook

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/api"
	"shorten/internal/hook/hooktest"
	"shorten/store"
	"shorten/store/bolt"
	"shorten/store/postgres"
	"shorten/store/postgres/pgtest"
	"shorten/store/storetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// A rig is a Manager whose jobs the test runs itself, on a clock that it can put forward.
type rig struct {
	engine store.Engine
	*Manager
	t     *testing.T
	ahead atomic.Int64
	sent  chan Event // as they were stored
}

// onEachEngine runs each test on a data file and on PostgreSQL.
func onEachEngine(t *testing.T, tests map[string]func(*testing.T, *rig)) {
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
	t.Run("data file", func(t *testing.T) {
		for name, test := range tests {
			t.Run(name, func(t *testing.T) { test(t, newRig(t, openFile(t, log), log)) })
		}
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		server := pgtest.New(t)
		for name, test := range tests {
			t.Run(name, func(t *testing.T) {
				engine, err := postgres.Open(t.Context(), server.Database(t), postgres.Options{Codes: store.NewCodes(6), Serve: true, Log: log})
				must(t, err)
				test(t, newRig(t, engine, log))
			})
		}
	})
}

func openFile(t *testing.T, log *slog.Logger) store.Engine {
	path := filepath.Join(t.TempDir(), "shorten.db")
	must(t, bolt.Create(path, store.NewCodes(6)))
	file, err := bolt.Open(path, log)
	must(t, err)
	return file
}

func newRig(t *testing.T, engine store.Engine, log *slog.Logger) *rig {
	st, err := store.New(engine, log)
	must(t, err)
	t.Cleanup(func() { must(t, st.Close()) })
	storetest.RunJobs(t, st)
	r := &rig{t: t, engine: engine, sent: make(chan Event, 1000)}
	r.Manager = New(Options{
		Store: st, Log: log,
		Now: func() time.Time { return time.Now().Add(time.Duration(r.ahead.Load())) },
		Describe: func(_ context.Context, e Event) (api.Event, error) {
			r.sent <- e
			return api.Event{Type: e.Type, Text: fmt.Sprint("link ", e.Link)}, nil
		},
	})
	return r
}

func (r *rig) skip(d time.Duration) { r.ahead.Add(int64(d)) }

func (r *rig) addHook(events ...api.EventType) (api.Hook, *hooktest.Receiver) {
	r.t.Helper()
	receiver := hooktest.NewReceiver(r.t)
	h, err := r.Add(r.t.Context(), store.LocalAdmin(), api.NewHook{URL: receiver.URL, Events: events})
	must(r.t, err)
	return h, receiver
}

func (r *rig) firstHook() api.Hook {
	r.t.Helper()
	hooks, err := r.List(r.t.Context())
	must(r.t, err)
	return hooks[0]
}

// create makes n links that expire at a time, unless that is zero.
func (r *rig) create(ctx context.Context, n int, expiresAt time.Time) []*store.Link {
	r.t.Helper()
	links := make([]*store.Link, n)
	for i := range links {
		links[i] = &store.Link{URL: "https://example.com/", Options: store.Options{ExpiresAt: expiresAt}}
	}
	outcomes, err := r.Store.Create(ctx, store.LocalAdmin(), links, false)
	must(r.t, err)
	for _, outcome := range outcomes {
		must(r.t, outcome.Err)
	}
	return links
}

// round runs the jobs that send once, and returns the events that were attempted.
func (r *rig) round() (events []Event) {
	r.t.Helper()
	must(r.t, r.announceExpiries(r.t.Context()))
	must(r.t, r.deliver(r.t.Context()))
	for len(r.sent) > 0 {
		events = append(events, <-r.sent)
	}
	return events
}

func linksOf(events []Event) (links []uint64) {
	for _, e := range events {
		links = append(links, e.Link)
	}
	return links
}

func stored[T any](r *rig, c store.Collection[T]) []store.Entry[T] {
	r.t.Helper()
	entries, err := c.List(r.t.Context(), r.Store.Records(), "")
	must(r.t, err)
	return entries
}
