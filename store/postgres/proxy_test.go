//go:build unix

package postgres

import (
	"net"
	"strings"
	"sync"
	"testing"
)

// A fate is what a proxy does with traffic.
type fate int

const (
	pass fate = iota
	cut       // closes every connection
	hang      // swallows everything, for good on the connections that it touches
	deaf      // as hang, but the database still hears the node
)

// A proxy stands between one node and the database.
type proxy struct {
	address string // the database's, by way of the proxy

	mu    sync.Mutex
	fate  fate
	conns []net.Conn
}

func newProxy(t *testing.T, host, address string) *proxy {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	ok(t, err)
	p := &proxy{address: strings.Replace(address, host, l.Addr().String(), 1)}
	t.Cleanup(func() {
		l.Close()
		p.set(cut)
	})
	go func() {
		for {
			node, err := l.Accept()
			if err != nil {
				return
			}
			db, err := net.Dial("tcp", host)
			if err != nil {
				node.Close()
				continue
			}
			p.mu.Lock()
			p.conns = append(p.conns, node, db)
			p.mu.Unlock()
			go p.copy(db, node, true)
			go p.copy(node, db, false)
		}
	}()
	return p
}

func (p *proxy) copy(to, from net.Conn, toDatabase bool) {
	buffer := make([]byte, 32<<10)
	for lost := false; ; {
		n, err := from.Read(buffer)
		p.mu.Lock()
		now := p.fate
		p.mu.Unlock()
		lost = lost || now == hang || now == deaf && !toDatabase
		if now == cut || err != nil && !lost {
			to.Close()
			from.Close()
		}
		if err != nil {
			return
		}
		if !lost {
			_, _ = to.Write(buffer[:n])
		}
	}
}

func (p *proxy) set(f fate) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fate = f
	if f == cut {
		for _, conn := range p.conns {
			conn.Close()
		}
		p.conns = nil
	}
}
