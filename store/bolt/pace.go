package bolt

import (
	"runtime"
	"time"

	"shorten/internal/percore"
)

// A pacer lets long work share a core with visitors. While all its threads have work,
// Go looks at the network only every 10 ms, so a scan that merely yields would
// starve them.
type pacer struct {
	visits *percore.Counter
	seen   uint64
	since  time.Time
}

func (f *File) newPacer() *pacer {
	return &pacer{&f.readers.visits, f.readers.visits.Load(), time.Now()}
}

// rest sleeps for as long as the last visitors may have needed, and so not at
// all on a quiet server. The work keeps at least a quarter of the time.
func (p *pacer) rest() {
	const shortestStint, perVisit = time.Millisecond, 60 * time.Microsecond
	worked := time.Since(p.since)
	if worked < shortestStint {
		return
	}
	runtime.Gosched()
	visits := p.visits.Load()
	if needed := time.Duration(visits-p.seen) * perVisit; needed > shortestStint/4 {
		time.Sleep(min(needed, 3*worked))
	}
	p.seen, p.since = visits, time.Now()
}
