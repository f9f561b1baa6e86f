// Package conformance_test checks the program and its files against other projects'
// own code: Pebble, and the types of Kubernetes. It is a module of its own, so that
// those stay out of the program's go.mod.
package conformance_test

import (
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"shorten/deploy/internal/deploytest"
	"shorten/internal/testbed"
)

func TestMain(m *testing.M) {
	// Pebble dawdles and rejects good nonces unless told otherwise.
	os.Setenv("PEBBLE_VA_NOSLEEP", "1")
	os.Setenv("PEBBLE_WFE_NONCEREJECT", "0")
	m.Run()
}

const ninetyDays = 90 * 24 * time.Hour

// A site adds the helpers of these tests to a deploytest.Site.
type site struct{ deploytest.Site }

func newSite(t *testing.T, program testbed.Program) site { return site{deploytest.NewSite(t, program)} }

func (s site) startWith(a *authority, flags ...string) *deploytest.Daemon {
	cmd := s.Program.Command(s.Flags(append(flags, "--acme-directory", a.directory)...)...)
	cmd.Env = append(cmd.Env, "SSL_CERT_FILE="+a.trustFile)
	return deploytest.Start(s.T, cmd, "listening")
}

func TestACME(t *testing.T) {
	t.Parallel()
	program := testbed.Build(t)
	for name, test := range map[string]func(*testing.T, site){
		"named hosts only":   testNamedHosts,
		"kept in the file":   testKeptInFile,
		"through port 80":    testHTTPChallenge,
		"renewal":            testRenewal,
		"a failed challenge": testFailedChallenge,
		"wrong DNS":          testWrongDNS,
		"a rate limit":       testRateLimit,
		"a slow authority":   testSlowAuthority,
		"a broken authority": testBrokenAuthority,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newSite(t, program))
		})
	}
}

func testNamedHosts(t *testing.T, s site) {
	a := newAuthority(t, testbed.FreeAddress(t), s.Secure, ninetyDays) // Only TLS-ALPN-01 can succeed.
	s.startWith(a, "--domain", "retired.example.com").Stop()
	server := s.startWith(a, "--domain", "Bücher.example", "--acme-email", "owner@example.com")
	v := deploytest.NewVisitor(t, a.roots)

	for _, name := range []string{"other.example.com", "www." + deploytest.Host, "retired.example.com", "127.0.0.1"} {
		if _, err := v.Handshake(s.Secure, name); err == nil {
			t.Errorf("%s has a certificate", name)
		}
	}
	deploytest.Expect(t, "orders for other hosts", a.orders.Load(), 0)
	for _, name := range []string{deploytest.Host, "xn--bcher-kva.example"} {
		deploytest.Expect(t, "names", v.Certificate(s.Secure, name).DNSNames, []string{name})
	}
	short := s.Run("add", "https://example.com/page", "--slug", "page")
	deploytest.Expect(t, "short URL", short, "https://"+deploytest.Host+":"+deploytest.PortOf(s.Secure)+"/page")
	deploytest.Expect(t, "visit", v.Get(short), deploytest.Answer{Status: 301, Proto: "HTTP/2.0", Location: "https://example.com/page"})

	server.Await("other.example.com")
	for _, unwanted := range []string{v.IP, "certificate authority"} {
		if strings.Contains(server.Log(), unwanted) {
			t.Errorf("the log holds %q", unwanted)
		}
	}
}

func testKeptInFile(t *testing.T, s site) {
	a := newAuthority(t, s.Plain, s.Secure, ninetyDays)
	server, v := s.startWith(a), deploytest.NewVisitor(t, a.roots)
	first := v.Certificate(s.Secure, deploytest.Host)
	backup := filepath.Join(t.TempDir(), "backup.db")
	s.Run("backup", backup)
	server.Stop()

	for _, s.DB = range []string{s.DB, backup} {
		server = s.startWith(a)
		deploytest.Expect(t, "serial number from "+s.DB, v.Certificate(s.Secure, deploytest.Host).SerialNumber.String(), first.SerialNumber.String())
		server.Stop()
	}
	deploytest.Expect(t, "orders", a.orders.Load(), 1)

	// The certificate of a trial must not outlive it.
	other := newAuthority(t, s.Plain, s.Secure, ninetyDays)
	s.startWith(other)
	deploytest.NewVisitor(t, other.roots).Certificate(s.Secure, deploytest.Host)
}

func testHTTPChallenge(t *testing.T, s site) {
	a := newAuthority(t, s.Plain, testbed.FreeAddress(t), ninetyDays) // Only HTTP-01 can succeed.
	s.startWith(a)
	v := deploytest.NewVisitor(t, a.roots)
	v.Certificate(s.Secure, deploytest.Host)

	challenge := ":" + deploytest.PortOf(s.Plain) + "/.well-known/acme-challenge/unknown"
	deploytest.Expect(t, "an unknown token", v.Get("http://"+deploytest.Host+challenge).Status, http.StatusNotFound)
	deploytest.Expect(t, "another host", v.Get("http://other.example.com"+challenge).Status, http.StatusForbidden)
}

