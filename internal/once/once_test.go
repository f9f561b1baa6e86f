//go:build unix

package once_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/once"
	"shorten/internal/testbed"
	"shorten/store"
	"shorten/store/postgres"
	"shorten/store/postgres/pgtest"
	"shorten/store/storetest"
)

type guards = [2]*once.Guard[string]

func options(keep time.Duration) once.Options[string] {
	return once.Options[string]{Keep: keep, Timeout: time.Minute, Capacity: 1000}
}

func alone(_ *testing.T, keep time.Duration) guards {
	g := once.New(options(keep))
	return guards{g, g}
}

// A runningEngine stops its jobs before it closes, as a node must.
type runningEngine struct {
	store.Engine
	stopJobs func()
}

func (e runningEngine) Close() error {
	e.stopJobs()
	return e.Engine.Close()
}

func cluster(t *testing.T, database string, keep time.Duration) (nodes guards, engines [2]store.Engine) {
	t.Helper()
	log := slog.New(slog.DiscardHandler)
	for i := range nodes {
		engine, err := postgres.Open(t.Context(), database, postgres.Options{Codes: store.NewCodes(6), Serve: true, Log: log})
		var st *store.Store
		if err == nil {
			st, err = store.New(engine, log)
		}
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = st.Close() })
		engines[i] = runningEngine{engine, storetest.RunJobs(t, st)}
		o := options(keep)
		o.Receipts = st.Receipts("tests")
		nodes[i] = once.New(o)
	}
	return nodes, engines
}

// receipts returns all that the database holds in records, as text.
func receipts(t *testing.T, engine store.Engine) string {
	t.Helper()
	var text strings.Builder
	for r, err := range store.AllRecords(t.Context(), engine, "") {
		if err != nil {
			t.Fatal(err)
		}
		text.WriteString(r.Key)
		text.Write(r.Value)
	}
	return text.String()
}

func newKey() once.Key { return once.NewKey(once.NewToken()) }

func returning(result string, err error) func(context.Context) (string, error) {
	return func(context.Context) (string, error) { return result, err }
}

func expect(t *testing.T, want string) func(string, error) {
	return func(got string, err error) {
		t.Helper()
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%v (-want +got):\n%s", err, diff)
		}
	}
}

func TestAlone(t *testing.T) { testGuards(t, alone) }

func TestCluster(t *testing.T) {
	pg := pgtest.New(t)
	testGuards(t, func(t *testing.T, keep time.Duration) guards {
		nodes, _ := cluster(t, pg.Database(t), keep)
		return nodes
	})
	t.Run("a flood fills a bounded list, which holds no secret, and stops nobody", func(t *testing.T) {
		nodes, engines := cluster(t, pg.Database(t), time.Hour)
		early, late := newKey(), newKey()
		expect(t, "sesame")(nodes[0].Do(t.Context(), early, returning("sesame", nil)))
		stored := func() string { return receipts(t, engines[1]) }
		for range store.MaxReceipts {
			_, _ = nodes[0].Do(t.Context(), early, returning("again", nil))
			_, _ = nodes[0].Do(t.Context(), newKey(), returning("", errors.New("refused")))
		}
		full := stored()
		expect(t, "late")(nodes[0].Do(t.Context(), late, returning("late", nil)))
		expect(t, "late")(nodes[0].Do(t.Context(), late, returning("again", nil)))
		expect(t, "sesame")(nodes[1].Do(t.Context(), early, returning("again", nil)))
		if stored() != full || strings.Count(full, `"expires"`) != store.MaxReceipts || strings.Contains(full, "sesame") {
			t.Errorf("the list is %q", stored())
		}
	})
	t.Run("a claim lasts while its node lives, and no longer", func(t *testing.T) {
		nodes, engines := cluster(t, pg.Database(t), time.Hour)
		expiry := func() string { return receipts(t, engines[1]) }
		key := newKey()
		expect(t, "lost")(nodes[0].Do(t.Context(), key, func(context.Context) (string, error) {
			claimed := expiry()
			testbed.Eventually(t, "the claim is renewed", func() bool { return expiry() != claimed })
			return "lost", engines[0].Close()
		}))
		expect(t, "second")(nodes[1].Do(t.Context(), key, returning("second", nil)))
	})
	t.Run("work with a result too large to share is still done once", func(t *testing.T) {
		nodes, _ := cluster(t, pg.Database(t), time.Hour)
		key, large := newKey(), strings.Repeat("x", 10_000)
		expect(t, large)(nodes[0].Do(t.Context(), key, returning(large, nil)))
		if got, err := nodes[1].Do(t.Context(), key, returning("again", nil)); !errors.Is(err, store.ErrConflict) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

func testGuards(t *testing.T, start func(*testing.T, time.Duration) guards) {
	t.Run("requests at once share one result, though the first has left", func(t *testing.T) {
		nodes, key := start(t, time.Hour), newKey()
		first, leave := context.WithCancel(t.Context())
		defer leave()
		var runs atomic.Int32
		var others sync.WaitGroup
		var work func(context.Context) (string, error)
		work = func(ctx context.Context) (string, error) {
			if runs.Add(1) > 1 {
				return "again", nil
			}
			leave()
			for i := range 8 {
				others.Go(func() { expect(t, "first")(nodes[i%2].Do(t.Context(), key, work)) })
			}
			time.Sleep(50 * time.Millisecond)
			return "first", ctx.Err()
		}
		expect(t, "first")(nodes[0].Do(first, key, work))
		others.Wait()
		expect(t, "first")(nodes[1].Recall(t.Context(), key))
	})
	t.Run("a failure, another form and a form with no token are not repetitions", func(t *testing.T) {
		nodes, token := start(t, time.Hour), once.NewToken()
		key := once.NewKey(token, "a", "b")
		_, _ = nodes[0].Do(t.Context(), key, returning("", errors.New("refused")))
		if _, err := nodes[1].Recall(t.Context(), key); !errors.Is(err, once.ErrUnknown) {
			t.Errorf("recalled a failure: %v", err)
		}
		for _, key := range []once.Key{key, once.NewKey(token, "ab"), once.NewKey(once.NewToken(), "a", "b"), once.NewKey("x"), once.NewKey("x")} {
			fresh := once.NewToken()
			expect(t, fresh)(nodes[1].Do(t.Context(), key, returning(fresh, nil)))
		}
	})
	t.Run("a result is forgotten", func(t *testing.T) {
		nodes, key := start(t, 50*time.Millisecond), newKey()
		expect(t, "first")(nodes[0].Do(t.Context(), key, returning("first", nil)))
		for _, node := range nodes {
			testbed.Eventually(t, "the result expires", func() bool {
				_, err := node.Recall(t.Context(), key)
				return errors.Is(err, once.ErrUnknown)
			})
		}
	})
}
