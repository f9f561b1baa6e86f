// Package checktest is a small internet on loopback, for tests of checks. Its names are
// known to its own resolver alone, so no test asks the system's or leaves the machine.
package checktest

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"time"

	"golang.org/x/net/dns/dnsmessage"

	"shorten/internal/check"
)

// Loopback returns the range of all its sites.
func Loopback() []netip.Prefix { return []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")} }

// An Internet is some sites and their names.
type Internet struct {
	t        testing.TB
	mu       sync.Mutex
	names    map[string]bool
	down     bool
	requests []*http.Request
}

// New returns an Internet with no sites, which ends with the test.
func New(t testing.TB) *Internet { return &Internet{t: t, names: map[string]bool{}} }

// Network returns what leads a fetcher here, at a pace that suits tests.
func (n *Internet) Network() check.Network {
	dial := func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		go n.answerQuestion(server)
		return client, nil
	}
	return check.Network{Resolver: &net.Resolver{PreferGo: true, Dial: dial}, HostInterval: time.Millisecond}
}

// Name makes a name resolve to 127.0.0.1.
func (n *Internet) Name(name string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.names[name+"."] = true
}

// Site starts a server under a name, and returns its URL with no slash at the end.
func (n *Internet) Site(name string, handler http.HandlerFunc) string {
	n.Name(name)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n.mu.Lock()
		n.requests = append(n.requests, r.Clone(context.Background()))
		n.mu.Unlock()
		w.Header().Set("Connection", "close") // A kept connection would outlast SetDown.
		handler(w, r)
	}))
	n.t.Cleanup(server.Close)
	return fmt.Sprintf("http://%s:%d", name, server.Listener.Addr().(*net.TCPAddr).Port)
}

// SetDown makes every name fail to resolve, as in an outage, or ends that.
func (n *Internet) SetDown(down bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.down = down
}

// Requests returns what the sites have been sent, in order.
func (n *Internet) Requests() []*http.Request {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.requests)
}

// Paths returns the paths of the Requests.
func (n *Internet) Paths() (paths []string) {
	for _, r := range n.Requests() {
		paths = append(paths, r.URL.Path)
	}
	return paths
}

// answerQuestion answers one question of DNS over a stream.
func (n *Internet) answerQuestion(conn net.Conn) {
	defer conn.Close()
	var length uint16
	if binary.Read(conn, binary.BigEndian, &length) != nil {
		return
	}
	packet := make([]byte, length)
	var message dnsmessage.Message
	if _, err := io.ReadFull(conn, packet); err != nil || message.Unpack(packet) != nil {
		return
	}
	question := message.Questions[0]
	n.mu.Lock()
	known := n.names[question.Name.String()] && !n.down
	n.mu.Unlock()
	message.Response, message.RecursionAvailable, message.Additionals = true, true, nil
	if !known {
		message.RCode = dnsmessage.RCodeNameError
	} else if question.Type == dnsmessage.TypeA {
		message.Answers = []dnsmessage.Resource{{
			Header: dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class},
			Body:   &dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}},
		}}
	}
	if packet, err := message.Pack(); err == nil {
		_, _ = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(packet))), packet...))
	}
}

// Pages is a site whose addresses say how to answer. The parameters are status, title,
// and any header, such as Location. A page with no title is empty.
func Pages(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	status := http.StatusOK
	_, _ = fmt.Sscan(query.Get("status"), &status)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	for name, values := range query {
		if name == http.CanonicalHeaderKey(name) {
			w.Header()[name] = values
		}
	}
	w.WriteHeader(status)
	if query.Has("title") {
		fmt.Fprintf(w, "<!doctype html><title>%s</title>", query.Get("title"))
	}
}
