package server

import (
	"errors"
	"os"
	"sync"
	"time"
)

// A deadline of reads or of writes. net/http moves them eight times a request,
// and the runtime's timers make that a twentieth of a redirect. So the socket's
// own deadline is only ever moved closer, and set anew if it turns out early.
type deadline struct {
	arm func(time.Time) error

	mu      sync.Mutex // guards the rest
	wanted  time.Time
	armed   time.Time // what the socket has
	armedAt time.Time
	waiting int // calls under way

	lingering *time.Timer // made when first needed
	woken     chan struct{}
}

func (d *deadline) set(t time.Time) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.lingering != nil && d.lingering.Stop() {
		d.woken <- struct{}{}
	}
	if d.wanted = t; d.waiting > 0 {
		return d.tighten()
	}
	return nil
}

func (d *deadline) tighten() error {
	if d.wanted.IsZero() || !d.armed.IsZero() && !d.wanted.Before(d.armed) {
		return nil
	}
	return d.rearm()
}

func (d *deadline) rearm() error {
	d.armed, d.armedAt = d.wanted, time.Now()
	return d.arm(d.armed)
}

// linger holds back the read of one byte by which net/http learns that a client
// has left. Most handlers end sooner, and a deadline then stops it, with no system call made.
func (d *deadline) linger() {
	const patience = 100 * time.Millisecond
	d.mu.Lock()
	if !d.wanted.IsZero() {
		d.mu.Unlock()
		return
	}
	if d.lingering == nil {
		d.woken = make(chan struct{}, 1)
		d.lingering = time.AfterFunc(patience, func() { d.woken <- struct{}{} })
	} else {
		d.lingering.Reset(patience)
	}
	d.mu.Unlock()
	<-d.woken
}

// enter starts a call, unless the deadline is known to have passed.
func (d *deadline) enter() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.wanted.IsZero() && d.wanted.Before(d.armedAt) {
		return false
	}
	_ = d.tighten() // The call itself reports a closed socket.
	d.waiting++
	return true
}

// leave ends a call, and reports whether it timed out too early.
func (d *deadline) leave(err error) (again bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.waiting--
	if !errors.Is(err, os.ErrDeadlineExceeded) || !d.wanted.IsZero() && !time.Now().Before(d.wanted) {
		return false
	}
	return d.rearm() == nil
}
