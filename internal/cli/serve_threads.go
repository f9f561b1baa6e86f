package cli

import (
	"net/http"
	"os"
	"runtime"
	"sync"
	"time"
)

// On a machine with one core, Go runs one thread. That is the quickest way to redirect,
// but it keeps all visitors waiting during a sync or any long work, whereas the system
// shares a core promptly between two threads. So a second one runs while there is such work.
// With PostgreSQL the waits are on the network, and a second thread would only shrink the batches.
type secondThread struct {
	mu       sync.Mutex // guards the rest
	running  bool
	requests int
	idle     *time.Timer
}

// secondThreadLingers spares a series of requests the pause that each change of threads costs.
const secondThreadLingers = 250 * time.Millisecond

// withSecondThread wraps a handler whose requests may sync or take long.
func withSecondThread(next http.Handler) http.Handler {
	if runtime.GOMAXPROCS(0) > 1 || os.Getenv("GOMAXPROCS") != "" {
		return next
	}
	t := new(secondThread)
	t.idle = time.AfterFunc(secondThreadLingers, t.stopIfIdle)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.begin()
		defer t.end()
		next.ServeHTTP(w, r)
	})
}

func (t *secondThread) begin() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.requests++
	if !t.running {
		t.running = true
		runtime.GOMAXPROCS(2)
	}
}

func (t *secondThread) end() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.requests--
	if t.requests == 0 {
		t.idle.Reset(secondThreadLingers)
	}
}

func (t *secondThread) stopIfIdle() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.running && t.requests == 0 {
		t.running = false
		runtime.GOMAXPROCS(1)
	}
}
