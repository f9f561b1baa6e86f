package hook

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"shorten/internal/api"
	"shorten/internal/hook/hooktest"
	"shorten/internal/testbed"
	"shorten/store"
)

func TestQueues(t *testing.T) {
	onEachEngine(t, map[string]func(*testing.T, *rig){
		"an event is tried for a day":            testRetries,
		"a refused event holds up no other":      testRefusedEvent,
		"Retry-After is honoured":                testRetryAfter,
		"a hanging receiver holds up no other":   testHangingReceiver,
		"a queue is bounded":                     testBoundedQueue,
		"a day without a server drops nothing":   testDayWithoutServer,
		"a removed hook leaves nothing":          testRemovedHook,
		"clicks come at most once a minute":      testClicks,
		"an expiry is announced once":            testExpiries,
		"interrupted work still makes one event": testInterruptedWork,
	})
}

func testRetries(t *testing.T, r *rig) {
	_, receiver := r.addHook()
	receiver.AnswerWith(http.StatusBadGateway)
	r.create(t.Context(), 1, time.Time{})
	first := r.round()[0]
	var gaps []time.Duration
	for start := r.Now(); len(stored(r, queues())) > 0; {
		if r.Now().Sub(start) > retryFor+2*longestRetry {
			t.Fatal("the event was never given up")
		}
		var due int64
		_, err := fmt.Sscanf(strings.Split(stored(r, queues())[0].Key, "/")[1], "%20d", &due)
		must(t, err)
		gaps = append(gaps, time.Unix(0, due).Sub(r.Now()))
		r.skip(max(gaps[len(gaps)-1], longestPause))
		equal(t, "the ID of a retry", first.ID, r.round()[0].ID)
	}
	if gaps[0] > firstRetry || gaps[len(gaps)-1] < longestRetry/2 || r.Now().Sub(first.At) < retryFor {
		t.Errorf("the waits were %v", gaps)
	}
	h := r.firstHook()
	equal(t, "dropped", 1, h.Dropped)
	equal(t, "listed", listedDeliveries, len(h.Deliveries))
	equal(t, "attempts", len(receiver.Requests()), h.Deliveries[0].Attempt)
	equal(t, "error", "the receiver answered 502 Bad Gateway", h.Deliveries[0].Error)
}

func testRefusedEvent(t *testing.T, r *rig) {
	_, receiver := r.addHook()
	links := r.create(t.Context(), 3, time.Time{})
	receiver.Answer(func(w http.ResponseWriter, request hooktest.Request) {
		if request.ID() == receiver.Requests()[0].ID() {
			w.WriteHeader(http.StatusBadRequest)
		}
	})
	r.round()
	r.skip(firstPause)
	r.round()
	left := stored(r, queues())
	equal(t, "events left", 1, len(left))
	equal(t, "the link left", links[0].ID, left[0].Value.Link)
}

