package deploy_test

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

	"shorten/internal/testbed"
)

const ninetyDays = 90 * 24 * time.Hour

// A site is a server with HTTPS of its own.
type site struct {
	t             *testing.T
	program       testbed.Program
	db            string
	secure, plain string // addresses
}

func newSite(t *testing.T, program testbed.Program) site {
	return site{t, program, filepath.Join(t.TempDir(), "shorten.db"), testbed.FreeAddress(t), testbed.FreeAddress(t)}
}

func (s site) flags(more ...string) []string {
	return append([]string{"serve", "--db", s.db, "--domain", host, "--https-listen", s.secure, "--http-listen", s.plain}, more...)
}

func (s site) startWith(a *authority, flags ...string) *daemon {
	cmd := s.program.Command(s.flags(append(flags, "--acme-directory", a.directory)...)...)
	cmd.Env = append(cmd.Env, "SSL_CERT_FILE="+a.trustFile)
	return start(s.t, cmd, "listening")
}

func (s site) run(args ...string) string {
	s.t.Helper()
	return s.program.Run(s.t, append([]string{"--db", s.db}, args...)...)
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
	a := newAuthority(t, testbed.FreeAddress(t), s.secure, ninetyDays) // Only TLS-ALPN-01 can succeed.
	s.startWith(a, "--domain", "retired.example.com").stop()
	server := s.startWith(a, "--domain", "Bücher.example", "--acme-email", "owner@example.com")
	v := newVisitor(t, a.roots)

	for _, name := range []string{"other.example.com", "www." + host, "retired.example.com", "127.0.0.1"} {
		if _, err := v.handshake(s.secure, name); err == nil {
			t.Errorf("%s has a certificate", name)
		}
	}
	expect(t, "orders for other hosts", a.orders.Load(), 0)
	for _, name := range []string{host, "xn--bcher-kva.example"} {
		expect(t, "names", v.certificate(s.secure, name).DNSNames, []string{name})
	}
	short := s.run("add", "https://example.com/page", "--slug", "page")
	expect(t, "short URL", short, "https://"+host+":"+portOf(s.secure)+"/page")
	expect(t, "visit", v.get(short), answer{Status: 301, Proto: "HTTP/2.0", Location: "https://example.com/page"})

	server.await("other.example.com")
	for _, unwanted := range []string{v.ip, "certificate authority"} {
		if strings.Contains(server.log(), unwanted) {
			t.Errorf("the log holds %q", unwanted)
		}
	}
}

func testKeptInFile(t *testing.T, s site) {
	a := newAuthority(t, s.plain, s.secure, ninetyDays)
	server, v := s.startWith(a), newVisitor(t, a.roots)
	first := v.certificate(s.secure, host)
	backup := filepath.Join(t.TempDir(), "backup.db")
	s.run("backup", backup)
	server.stop()

	for _, s.db = range []string{s.db, backup} {
		server = s.startWith(a)
		expect(t, "serial number from "+s.db, v.certificate(s.secure, host).SerialNumber.String(), first.SerialNumber.String())
		server.stop()
	}
	expect(t, "orders", a.orders.Load(), 1)

	// The certificate of a trial must not outlive it.
	other := newAuthority(t, s.plain, s.secure, ninetyDays)
	s.startWith(other)
	newVisitor(t, other.roots).certificate(s.secure, host)
}

func testHTTPChallenge(t *testing.T, s site) {
	a := newAuthority(t, s.plain, testbed.FreeAddress(t), ninetyDays) // Only HTTP-01 can succeed.
	s.startWith(a)
	v := newVisitor(t, a.roots)
	v.certificate(s.secure, host)

	challenge := ":" + portOf(s.plain) + "/.well-known/acme-challenge/unknown"
	expect(t, "an unknown token", v.get("http://"+host+challenge).Status, http.StatusNotFound)
	expect(t, "another host", v.get("http://other.example.com"+challenge).Status, http.StatusForbidden)
}

