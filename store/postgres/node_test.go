//go:build unix

package postgres

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"shorten/store"
	"shorten/store/storetest"
)

const page = "https://example.com/"

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t *testing.T, what string, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("%s: got %v, want %v", what, err, want)
	}
}

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func together(n int, call func(i int)) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { call(i) })
	}
	wg.Wait()
}

func quiet() *slog.Logger { return slog.New(slog.DiscardHandler) }

func admin() store.Actor { return store.Actor{Name: store.LocalName, Role: store.RoleAdmin} }

// A node is a store whose helpers fail the test on an error.
type node struct {
	*store.Store
	t       *testing.T
	engine  *Engine // nil for a file
	changes func(ctx context.Context, link, before uint64, limit int) ([]store.Change, error)
	total   func(ctx context.Context, link uint64) (store.Clicks, error)
	close   func() error
}

func newNode(t *testing.T, engine store.Engine) *node {
	t.Helper()
	s, err := store.New(engine, quiet())
	ok(t, err)
	n := &node{Store: s, t: t, changes: engine.Changes, total: engine.Total}
	stopJobs := storetest.RunJobs(t, s)
	n.close = sync.OnceValue(func() error {
		stopJobs()
		return s.Close()
	})
	n.engine, _ = engine.(*Engine)
	t.Cleanup(func() { _ = n.close() })
	return n
}

// serve opens a server's node, with plain codes if the database is new.
func serve(t *testing.T, address string) *node {
	t.Helper()
	e, err := Open(t.Context(), address, Options{Serve: true})
	ok(t, err)
	return newNode(t, e)
}

func (n *node) try(l store.Link) (store.Link, error) {
	outcomes, err := n.Create(n.t.Context(), admin(), []*store.Link{&l}, false)
	if err == nil {
		err = outcomes[0].Err
	}
	return l, err
}

func (n *node) add(l store.Link) store.Link {
	n.t.Helper()
	l, err := n.try(l)
	ok(n.t, err)
	return l
}

func (n *node) point(id uint64, url string) {
	n.t.Helper()
	_, err := n.Edit(n.t.Context(), admin(), id, func(l *store.Link) error {
		l.URL = url
		return nil
	})
	ok(n.t, err)
}

// visit returns where a path on a second domain leads, or the kind of error.
func (n *node) visit(path string) string {
	l, _, err := n.Resolve(n.t.Context(), []store.DomainID{1, 0}, path)
	return outcome(l.URL, err)
}

// follow is visit on the default domain.
func (n *node) follow(path string) string {
	l, _, err := n.Resolve(n.t.Context(), []store.DomainID{0}, path)
	return outcome(l.URL, err)
}

const unavailable, notFound = "unavailable", "not found"

func outcome(url string, err error) string {
	switch {
	case errors.Is(err, store.ErrNotFound):
		return notFound
	case errors.Is(err, store.ErrUnavailable):
		return unavailable
	case err != nil:
		return err.Error()
	}
	return url
}

func (n *node) all(sort store.Sort) (links []store.Link) {
	n.t.Helper()
	for l, err := range n.All(n.t.Context(), store.Query{State: store.AnyState, Sort: sort}) {
		ok(n.t, err)
		links = append(links, *l)
	}
	return links
}