func testRetryAfter(t *testing.T, r *rig) {
	_, receiver := r.addHook()
	receiver.Answer(func(w http.ResponseWriter, _ hooktest.Request) {
		w.Header().Set("Retry-After", "1800")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	r.create(t.Context(), 5, time.Time{})
	equal(t, "attempts at first", 1, len(r.round()))
	receiver.AnswerWith(http.StatusNoContent)
	r.skip(20 * time.Minute)
	equal(t, "attempts too early", 0, len(r.round()))
	r.skip(10 * time.Minute)
	equal(t, "attempts in time", 5, len(r.round()))
	equal(t, "failing since", nil, r.firstHook().FailingSince)
}

func testHangingReceiver(t *testing.T, r *rig) {
	_, hanging := r.addHook()
	_, sound := r.addHook()
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	hanging.Answer(func(http.ResponseWriter, hooktest.Request) { <-t.Context().Done() })
	r.create(ctx, 1, time.Time{})
	running.Go(func() { _ = r.deliver(ctx) })
	hanging.Await(1)
	sound.Await(1)
	r.create(ctx, 1, time.Time{})
	sound.Await(2)
	stop()
	running.Wait()
	equal(t, "deliveries of the hook that was cut short", 0, len(r.firstHook().Deliveries))
}

func testBoundedQueue(t *testing.T, r *rig) {
	_, receiver := r.addHook()
	receiver.AnswerWith(http.StatusInternalServerError)
	cleaner := &cleaner{Manager: r.Manager, limit: 600}
	var last []*store.Link
	for range 5 {
		last = r.create(t.Context(), 290, time.Time{})
		must(t, cleaner.run(t.Context()))
		if n := len(stored(r, queues())); n > cleaner.limit {
			t.Fatalf("%d events wait", n)
		}
	}
	left := stored(r, queues())
	equal(t, "dropped and left", 5*290, int(r.firstHook().Dropped)+len(left))
	equal(t, "the newest", last[len(last)-1].ID, left[len(left)-1].Value.Link)

	r.round()
	r.skip(retryFor + time.Minute)
	r.round()
	r.create(t.Context(), 2, time.Time{})
	must(t, cleaner.run(t.Context()))
	equal(t, "events left after a day of failures", 2+1, len(stored(r, queues()))) // One has a retry of its own.
}

func testDayWithoutServer(t *testing.T, r *rig) {
	_, receiver := r.addHook()
	receiver.AnswerWith(http.StatusInternalServerError)
	r.create(t.Context(), 3, time.Time{})
	r.round()
	receiver.AnswerWith(http.StatusOK)
	r.skip(3 * retryFor)
	must(t, (&cleaner{Manager: r.Manager, limit: maxQueued}).run(t.Context()))
	equal(t, "attempts", 3, len(r.round()))
}

func testRemovedHook(t *testing.T, r *rig) {
	first, _ := r.addHook()
	second, _ := r.addHook(api.LinkCreated)
	cleaner := &cleaner{Manager: r.Manager, limit: maxQueued}
	r.create(t.Context(), pageSize+1, time.Now().Add(time.Hour).Truncate(time.Second))
	must(t, r.Remove(t.Context(), store.LocalAdmin(), first.ID))
	must(t, cleaner.run(t.Context()))
	equal(t, "events of the other hook", pageSize+1, len(stored(r, queues())))
	equal(t, "expiries", 0, len(stored(r, expiries())))
	must(t, r.Remove(t.Context(), store.LocalAdmin(), second.ID))
	must(t, cleaner.run(t.Context()))
	equal(t, "records", 0, len(stored(r, queues()))+len(stored(r, states())))
}

func testClicks(t *testing.T, r *rig) {
	_, receiver := r.addHook(api.LinkClicks)
	link := r.create(t.Context(), 1, time.Time{})[0].ID
	click := func(n int, bot bool) {
		for range n {
			r.Store.Click(link, time.Now(), store.Visitor{Bot: bot})
		}
		r.Store.FlushClicks(t.Context())
	}
	counts := func() (all []store.Clicks) {
		for _, e := range r.round() {
			equal(t, "by link", map[uint64]store.Clicks{link: e.Clicks.Total}, e.Clicks.ByLink)
			all = append(all, e.Clicks.Total)
		}
		return all
	}
	click(3, false)
	click(1, true)
	equal(t, "at first", []store.Clicks{{People: 3, Bots: 1}}, counts())
	click(2, false)
	equal(t, "within the minute", nil, counts())

	receiver.AnswerWith(http.StatusServiceUnavailable)
	for range 3 {
		r.skip(clicksInterval)
		equal(t, "while the receiver is down", []store.Clicks{{People: 2}}, counts()[:1])
		click(5, false)
	}
	receiver.AnswerWith(http.StatusOK)
	r.skip(clicksInterval)
	equal(t, "when it is back", []store.Clicks{{People: 2}}, counts())
	r.skip(clicksInterval)
	equal(t, "a minute later", []store.Clicks{{People: 15}}, counts())
	r.skip(clicksInterval)
	equal(t, "with no clicks", nil, counts())
}

func TestClicksOfManyLinks(t *testing.T) {
	var c Clicks
	counts := map[uint64]store.Clicks{}
	for link := range uint64(2 * maxClickedLinks) {
		counts[link] = store.Clicks{People: 1}
	}
	counts[7] = store.Clicks{People: 10}
	c.add(counts, time.Now())
	c.add(counts, time.Now())
	equal(t, "listed", maxClickedLinks, len(c.ByLink))
	equal(t, "the busiest", 20, c.ByLink[7].People)
	equal(t, "total", 2*(2*maxClickedLinks+9), c.Total.People)
}

func testExpiries(t *testing.T, r *rig) {
	ctx, admin := t.Context(), store.LocalAdmin()
	in := func(d time.Duration) time.Time { return time.Now().Add(d).UTC().Truncate(time.Second) }
	setExpiry := func(l *store.Link, at time.Time) {
		_, err := r.Store.Edit(ctx, admin, l.ID, func(l *store.Link) error {
			l.ExpiresAt = at
			return nil
		})
		must(t, err)
	}
	r.create(ctx, 1, in(-time.Hour))
	older := r.create(ctx, 1, in(time.Hour))[0]
	r.addHook(api.LinkExpired)
	r.create(ctx, 1, in(-time.Hour)) // as an import may
	links := r.create(ctx, 5, in(2*time.Hour))
	setExpiry(links[1], in(4*time.Hour))
	setExpiry(links[2], time.Time{})
	_, err := r.Store.Delete(ctx, admin, links[3].ID)
	must(t, err)
	setExpiry(links[4], in(-time.Hour))

	for hour, want := range [][]uint64{{links[4].ID}, {older.ID}, {links[0].ID}, nil, {links[1].ID}, nil} {
		r.skip(clusterDelay)
		equal(t, fmt.Sprint("after hour ", hour), want, linksOf(r.round()))
		r.skip(time.Hour)
	}
	equal(t, "the schedule", 0, len(stored(r, expiries())))
}

func testInterruptedWork(t *testing.T, r *rig) {
	r.addHook(api.LinkCreated, api.LinkChanged)
	importing, _ := r.StartImport(t.Context(), store.LocalAdmin())
	link := r.create(importing, 30, time.Time{})[0]
	bulk, err := r.Store.StartBulk(t.Context(), store.LocalAdmin(), store.BulkRequest{Kind: store.BulkPatch})
	must(t, err)
	must(t, bulk.Apply(t.Context(), []store.BulkEdit{{Link: *link, Edit: func(l *store.Link) error {
		l.Title = "New"
		return nil
	}}}))
	equal(t, "events while the work may go on", 0, len(r.round()))
	r.skip(abandonedAfter)
	got := map[api.EventType][]store.BulkID{}
	for _, e := range r.round() {
		got[e.Type] = append(got[e.Type], e.Bulk)
	}
	equal(t, "events", map[api.EventType][]store.BulkID{api.BulkImported: {0}, api.BulkChanged: {bulk.ID()}}, got)
}

func newFileRig(t *testing.T) *rig {
	log := slog.New(slog.DiscardHandler)
	return newRig(t, openFile(t, log), log)
}

func TestNoHookCostsNothing(t *testing.T) {
	r := newFileRig(t)
	h, _ := r.addHook()
	must(t, r.Remove(t.Context(), store.LocalAdmin(), h.ID))
	r.addHook(api.LinkDead, api.BackupFailed) // No write of a link concerns this one.
	ctx := t.Context()
	equal(t, "allocations", 0, testing.AllocsPerRun(1000, func() {
		if r.Recorder(ctx) != nil {
			t.Fatal("there is a recorder")
		}
	}))
}

// fullDisk refuses transactions, as an engine on a full disk does.
type fullDisk struct{ store.Engine }

func (fullDisk) UpdateRecords(context.Context, store.RecordUpdate) error { return store.ErrFull }

func TestFullDisk(t *testing.T) {
	r := newFileRig(t)
	_, receiver := r.addHook()
	r.create(t.Context(), 1, time.Time{})
	full, err := store.New(fullDisk{r.engine}, r.Log)
	must(t, err)
	r.Store = full
	r.BackupFailed(t.Context(), errors.New("no room"))
	equal(t, "the event that could not be stored", "no room", (<-r.sent).Error)

	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		for ctx.Err() == nil {
			_ = r.deliver(ctx)
		}
	})
	receiver.Await(2)
	time.Sleep(pollInterval * 3 / 2)
	stop()
	running.Wait()
	equal(t, "requests while no result can be stored", 2, len(receiver.Requests()))
}

