package server

import (
	"runtime"
	"time"
)

// yield lets the other requests that have arrived be handled before this one goes on. A busy
// server then sends its answers in bursts, which wake a proxy or a network device once
// and not for each answer. On a quiet server it returns at once.
//
// Other work that never rests keeps the core for 10 ms at a time, and a request that
// yields would wait for it twice. So after a long wait, no request yields for a while.
func (t *ConnTable) yield() {
	const longWait, pause = 5 * time.Millisecond, 100 * time.Millisecond
	start := t.now()
	if start < time.Duration(t.yieldsResume.Load()) {
		return
	}
	runtime.Gosched()
	if end := t.now(); end-start > longWait {
		t.yieldsResume.Store(int64(end + pause))
	}
}
