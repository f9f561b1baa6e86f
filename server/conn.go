package server

import (
	"errors"
	"net"
	"os"
	"sync/atomic"
	"time"
)

// A conn hides the TCPConn's ReadFrom, which would go past its deadlines.
type conn struct {
	net.Conn
	reading, writing deadline
	listener         *listener
	active           atomic.Uint64 // when something last arrived or left
}

func (c *conn) touch() {
	if now := c.listener.accepted.Load(); c.active.Load() != now {
		c.active.Store(now)
	}
}

func (c *conn) Read(b []byte) (n int, err error) {
	if len(b) == 1 {
		c.reading.linger()
	}
	for again := true; again; again = c.reading.leave(err) {
		if !c.reading.enter() {
			return 0, os.ErrDeadlineExceeded
		}
		n, err = c.Conn.Read(b)
	}
	c.touch()
	return n, err
}

func (c *conn) Write(b []byte) (written int, err error) {
	c.touch()
	for again := true; again; again = c.writing.leave(err) {
		if !c.writing.enter() {
			return written, os.ErrDeadlineExceeded
		}
		var n int
		n, err = c.Conn.Write(b[written:])
		written += n
	}
	return written, err
}

func (c *conn) SetReadDeadline(t time.Time) error  { return c.reading.set(t) }
func (c *conn) SetWriteDeadline(t time.Time) error { return c.writing.set(t) }
func (c *conn) SetDeadline(t time.Time) error      { return errors.Join(c.reading.set(t), c.writing.set(t)) }

// CloseWrite lets net/http deliver a refusal to a client that is still sending.
func (c *conn) CloseWrite() error { return c.Conn.(*net.TCPConn).CloseWrite() }

func (c *conn) Close() error {
	c.listener.mu.Lock()
	delete(c.listener.open, c)
	c.listener.mu.Unlock()
	return c.Conn.Close()
}