func testRenewal(t *testing.T, s site) {
	a := newAuthority(t, s.Plain, s.Secure, 8*time.Second)
	server := s.startWith(a)
	v := deploytest.NewVisitor(t, a.roots)
	first := v.Certificate(s.Secure, deploytest.Host)
	testbed.Eventually(t, "a renewal is ordered without a visit", func() bool { return a.orders.Load() > 1 })
	testbed.Eventually(t, "the new certificate is served", func() bool {
		next, err := v.Handshake(s.Secure, deploytest.Host)
		return err == nil && next.NotAfter.After(first.NotAfter)
	})

	refuse := func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Content-Type", "application/problem+json")
		w.WriteHeader(http.StatusForbidden)
		_, _ = io.WriteString(w, `{"type": "urn:ietf:params:acme:error:unauthorized", "detail": "the account is paused"}`)
		return true
	}
	a.intercept.Store(&refuse)
	server.Await("the account is paused")
}

func testFailedChallenge(t *testing.T, s site) {
	closed := testbed.FreeAddress(t)
	a := newAuthority(t, closed, closed, ninetyDays)
	server := s.startWith(a)
	if _, err := deploytest.NewVisitor(t, a.roots).Handshake(s.Secure, deploytest.Host); err == nil {
		t.Fatal("a certificate was issued without validation")
	}
	if !strings.Contains(server.Log(), "connection refused") {
		t.Error("the log lacks the authority's reason")
	}
}

func testWrongDNS(t *testing.T, s site) {
	closed := testbed.FreeAddress(t)
	a := newAuthority(t, closed, closed, ninetyDays)
	// Each order is one failed validation, and a restart makes autocert try at once.
	for _, orders := range []int32{2, 4, 4, 4} {
		server := s.startWith(a)
		_, _ = deploytest.NewVisitor(t, a.roots).Handshake(s.Secure, deploytest.Host)
		server.Await("the next order waits until")
		server.Stop()
		deploytest.Expect(t, "orders", a.orders.Load(), orders)
	}
	s.startWith(a, "--domain", "other.example.com")
	_, _ = deploytest.NewVisitor(t, a.roots).Handshake(s.Secure, "other.example.com")
	deploytest.Expect(t, "orders, with those of another host", a.orders.Load(), 6)
}

func testRateLimit(t *testing.T, s site) {
	// The limit strikes the directory, a new account or the order.
	for _, path := range []string{"/dir", "/sign-me-up", "/order-plz"} {
		a := newAuthority(t, s.Plain, s.Secure, ninetyDays)
		var refusals atomic.Int32
		limit := func(w http.ResponseWriter, r *http.Request) bool {
			if r.URL.Path != path {
				return false
			}
			refusals.Add(1)
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusTooManyRequests)
			_, _ = io.WriteString(w, `{"type": "urn:ietf:params:acme:error:rateLimited", "detail": "too many of these", "status": 429}`)
			return true
		}
		a.intercept.Store(&limit)
		for _, logged := range []string{"too many of these", "asked for a pause until"} {
			server := s.startWith(a)
			if _, err := deploytest.NewVisitor(t, a.roots).Handshake(s.Secure, deploytest.Host); err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
				t.Fatalf("%s: the handshake ended with %v", path, err)
			}
			server.Await(logged)
			server.Stop()
		}
		deploytest.Expect(t, "requests for "+path, refusals.Load(), 1)
	}
}

func testBrokenAuthority(t *testing.T, s site) {
	for logged, fail := range map[string]func(http.ResponseWriter, *http.Request) bool{
		"404 Not Found":     func(w http.ResponseWriter, _ *http.Request) bool { w.WriteHeader(http.StatusNotFound); return true },
		"502 Bad Gateway":   func(w http.ResponseWriter, _ *http.Request) bool { w.WriteHeader(http.StatusBadGateway); return true },
		"cannot be reached": func(http.ResponseWriter, *http.Request) bool { panic(http.ErrAbortHandler) },
	} {
		a := newAuthority(t, s.Plain, s.Secure, ninetyDays)
		a.intercept.Store(&fail)
		server := s.startWith(a)
		_, _ = deploytest.NewVisitor(t, a.roots).Handshake(s.Secure, deploytest.Host)
		server.Await(logged)
		server.Stop()
	}
}

func testSlowAuthority(t *testing.T, s site) {
	const longerThanAHandshake = 10 * time.Second
	a := newAuthority(t, s.Plain, s.Secure, ninetyDays)
	pause := sync.OnceFunc(func() { time.Sleep(longerThanAHandshake) })
	dawdle := func(http.ResponseWriter, *http.Request) bool { pause(); return false }
	a.intercept.Store(&dawdle)
	s.startWith(a)
	deploytest.Expect(t, "the first visit", deploytest.NewVisitor(t, a.roots).Get("https://"+deploytest.Host+":"+deploytest.PortOf(s.Secure)+"/-/health").Status, http.StatusOK)
}
