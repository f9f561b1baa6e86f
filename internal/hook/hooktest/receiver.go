// Package hooktest has a receiver of webhooks for tests.
package hooktest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"shorten/internal/api"
	"shorten/internal/testbed"
)

// SecretPath is the path of a Receiver's URL, which must show nowhere.
const SecretPath = "/hush-hush"

// A Request is what a Receiver has got.
type Request struct {
	Target string // the path and the query
	Header http.Header
	Body   string
}

// ID returns the ID of the request's event.
func (r Request) ID() string { return r.Header.Get(standardwebhooks.HeaderWebhookID) }

// A Receiver listens on loopback until its test ends. At first it takes every request.
type Receiver struct {
	Origin, URL string

	t        testing.TB
	mu       sync.Mutex
	requests []Request
	answer   func(http.ResponseWriter, Request)
}

// NewReceiver starts a Receiver.
func NewReceiver(t testing.TB) *Receiver {
	r := &Receiver{t: t}
	server := httptest.NewServer(http.HandlerFunc(r.receive))
	t.Cleanup(server.Close)
	r.Origin, r.URL = server.URL, server.URL+SecretPath
	return r
}

func (r *Receiver) receive(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return // The sender was killed.
	}
	got := Request{Target: request.RequestURI, Header: request.Header, Body: string(body)}
	r.mu.Lock()
	r.requests = append(r.requests, got)
	answer := r.answer
	r.mu.Unlock()
	if answer != nil {
		answer(w, got)
	}
}

// Answer sets how requests are answered from now on.
func (r *Receiver) Answer(answer func(http.ResponseWriter, Request)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

// AnswerWith gives all further requests one status.
func (r *Receiver) AnswerWith(status int) {
	r.Answer(func(w http.ResponseWriter, _ Request) { w.WriteHeader(status) })
}

// Requests returns all requests so far, whatever their answers were.
func (r *Receiver) Requests() []Request {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.requests)
}

// Await waits for at least n requests, and returns all so far.
func (r *Receiver) Await(n int) []Request {
	r.t.Helper()
	testbed.Eventually(r.t, "the receiver has its requests", func() bool { return len(r.Requests()) >= n })
	return r.Requests()
}

// Verify fails the test unless the request is signed with secret.
func Verify(t testing.TB, secret string, r Request) {
	t.Helper()
	verifier, err := standardwebhooks.NewWebhook(secret)
	if err == nil {
		err = verifier.Verify([]byte(r.Body), r.Header)
	}
	if err != nil {
		t.Fatalf("the signature of %s: %v", r.Body, err)
	}
}

// Events verifies requests in the format json, and decodes them.
func Events(t testing.TB, secret string, requests []Request) []api.Event {
	t.Helper()
	events := make([]api.Event, len(requests))
	for i, r := range requests {
		Verify(t, secret, r)
		if err := json.Unmarshal([]byte(r.Body), &events[i]); err != nil {
			t.Fatal(err)
		}
	}
	return events
}
