package server

import (
	"io"
	"net/http"
	"time"

	"shorten/internal/service"
)

// A LongTransfer lets a request go on for as long as it makes progress. Each Read of the
// request's body and each Write gets the usual time-out anew.
type LongTransfer struct {
	w    http.ResponseWriter
	body io.Reader
}

// NewLongTransfer lifts a request's time-out until Done is called.
func NewLongTransfer(w http.ResponseWriter, r *http.Request) LongTransfer {
	// Work on the server may take long, and each transfer sets its own limit.
	if c, ok := connOf(r); ok {
		c.suspendTimeout()
	}
	setDeadlines(w, time.Time{})
	return LongTransfer{w, r.Body}
}

func (t LongTransfer) control() *http.ResponseController { return http.NewResponseController(t.w) }

func (t LongTransfer) Read(b []byte) (int, error) {
	_ = t.control().SetReadDeadline(time.Now().Add(transferTimeout))
	n, err := t.body.Read(b)
	if err == nil || err == io.EOF {
		_ = t.control().SetReadDeadline(time.Time{})
	}
	return n, err
}

func (t LongTransfer) Write(b []byte) (int, error) {
	_ = t.control().SetWriteDeadline(time.Now().Add(transferTimeout))
	n, err := t.w.Write(b)
	if err == nil {
		err = t.control().Flush()
	}
	if err == nil {
		_ = t.control().SetWriteDeadline(time.Time{})
	}
	return n, err
}

// Done puts a time-out back on what remains of the exchange.
func (t LongTransfer) Done() { setDeadlines(t.w, time.Now().Add(transferTimeout)) }

// sendLong answers with what write writes, for as long as that takes. It returns an
// error only if nothing has been sent. Since write goes on reading new data, the answer
// breaks off once the caller's rights end.
func (s *Server) sendLong(w http.ResponseWriter, r *http.Request, who service.Caller, write func(io.Writer) error) error {
	long := NewLongTransfer(w, r)
	defer long.Done()
	body := &watchedWriter{Writer: long}
	err := write(guardedWriter{body, func() error { return s.reconfirm(r, who) }})
	if err == nil {
		return nil
	}
	if !body.started {
		w.Header().Del("Content-Disposition")
		return err
	}
	if !body.failed {
		_ = s.Problem(err) // Problem logs the error.
	}
	// A cut connection shows the client that the answer is not whole.
	panic(http.ErrAbortHandler)
}

// reconfirm also tries the request's key again, whose secret may have been replaced.
func (s *Server) reconfirm(r *http.Request, who service.Caller) error {
	if _, err := s.Identify(r); err != nil {
		return err
	}
	return s.Reconfirm(r.Context(), who)
}

// A guardedWriter writes only while its guard returns no error.
type guardedWriter struct {
	io.Writer
	guard func() error
}

func (w guardedWriter) Write(p []byte) (int, error) {
	if err := w.guard(); err != nil {
		return 0, err
	}
	return w.Writer.Write(p)
}

// A watchedWriter tells whether an answer has begun, and whether its client has gone.
type watchedWriter struct {
	io.Writer
	started, failed bool
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.started, w.failed = true, err != nil
	return n, err
}
