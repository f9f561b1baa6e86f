package storetest

import (
	"log/slog"
	"testing"

	"shorten/internal/worker"
	"shorten/store"
)

// RunJobs runs a store's background jobs, as the program does, until the test ends or
// stop is called. They must stop before the store closes, so register that cleanup first.
func RunJobs(t testing.TB, st *store.Store) (stop func()) {
	w := worker.New(worker.Options{Log: slog.New(slog.NewTextHandler(t.Output(), nil)), Leases: st.Leases()})
	w.Start(t.Context(), st.Jobs()...)
	t.Cleanup(w.Stop)
	return w.Stop
}
