package server

import (
	"log"
	"net/http"
	"regexp"
	"strings"
	"time"
)

// logged runs a handler and writes a line to the access log. The line leaves out the
// query, which may hold a key or a sign-in ticket.
func (h *Handler) logged(next http.HandlerFunc, w http.ResponseWriter, r *http.Request) {
	recorder := &statusRecorder{w, http.StatusOK}
	start := time.Now()
	next(recorder, r)
	h.log.Info("request", "method", r.Method, "path", r.URL.Path[:min(len(r.URL.Path), 300)],
		"status", recorder.status, "duration", time.Since(start))
}

// A statusRecorder remembers the status of a response, for the access log.
type statusRecorder struct {
	http.ResponseWriter
	status int
}

func (r *statusRecorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *statusRecorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

var peerAddress = regexp.MustCompile(`(\d+\.\d+\.\d+\.\d+|\[[0-9a-fA-F:.]+(%[^\]]+)?\]):\d+`)

// httpLogWriter passes on what net/http logs, without its visitors' addresses,
// and at a bounded rate.
type httpLogWriter struct{ *Server }

func (l httpLogWriter) Write(line []byte) (int, error) {
	if l.httpLog.Allow() {
		l.log.Warn(strings.TrimSpace(peerAddress.ReplaceAllString(string(line), "a client")))
	}
	return len(line), nil
}

func (s *Server) errorLog() *log.Logger { return log.New(httpLogWriter{s}, "", 0) }
