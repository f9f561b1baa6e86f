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
		equal(t, "the ID of a retry", r.round()[0].ID, first.ID)
	}
	if gaps[0] > firstRetry || gaps[len(gaps)-1] < longestRetry/2 || r.Now().Sub(first.At) < retryFor {
		t.Errorf("the waits were %v", gaps)
	}
	h := r.firstHook()
	equal(t, "dropped", h.Dropped, 1)
	equal(t, "listed", len(h.Deliveries), listedDeliveries)
	equal(t, "attempts", h.Deliveries[0].Attempt, len(receiver.Requests()))
	equal(t, "error", h.Deliveries[0].Error, "the receiver answered 502 Bad Gateway")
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
	equal(t, "events left", len(left), 1)
	equal(t, "the link left", left[0].Value.Link, links[0].ID)
}

func testRetryAfter(t *testing.T, r *rig) {
	_, receiver := r.addHook()
	receiver.Answer(func(w http.ResponseWriter, _ hooktest.Request) {
		w.Header().Set("Retry-After", "1800")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	r.create(t.Context(), 5, time.Time{})
	equal(t, "attempts at first", len(r.round()), 1)
	receiver.AnswerWith(http.StatusNoContent)
	r.skip(20 * time.Minute)
	equal(t, "attempts too early", len(r.round()), 0)
	r.skip(10 * time.Minute)
	equal(t, "attempts in time", len(r.round()), 5)
	equal(t, "failing since", r.firstHook().FailingSince, nil)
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
	equal(t, "deliveries of the hook that was cut short", len(r.firstHook().Deliveries), 0)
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
	equal(t, "dropped and left", int(r.firstHook().Dropped)+len(left), 5*290)
	equal(t, "the newest", left[len(left)-1].Value.Link, last[len(last)-1].ID)

	r.round()
	r.skip(retryFor + time.Minute)
	r.round()
	r.create(t.Context(), 2, time.Time{})
	must(t, cleaner.run(t.Context()))
	equal(t, "events left after a day of failures", len(stored(r, queues())), 2+1) // One has a retry of its own.
}

func testDayWithoutServer(t *testing.T, r *rig) {
	_, receiver := r.addHook()
	receiver.AnswerWith(http.StatusInternalServerError)
	r.create(t.Context(), 3, time.Time{})
	r.round()
	receiver.AnswerWith(http.StatusOK)
	r.skip(3 * retryFor)
	must(t, (&cleaner{Manager: r.Manager, limit: maxQueued}).run(t.Context()))
	equal(t, "attempts", len(r.round()), 3)
}

func testRemovedHook(t *testing.T, r *rig) {
	first, _ := r.addHook()
	second, _ := r.addHook(api.LinkCreated)
	cleaner := &cleaner{Manager: r.Manager, limit: maxQueued}
	r.create(t.Context(), pageSize+1, time.Now().Add(time.Hour).Truncate(time.Second))
	must(t, r.Remove(t.Context(), store.LocalAdmin(), first.ID))
	must(t, cleaner.run(t.Context()))
	equal(t, "events of the other hook", len(stored(r, queues())), pageSize+1)
	equal(t, "expiries", len(stored(r, expiries())), 0)
	must(t, r.Remove(t.Context(), store.LocalAdmin(), second.ID))
	must(t, cleaner.run(t.Context()))
	equal(t, "records", len(stored(r, queues()))+len(stored(r, states())), 0)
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
			equal(t, "by link", e.Clicks.ByLink, map[uint64]store.Clicks{link: e.Clicks.Total})
			all = append(all, e.Clicks.Total)
		}
		return all
	}
	click(3, false)
	click(1, true)
	equal(t, "at first", counts(), []store.Clicks{{People: 3, Bots: 1}})
	click(2, false)
	equal(t, "within the minute", counts(), nil)

	receiver.AnswerWith(http.StatusServiceUnavailable)
	for range 3 {
		r.skip(clicksInterval)
		equal(t, "while the receiver is down", counts()[:1], []store.Clicks{{People: 2}})
		click(5, false)
	}
	receiver.AnswerWith(http.StatusOK)
	r.skip(clicksInterval)
	equal(t, "when it is back", counts(), []store.Clicks{{People: 2}})
	r.skip(clicksInterval)
	equal(t, "a minute later", counts(), []store.Clicks{{People: 15}})
	r.skip(clicksInterval)
	equal(t, "with no clicks", counts(), nil)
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
	equal(t, "listed", len(c.ByLink), maxClickedLinks)
	equal(t, "the busiest", c.ByLink[7].People, 20)
	equal(t, "total", c.Total.People, 2*(2*maxClickedLinks+9))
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
		equal(t, fmt.Sprint("after hour ", hour), linksOf(r.round()), want)
		r.skip(time.Hour)
	}
	equal(t, "the schedule", len(stored(r, expiries())), 0)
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
	equal(t, "events while the work may go on", len(r.round()), 0)
	r.skip(abandonedAfter)
	got := map[api.EventType][]store.BulkID{}
	for _, e := range r.round() {
		got[e.Type] = append(got[e.Type], e.Bulk)
	}
	equal(t, "events", got, map[api.EventType][]store.BulkID{api.BulkImported: {0}, api.BulkChanged: {bulk.ID()}})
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
	equal(t, "allocations", testing.AllocsPerRun(1000, func() {
		if r.Recorder(ctx) != nil {
			t.Fatal("there is a recorder")
		}
	}), 0)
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
	equal(t, "the event that could not be stored", (<-r.sent).Error, "no room")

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
	equal(t, "requests while no result can be stored", len(receiver.Requests()), 2)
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
		equal(t, address, delivery.Error, want)
	}
	equal(t, "requests that were redirected", len(elsewhere.Requests()), 0)
}
