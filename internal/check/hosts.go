package check

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// HostInterval is the least time between the starts of two requests to a host.
const HostInterval = 250 * time.Millisecond

// longestPause bounds what a Retry-After may ask for.
const longestPause = 24 * time.Hour

// errPaused means that a host has asked for a longer pause than the caller can wait.
var errPaused = errors.New("the host has asked for a pause")

// Hosts paces the requests to each host. All the fetchers of a process share one, so
// that runs at the same time add up to no more. The zero value is ready for use.
type Hosts struct {
	mu     sync.Mutex
	byName map[string]*host // only those that are in use or must be waited for
}

type host struct {
	turn  chan struct{} // full while a request is under way
	users int           // guarded by Hosts.mu
	next  time.Time     // when a request may start; guarded by turn
}

// take waits until a host may be asked, and fails with errPaused if it has asked for
// a pause beyond maxWait. The caller must call done with the pause that the host asks for.
func (hs *Hosts) take(ctx context.Context, name string, interval, maxWait time.Duration) (done func(pause time.Duration), err error) {
	h := hs.join(name)
	select {
	case h.turn <- struct{}{}:
	case <-ctx.Done():
		hs.leave(name, h)
		return nil, ctx.Err()
	}
	wait := time.Until(h.next)
	if wait > max(maxWait, interval) {
		err = errPaused
	} else {
		err = sleep(ctx, wait)
	}
	if err != nil {
		<-h.turn
		hs.leave(name, h)
		return nil, err
	}
	started := time.Now()
	return func(pause time.Duration) {
		rest := max(pause, interval-time.Since(started))
		h.next = time.Now().Add(rest)
		<-h.turn
		time.AfterFunc(rest, func() { hs.leave(name, h) })
	}, nil
}

func (hs *Hosts) join(name string) *host {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	if hs.byName == nil {
		hs.byName = map[string]*host{}
	}
	h := hs.byName[name]
	if h == nil {
		h = &host{turn: make(chan struct{}, 1)}
		hs.byName[name] = h
	}
	h.users++
	return h
}

func (hs *Hosts) leave(name string, h *host) {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	h.users--
	if h.users == 0 {
		delete(hs.byName, name)
	}
}

// pauseOf returns how long an answer asks us to leave its host alone.
func pauseOf(response *http.Response) time.Duration {
	if response.StatusCode < http.StatusMultipleChoices {
		return 0
	}
	asked := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(asked, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(seconds)*time.Second, longestPause)
	}
	if until, err := http.ParseTime(asked); err == nil {
		return min(time.Until(until), longestPause)
	}
	if response.StatusCode == http.StatusTooManyRequests {
		return time.Second
	}
	return 0
}

func sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