func testRenewal(t *testing.T, s site) {
	a := newAuthority(t, s.plain, s.secure, 8*time.Second)
	server := s.startWith(a)
	v := newVisitor(t, a.roots)
	first := v.certificate(s.secure, host)
	testbed.Eventually(t, "a renewal is ordered without a visit", func() bool { return a.orders.Load() > 1 })
	testbed.Eventually(t, "the new certificate is served", func() bool {
		next, err := v.handshake(s.secure, host)
		return err == nil && next.NotAfter.After(first.NotAfter)
	})

	refuse := func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Content-Type", "application/problem+json")
		w.WriteHeader(http.StatusForbidden)
		_, _ = io.WriteString(w, `{"type": "urn:ietf:params:acme:error:unauthorized", "detail": "the account is paused"}`)
		return true
	}
	a.intercept.Store(&refuse)
	server.await("the account is paused")
}

func testFailedChallenge(t *testing.T, s site) {
	closed := testbed.FreeAddress(t)
	a := newAuthority(t, closed, closed, ninetyDays)
	server := s.startWith(a)
	if _, err := newVisitor(t, a.roots).handshake(s.secure, host); err == nil {
		t.Fatal("a certificate was issued without validation")
	}
	if !strings.Contains(server.log(), "connection refused") {
		t.Error("the log lacks the authority's reason")
	}
}

func testWrongDNS(t *testing.T, s site) {
	closed := testbed.FreeAddress(t)
	a := newAuthority(t, closed, closed, ninetyDays)
	// Each order is one failed validation, and a restart makes autocert try at once.
	for _, orders := range []int32{2, 4, 4, 4} {
		server := s.startWith(a)
		_, _ = newVisitor(t, a.roots).handshake(s.secure, host)
		server.await("the next order waits until")
		server.stop()
		expect(t, "orders", a.orders.Load(), orders)
	}
	s.startWith(a, "--domain", "other.example.com")
	_, _ = newVisitor(t, a.roots).handshake(s.secure, "other.example.com")
	expect(t, "orders, with those of another host", a.orders.Load(), 6)
}

func testRateLimit(t *testing.T, s site) {
	// The limit strikes the directory, a new account or the order.
	for _, path := range []string{"/dir", "/sign-me-up", "/order-plz"} {
		a := newAuthority(t, s.plain, s.secure, ninetyDays)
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
			if _, err := newVisitor(t, a.roots).handshake(s.secure, host); err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
				t.Fatalf("%s: the handshake ended with %v", path, err)
			}
			server.await(logged)
			server.stop()
		}
		expect(t, "requests for "+path, refusals.Load(), 1)
	}
}

func testBrokenAuthority(t *testing.T, s site) {
	for logged, fail := range map[string]func(http.ResponseWriter, *http.Request) bool{
		"404 Not Found":     func(w http.ResponseWriter, _ *http.Request) bool { w.WriteHeader(http.StatusNotFound); return true },
		"502 Bad Gateway":   func(w http.ResponseWriter, _ *http.Request) bool { w.WriteHeader(http.StatusBadGateway); return true },
		"cannot be reached": func(http.ResponseWriter, *http.Request) bool { panic(http.ErrAbortHandler) },
	} {
		a := newAuthority(t, s.plain, s.secure, ninetyDays)
		a.intercept.Store(&fail)
		server := s.startWith(a)
		_, _ = newVisitor(t, a.roots).handshake(s.secure, host)
		server.await(logged)
		server.stop()
	}
}

func testSlowAuthority(t *testing.T, s site) {
	const longerThanAHandshake = 10 * time.Second
	a := newAuthority(t, s.plain, s.secure, ninetyDays)
	pause := sync.OnceFunc(func() { time.Sleep(longerThanAHandshake) })
	dawdle := func(http.ResponseWriter, *http.Request) bool { pause(); return false }
	a.intercept.Store(&dawdle)
	s.startWith(a)
	expect(t, "the first visit", newVisitor(t, a.roots).get("https://"+host+":"+portOf(s.secure)+"/-/health").Status, http.StatusOK)
}
