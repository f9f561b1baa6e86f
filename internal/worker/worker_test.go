package worker

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

// These tests run on synctest's clock, so their times are exact and take no time.

// A timeline notes what happens when.
type timeline struct {
	began  time.Time
	mu     sync.Mutex
	events []string
}

func newTimeline() *timeline { return &timeline{began: time.Now()} }

func (l *timeline) note(event string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.events = append(l.events, time.Since(l.began).String()+" "+event)
}

func (l *timeline) expect(t *testing.T, want ...string) {
	t.Helper()
	l.mu.Lock()
	defer l.mu.Unlock()
	if diff := cmp.Diff(want, l.events); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// lasting returns a job that runs until it is cancelled, and then needs a while to stop.
func (l *timeline) lasting(name string, toStop time.Duration) Job {
	return Job{Name: "lasting", AtStart: true, Run: func(ctx context.Context) error {
		l.note(name + " starts")
		<-ctx.Done()
		time.Sleep(toStop)
		l.note(name + " stops")
		return ctx.Err()
	}}
}

func quietWorker(leases Leases) *Worker {
	return New(Options{Log: slog.New(slog.DiscardHandler), Leases: leases})
}

func TestAJobRunsWhenItIsDue(t *testing.T) {
	for name, c := range map[string]struct {
		job  Job
		err  error
		want []string
	}{
		"at start":            {Job{AtStart: true}, nil, []string{"0s run", "3s run"}},
		"at intervals":        {Job{Every: 10 * time.Second}, nil, []string{"3s run", "10s run", "20s run"}},
		"alone with one node": {Job{OneNode: true}, nil, []string{"3s run"}},
		"after a failure":     {Job{AtStart: true, Every: 20 * time.Second}, errors.New("no room"), []string{"0s run", "20s run"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var log bytes.Buffer
				events, wake := newTimeline(), make(chan struct{}, 1)
				c.job.Name, c.job.Wake = "sweep", wake
				c.job.Run = func(context.Context) error {
					events.note("run")
					return c.err
				}
				w := New(Options{Log: slog.New(slog.NewTextHandler(&log, nil))})
				w.Start(t.Context(), c.job)
				time.Sleep(3 * time.Second)
				wake <- struct{}{}
				time.Sleep(22 * time.Second)
				w.Stop()
				time.Sleep(time.Minute)
				events.expect(t, c.want...)
				if logged := strings.Contains(log.String(), `job=sweep error="no room"`); logged != (c.err != nil) {
					t.Errorf("the log is %q", &log)
				}
			})
		})
	}
}

func TestJobsOutlastTheirStartAndStopInReverse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		events, w := newTimeline(), quietWorker(nil)
		slow := events.lasting("slow", time.Second)
		slow.StartWait = 10 * time.Second
		quick := Job{AtStart: true, StartWait: time.Hour, Run: func(context.Context) error {
			time.Sleep(2 * time.Second)
			return nil
		}}
		ctx, cancel := context.WithCancel(t.Context())
		w.Start(ctx, slow, quick, events.lasting("last", 5*time.Second))
		cancel()
		time.Sleep(8 * time.Second)
		w.Stop()
		events.expect(t, "0s slow starts", "12s last starts", "25s last stops", "26s slow stops")
	})
}

// A leaseTable is one lease, and a leaseClient is a node's way to it.
type leaseTable struct {
	sync.Mutex
	holder  *leaseClient
	expires time.Time
}

type leaseClient struct {
	table  *leaseTable
	cutOff bool // The table's lock guards it.
}

func (c *leaseClient) TakeLease(_ context.Context, _ string, term time.Duration) (bool, error) {
	c.table.Lock()
	defer c.table.Unlock()
	if c.cutOff {
		return false, errors.New("cut off")
	}
	if c.table.holder != c && time.Now().Before(c.table.expires) {
		return false, nil
	}
	c.table.holder, c.table.expires = c, time.Now().Add(term)
	return true, nil
}

func (c *leaseClient) ReleaseLease(context.Context, string) error {
	c.table.Lock()
	defer c.table.Unlock()
	if c.table.holder == c && !c.cutOff {
		c.table.expires = time.Time{}
	}
	return nil
}

func TestOneNodeAtATime(t *testing.T) {
	// Node a asks for the lease at 0 s, 3 s and so on, and b a second later. The event comes at 32 s.
	for name, c := range map[string]struct {
		toStop time.Duration
		event  func(a *Worker, client *leaseClient)
		want   []string
	}{
		"a stops":        {0, func(a *Worker, _ *leaseClient) { a.Stop() }, []string{"32s a stops", "34s b starts"}},
		"a stops slowly": {21 * time.Second, func(a *Worker, _ *leaseClient) { a.Stop() }, []string{"53s a stops", "55s b starts"}},
		"a is cut off": {0, func(_ *Worker, client *leaseClient) {
			client.table.Lock()
			defer client.table.Unlock()
			client.cutOff = true
		}, []string{"42s a stops", "46s b starts"}},
		"a's lease is taken away": {0, func(_ *Worker, client *leaseClient) {
			client.table.Lock()
			defer client.table.Unlock()
			client.table.holder = nil
		}, []string{"33s a stops", "45s a starts"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				events, table := newTimeline(), new(leaseTable)
				start := func(name string, client *leaseClient) *Worker {
					w, job := quietWorker(client), events.lasting(name, c.toStop)
					job.OneNode = true
					w.Start(t.Context(), job)
					return w
				}
				client := &leaseClient{table: table}
				a := start("a", client)
				defer a.Stop()
				time.Sleep(time.Second)
				defer start("b", &leaseClient{table: table}).Stop()
				time.Sleep(31 * time.Second)
				c.event(a, client)
				time.Sleep(time.Minute)
				events.expect(t, append([]string{"0s a starts"}, c.want...)...)
			})
		})
	}
}