func TestFailuresAreNamedWithoutTheAddress(t *testing.T) {
	r := newFileRig(t)
	elsewhere, redirecting, rude := hooktest.NewReceiver(t), hooktest.NewReceiver(t), hooktest.NewReceiver(t)
	redirecting.Answer(func(w http.ResponseWriter, _ hooktest.Request) {
		w.Header().Set("Location", elsewhere.URL)
		w.WriteHeader(http.StatusTemporaryRedirect)
	})
	rude.Answer(func(w http.ResponseWriter, request hooktest.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			fmt.Fprintln(conn, request.Target)
			conn.Close()
		}
	})
	for address, want := range map[string]string{
		redirecting.URL: "the receiver answered 307 Temporary Redirect, and redirects are not followed",
		rude.URL:        "the receiver gave no valid answer",
		strings.Replace(elsewhere.URL, "http", "https", 1):       "the receiver speaks plain HTTP, but its address starts with https://",
		"http://" + testbed.FreeAddress(t) + hooktest.SecretPath: "the connection failed: connection refused",
	} {
		h, err := r.Add(t.Context(), store.LocalAdmin(), api.NewHook{URL: address})
		must(t, err)
		delivery, err := r.Test(t.Context(), store.LocalAdmin(), h.ID)
		must(t, err)
		equal(t, address, want, delivery.Error)
	}
	equal(t, "requests that were redirected", 0, len(elsewhere.Requests()))
}
