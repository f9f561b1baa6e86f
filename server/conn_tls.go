package server

import (
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"sync"

	"golang.org/x/crypto/acme"
)

type certificateSource = func(*tls.ClientHelloInfo) (*tls.Certificate, error)

// UseTLS makes the port speak TLS, and lets the server that will serve it speak HTTP/2.
// The listener decrypts by itself, because it can meter only requests that it can
// read. To net/http they are therefore unencrypted, and Request.TLS is nil.
func (l *Listener) UseTLS(s *http.Server, certificate certificateSource) {
	s.Protocols = new(http.Protocols)
	s.Protocols.SetHTTP1(true)
	s.Protocols.SetUnencryptedHTTP2(true)
	l.errorLog = s.ErrorLog
	l.tlsConfig = &tls.Config{
		NextProtos: []string{"h2", "http/1.1", acme.ALPNProto},
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			// A host's first handshake waits for the authority, and the time-out is for slow clients.
			c := hello.Conn.(ciphertextConn).owner
			c.suspendTimeout()
			defer c.awaitHeader()
			return unlessClosed(hello, certificate)
		},
	}
}

// unlessClosed stops waiting for a certificate when the connection is closed, which autocert does not.
func unlessClosed(hello *tls.ClientHelloInfo, get certificateSource) (*tls.Certificate, error) {
	var certificate *tls.Certificate
	done := make(chan error, 1)
	go func() {
		var err error
		certificate, err = get(hello)
		done <- err
	}()
	select {
	case err := <-done:
		return certificate, err
	case <-hello.Context().Done():
		return nil, net.ErrClosed
	}
}

func (c *conn) startTLS(config *tls.Config, errorLog *log.Logger) {
	secure := tls.Server(ciphertextConn{c.tcp, c}, config)
	c.meter.tls = true
	c.Conn = tlsConn{secure, sync.OnceValue(func() error {
		err := secure.HandshakeContext(c.ctx)
		if err == nil {
			c.awaitHeader()
			return nil
		}
		if c.ctx.Err() == nil {
			errorLog.Printf("http: TLS handshake error from %s: %v", c.RemoteAddr(), err)
		}
		if notTLS, ok := errors.AsType[tls.RecordHeaderError](err); ok && notTLS.Conn != nil {
			_, _ = io.WriteString(notTLS.Conn, "HTTP/1.0 400 Bad Request\r\n\r\nThis port speaks HTTPS.\n")
		}
		return io.EOF
	})}
}

// A tlsConn does its handshake at the first read and not in Accept, so that a slow client
// holds up no other.
type tlsConn struct {
	*tls.Conn
	handshake func() error
}

func (c tlsConn) Read(b []byte) (int, error) {
	if err := c.handshake(); err != nil {
		return 0, err
	}
	return c.Conn.Read(b)
}

// A ciphertextConn lies beneath TLS, and charges its owner for what TLS buffers.
type ciphertextConn struct {
	net.Conn
	owner *conn
}

func (c ciphertextConn) Read(b []byte) (int, error) {
	n, err := c.Conn.Read(b)
	if n == 0 {
		return 0, err
	}
	c.owner.mu.Lock()
	c.owner.meter.addCiphertext(n)
	if !c.owner.unlockWhenAffordable() {
		return 0, net.ErrClosed
	}
	return n, err
}
