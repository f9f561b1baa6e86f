package server

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"shorten/internal/sorting"
	"shorten/internal/worker"
)

// connectionMemory is what all connections may hold for clients with no key.
// With the collector's slack and the program itself, that stays within 128 MB.
const connectionMemory = 40 << 20

type connLimits struct {
	header, transfer, idle time.Duration
	sweep                  time.Duration // how often time-outs are checked
	connections, memory    int
}

// A ConnTable holds the connections of all ports, so that slow, idle and greedy
// clients cannot use up the server. It closes those that time out. When there
// are too many, or they hold too much memory, it closes those that have held
// the most for the longest: an honest request is small or soon over.
type ConnTable struct {
	limits  connLimits
	started time.Time
	memory  atomic.Int64  // the sum of all conn.charged
	freeing chan struct{} // held by the one reader that frees memory, while the others queue

	mu   sync.Mutex // guards open
	open map[*conn]struct{}
}

// NewConnTable returns a table that fits within the process's limit of open files.
// The caller runs its Jobs.
func NewConnTable() *ConnTable {
	return newConnTable(connLimits{
		header: headerTimeout, transfer: transferTimeout, idle: idleTimeout, sweep: time.Second,
		connections: connectionsWithin(openFileLimit()), memory: connectionMemory,
	})
}

func newConnTable(limits connLimits) *ConnTable {
	return &ConnTable{limits: limits, started: time.Now(), freeing: make(chan struct{}, 1), open: map[*conn]struct{}{}}
}

// connectionsWithin leaves files for the data, PostgreSQL's pool, backups and commands.
func connectionsWithin(files int) int {
	const fewestReserved, fewestConnections = 48, 8
	reserved := max(files/4, fewestReserved)
	return min(max(files-reserved, fewestConnections), maxConnections)
}

func (t *ConnTable) now() time.Duration { return time.Since(t.started) }

func (t *ConnTable) add(c *conn) {
	c.awaitHeader()
	t.mu.Lock()
	t.open[c] = struct{}{}
	excess := len(t.open) - t.limits.connections
	t.mu.Unlock()

	if excess > 0 {
		victims := t.victims()
		excess += headroom(t.limits.connections)
		for _, victim := range victims[:min(excess, len(victims))] {
			victim.conn.abort()
		}
	}
	if t.overBudget() {
		c.waitForMemory()
	}
}

// headroom is how far below a limit the table goes, so that it need not rank
// its connections again for each newcomer.
func headroom(limit int) int { return limit / 16 }

func (t *ConnTable) remove(c *conn) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.open, c)
}

func (t *ConnTable) all() []*conn {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Collect(maps.Keys(t.open))
}

func (t *ConnTable) overBudget() bool { return t.memory.Load() > int64(t.limits.memory) }

// awaitMemory returns once the table is within its memory, or ctx has ended. It pauses
// before it closes anything: with no more being read, a mere burst of requests drains by itself.
func (t *ConnTable) awaitMemory(ctx context.Context) {
	const pause = 5 * time.Millisecond
	select {
	case t.freeing <- struct{}{}:
		defer func() { <-t.freeing }()
	case <-ctx.Done():
		return
	}
	for t.overBudget() && ctx.Err() == nil {
		time.Sleep(pause)
		t.freeMemory()
	}
}

// freeMemory closes connections until those that stay open fit.
func (t *ConnTable) freeMemory() {
	victims, staying := t.victims(), 0
	for _, victim := range victims {
		staying += victim.memory
	}
	if staying <= t.limits.memory {
		return
	}
	for _, victim := range victims {
		if staying <= t.limits.memory-headroom(t.limits.memory) {
			return
		}
		victim.conn.abort()
		staying -= victim.memory
	}
}

// A victim is a connection that may be closed to make room.
type victim struct {
	conn   *conn
	memory int
	burden float64
}

// victims returns the connections of clients with no key, in the order to close them.
func (t *ConnTable) victims() []victim {
	var victims []victim
	for _, c := range t.all() {
		c.mu.Lock()
		if !c.trusted {
			victims = append(victims, victim{c, c.charged, c.burden(t.now())})
		}
		c.mu.Unlock()
	}
	sorting.Stable(victims, func(a, b victim) int { return cmp.Compare(b.burden, a.burden) })
	return victims
}

// Jobs returns the table's background work, without which no connection times out.
func (t *ConnTable) Jobs() []worker.Job {
	return []worker.Job{{Name: "sweep connections", Every: t.limits.sweep, Run: t.sweep}}
}

// sweep closes the connections that have timed out.
func (t *ConnTable) sweep(context.Context) error {
	now := t.now()
	for _, c := range t.all() {
		c.mu.Lock()
		expired := c.expires <= now
		c.mu.Unlock()
		if expired {
			c.abort()
		}
	}
	return nil
}
