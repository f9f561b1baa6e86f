package server

import (
	"context"
	"math"
	"net"
	"sync"
	"time"
)

// never is the expiry of a connection whose requests have deadlines of their own.
const never = time.Duration(math.MaxInt64)

// A conn is a client's connection. It knows when it times out and how much
// memory it may be holding, and leaves it to its ConnTable to act on both.
type conn struct {
	net.Conn // tcp, or TLS on top of it
	tcp      *net.TCPConn
	table    *ConnTable
	ctx      context.Context // ends when the table closes the connection
	cancel   context.CancelFunc

	mu       sync.Mutex    // guards the rest
	since    time.Duration // when the present wait or request began, on the table's clock
	heard    time.Duration // when something last arrived
	pausedAt time.Duration // when a wait for memory began, or 0
	expires  time.Duration
	idle     bool // nothing has arrived since the last answer
	requests int  // handlers that are running
	trusted  bool
	closed   bool // net/http is done with it, though handlers may still run
	meter    meter
	charged  int // this connection's share of the table's memory
}

// Read counts the memory for what has arrived, before net/http parses it.
func (c *conn) Read(b []byte) (int, error) {
	n, err := c.Conn.Read(b)
	if n == 0 {
		return 0, err
	}
	c.mu.Lock()
	c.meter.addPlaintext(b[:n], c.requests > 0)
	c.heard = c.table.now()
	// In HTTP/2, what arrives may be a mere ping.
	if c.idle && !c.meter.isHTTP2() {
		c.idle = false
		c.since = c.heard
		c.expires = c.heard + c.table.limits.header
	}
	if !c.unlockWhenAffordable() {
		return 0, net.ErrClosed
	}
	return n, err
}

// CloseWrite lets net/http deliver a refusal to a client that is still sending.
func (c *conn) CloseWrite() error {
	return c.Conn.(interface{ CloseWrite() error }).CloseWrite()
}

func (c *conn) Close() error {
	err := c.Conn.Close()
	c.table.remove(c)
	c.mu.Lock()
	defer c.unlock()
	c.closed = true
	return err
}

// abort closes the connection without waiting to say goodbye in TLS. Its memory
// counts until net/http and the handlers have noticed.
func (c *conn) abort() {
	c.cancel()
	c.tcp.Close()
	c.table.remove(c)
}

func (c *conn) beginRequest(cost int) {
	c.mu.Lock()
	defer c.unlock()
	c.idle = false
	c.requests++
	c.meter.beginStream(cost)
	if c.requests == 1 {
		c.startTimeout(c.table.limits.transfer)
	}
	if c.meter.isHTTP2() {
		c.expires = never
	}
}

func (c *conn) endRequest(cost int) {
	c.mu.Lock()
	defer c.unlock()
	c.requests--
	c.meter.endStream(cost)
	if c.requests > 0 {
		return
	}
	// The end of the answer has yet to be sent.
	if c.meter.isHTTP2() {
		c.startTimeout(c.table.limits.idle)
	} else if c.expires == never {
		c.startTimeout(c.table.limits.transfer)
	}
	if c.idle {
		c.forgetRequests()
	}
}

// becomeIdle is called when all answers are sent. In HTTP/2, the handler of a
// request that the client has cancelled may still be running.
func (c *conn) becomeIdle() {
	c.mu.Lock()
	defer c.unlock()
	c.idle = true
	if c.requests == 0 {
		c.startTimeout(c.table.limits.idle)
		c.forgetRequests()
	}
}

func (c *conn) forgetRequests() {
	c.trusted = false
	c.meter.forgetRequests()
}

func (c *conn) trust() {
	c.mu.Lock()
	defer c.unlock()
	c.trusted = true
}

// suspendTimeout turns the time-out off, for a wait that the server causes or that has a
// deadline of its own.
func (c *conn) suspendTimeout() {
	c.mu.Lock()
	defer c.unlock()
	c.expires = never
}

// awaitHeader gives the client the time for a request's header, or for a step of the TLS handshake.
func (c *conn) awaitHeader() {
	c.mu.Lock()
	defer c.unlock()
	c.startTimeout(c.table.limits.header)
}

func (c *conn) startTimeout(timeout time.Duration) {
	c.since = c.table.now()
	c.expires = c.since + timeout
}

// burden scores a connection, so that the table closes the highest when room is short. The
// score is its memory times how long it has held that. Time counts tenfold while the
// client is silent, which spares a large request that keeps arriving. The caller must hold
// c.mu.
func (c *conn) burden(now time.Duration) float64 {
	const headStart = 50 * time.Millisecond // so that size counts even among the newest
	if c.pausedAt != 0 {
		now = max(c.pausedAt, c.since)
	}
	age, silence := now-c.since, now-max(c.since, c.heard)
	// An HTTP/2 request is charged the worst case until its handler starts. Every client
	// has one such request for a moment, so the first does not count here.
	memory := c.charged - unpackedCost*min(c.meter.frames.wholeBlocks, 1)
	return float64(memory) * (headStart + age + 9*silence).Seconds()
}

// unlock brings the table's sum of memory up to date, and releases c.mu.
func (c *conn) unlock() {
	cost := 0
	gone := c.closed && c.requests == 0
	if !gone && !c.trusted {
		cost = c.meter.total()
	}
	if cost != c.charged {
		c.table.memory.Add(int64(cost - c.charged))
		c.charged = cost
	}
	c.mu.Unlock()
}

// unlockWhenAffordable unlocks, and then waits until the table is within its
// memory. It reports false if the table has closed this connection.
func (c *conn) unlockWhenAffordable() bool {
	trusted := c.trusted
	c.unlock()
	if !trusted && c.table.overBudget() {
		c.waitForMemory()
	}
	return c.ctx.Err() == nil
}

// waitForMemory blocks until the table has room. The connection does not age meanwhile,
// since the client did not cause the wait.
func (c *conn) waitForMemory() {
	c.mu.Lock()
	c.pausedAt = c.table.now()
	c.mu.Unlock()

	c.table.awaitMemory(c.ctx)

	c.mu.Lock()
	defer c.mu.Unlock()
	c.heard = c.table.now()
	c.since = min(c.since+c.heard-c.pausedAt, c.heard)
	c.pausedAt = 0
}
