package store

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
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

func admin() Actor { return Actor{Name: LocalName, Role: RoleAdmin} }

func newFile(dir string) string {
	path := filepath.Join(dir, "shorten.db")
	return must(path, CreateFile(path, NewCodes(6)))
}

func open(path string) (*Store, error) {
	log := slog.New(slog.DiscardHandler)
	file, err := OpenFile(path, log)
	if err != nil {
		return nil, err
	}
	return New(file, log)
}

func (s *Store) file() *File { return s.engine.(*File) }

// add creates links, of which every other one has a slug.
func (s *Store) add(first, count int) []*Link {
	var links []*Link
	for n := first; n < first+count; n++ {
		l := &Link{URL: fmt.Sprint("https://example.com/", n), Reusable: n%2 == 0}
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
