package server

import (
	"io"
	"net/http"
	"time"
)

// LongTransfer lets a long transfer go on for as long as it makes progress. Each
// Read of the request's body and each Write gets the usual time-out anew.
type LongTransfer struct {
	w    http.ResponseWriter
	body io.Reader
}

// NewLongTransfer wraps a response, and the body of its request.
func NewLongTransfer(w http.ResponseWriter, r *http.Request) LongTransfer {
	// Work on the server may take long, and each transfer sets its own limit.
	if c, ok := connOf(r); ok {
		c.suspendTimeout()
	}
	setDeadlines(w, time.Time{})
	return LongTransfer{w, r.Body}
}

func (p LongTransfer) control() *http.ResponseController { return http.NewResponseController(p.w) }

func (p LongTransfer) Read(b []byte) (int, error) {
	_ = p.control().SetReadDeadline(time.Now().Add(transferTimeout))
	n, err := p.body.Read(b)
	if err == nil || err == io.EOF {
		_ = p.control().SetReadDeadline(time.Time{})
	}
	return n, err
}

func (p LongTransfer) Write(b []byte) (int, error) {
	_ = p.control().SetWriteDeadline(time.Now().Add(transferTimeout))
	n, err := p.w.Write(b)
	if err == nil {
		err = p.control().Flush()
	}
	if err == nil {
		_ = p.control().SetWriteDeadline(time.Time{})
	}
	return n, err
}

// Done puts a time-out back on what remains of the exchange.
func (p LongTransfer) Done() { setDeadlines(p.w, time.Now().Add(transferTimeout)) }
