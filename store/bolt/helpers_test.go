package bolt

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/worker"
	"shorten/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

func admin() store.Actor { return store.Actor{Name: store.LocalName, Role: store.RoleAdmin} }

func newFile(dir string) string {
	path := filepath.Join(dir, "shorten.db")
	return must(path, Create(path, store.NewCodes(6)))
}

// A site is a store on a data file.
type site struct {
	*store.Store
	file   *File
	worker *worker.Worker
}

func (s *site) Close() error {
	s.worker.Stop()
	return s.Store.Close()
}

func open(path string) (*site, error) {
	log := slog.New(slog.DiscardHandler)
	file, err := Open(path, log)
	if err != nil {
		return nil, err
	}
	st, err := store.New(file, log)
	if err != nil {
		return nil, err
	}
	w := worker.New(worker.Options{Log: log})
	w.Start(context.Background(), st.Jobs()...)
	return &site{st, file, w}, nil
}

// add creates links, of which every other one has a slug.
func (s *site) add(first, count int) []*store.Link {
	var links []*store.Link
	for n := first; n < first+count; n++ {
		l := &store.Link{URL: fmt.Sprint("https://example.com/", n), Reusable: n%2 == 0}
		if !l.Reusable {
			l.Code = fmt.Sprint("slug-", n)
		}
		links = append(links, l)
	}
	for _, outcome := range must(s.Create(context.Background(), admin(), links, false)) {
		must(0, outcome.Err)
	}
	return links
}
