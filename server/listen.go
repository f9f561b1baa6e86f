package server

import (
	"context"
	"crypto/tls"
	"log"
	"net"
	"net/http"
	"time"
)

// The time-outs and sizes that docs/security.md states.
const (
	headerTimeout   = 10 * time.Second
	transferTimeout = 60 * time.Second
	idleTimeout     = 120 * time.Second
	maxHeader       = 128 << 10 // room for the longest URL, escaped in a query
	maxConnections  = 2048
)

// A Listener is a TCP port whose connections count towards the limits of a ConnTable.
type Listener struct {
	*net.TCPListener
	table *ConnTable

	// These are set on a port that speaks TLS.
	tlsConfig *tls.Config
	errorLog  *log.Logger
}

// Listen opens a port. Serve it with an http.Server from Server.HTTPServer.
func (t *ConnTable) Listen(address string) (*Listener, error) {
	// The time-outs find dead peers, so keep-alive probes would only cost system calls.
	l, err := (&net.ListenConfig{KeepAlive: -1}).Listen(context.Background(), "tcp", address)
	if err != nil {
		return nil, err
	}
	return &Listener{TCPListener: l.(*net.TCPListener), table: t}, nil
}

// Accept returns the next connection, and closes others if it needs their room.
func (l *Listener) Accept() (net.Conn, error) {
	tcp, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	c := &conn{Conn: tcp, tcp: tcp, table: l.table}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	if l.tlsConfig != nil {
		c.startTLS(l.tlsConfig, l.errorLog)
	}
	l.table.add(c)
	return c, nil
}

// HTTPServer returns an http.Server that tells the connections of a Listener
// what they are doing, so that their ConnTable can time them out. The server's
// own time-outs stay unset, since they would move several timers for each redirect.
func (s *Server) HTTPServer(handler http.Handler) *http.Server {
	const smallestFrameLimit = 16 << 10
	return &http.Server{
		Handler:        trackRequests(handler),
		MaxHeaderBytes: maxHeader,
		HTTP2: &http.HTTP2Config{
			MaxConcurrentStreams: 100,
			MaxReadFrameSize:     smallestFrameLimit, // Each connection keeps a buffer of this size.
			WriteByteTimeout:     transferTimeout,
		},
		ErrorLog: s.errorLog(),
		ConnContext: func(ctx context.Context, c net.Conn) context.Context {
			if s.config.Local {
				ctx = markPeer(ctx, c)
			}
			return context.WithValue(ctx, connKey{}, c)
		},
		ConnState: func(accepted net.Conn, state http.ConnState) {
			if c, ok := accepted.(*conn); ok && state == http.StateIdle {
				c.becomeIdle()
			}
		},
	}
}

// connKey is the context key of a request's connection.
type connKey struct{}

// connOf returns the connection of a request, if that came through a Listener.
func connOf(r *http.Request) (*conn, bool) {
	c, ok := r.Context().Value(connKey{}).(*conn)
	return c, ok
}

func trackRequests(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c, ok := connOf(r)
		if !ok {
			next.ServeHTTP(w, r)
			return
		}
		cost := 0
		if r.ProtoMajor == 2 {
			// Requests share the connection, so each needs a deadline and an account of its own.
			setDeadlines(w, time.Now().Add(c.table.limits.transfer))
			cost = streamCost(r)
		}
		c.beginRequest(cost)
		defer c.endRequest(cost)
		next.ServeHTTP(w, r)
	})
}

func setDeadlines(w http.ResponseWriter, deadline time.Time) {
	control := http.NewResponseController(w)
	// These fail only if the connection is closed, which the next read or write reports.
	_ = control.SetReadDeadline(deadline)
	_ = control.SetWriteDeadline(deadline)
}

// Trust says that a request comes from a key holder. Until it is answered, its
// connection is neither charged for what it sends nor closed to make room.
func Trust(r *http.Request) {
	if c, ok := connOf(r); ok {
		c.trust()
	}
}
