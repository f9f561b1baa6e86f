package conformance_test

import (
	"crypto/x509"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/letsencrypt/pebble/v2/ca"
	"github.com/letsencrypt/pebble/v2/db"
	"github.com/letsencrypt/pebble/v2/va"
	"github.com/letsencrypt/pebble/v2/wfe"
	"github.com/miekg/dns"

	"shorten/deploy/internal/deploytest"
)

// An authority is Pebble, the test server of Let's Encrypt, on loopback.
type authority struct {
	directory string
	trustFile string         // vouches for the directory
	roots     *x509.CertPool // vouch for what it issues
	orders    atomic.Int32
	// intercept, once set, sees each request first, and reports whether it has answered.
	intercept atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
}

// newAuthority validates challenges at the ports of two addresses.
func newAuthority(t *testing.T, httpAddress, tlsAddress string, lifetime time.Duration) *authority {
	httpPort, _ := strconv.Atoi(deploytest.PortOf(httpAddress))
	tlsPort, _ := strconv.Atoi(deploytest.PortOf(tlsAddress))
	quiet, records := log.New(io.Discard, "", 0), db.NewMemoryStore()
	issuer := ca.New(quiet, records, "", "ecdsa", 0, 1, map[string]ca.Profile{"default": {ValidityPeriod: uint64(lifetime.Seconds())}})
	validator := va.New(quiet, httpPort, tlsPort, false, loopbackDNS(t), records)
	front := wfe.New(quiet, records, validator, issuer, nil, false, false, 1, 1)
	pebble := front.Handler()

	a := &authority{roots: x509.NewCertPool()}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept := a.intercept.Load(); intercept != nil && (*intercept)(w, r) {
			return
		}
		if r.URL.Path == "/order-plz" {
			a.orders.Add(1)
		}
		pebble.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	a.directory = server.URL + wfe.DirectoryPath
	a.trustFile = deploytest.WritePEM(t, filepath.Join(t.TempDir(), "trust.pem"), "CERTIFICATE", server.Certificate().Raw)
	a.roots.AddCert(issuer.GetRootCert(0).Cert)
	return a
}

// loopbackDNS returns the address of a name server that puts every host at 127.0.0.1.
func loopbackDNS(t *testing.T) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	deploytest.Must(t, err)
	t.Cleanup(func() { l.Close() })
	server := dns.Server{Listener: l, Handler: dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
		reply := new(dns.Msg).SetReply(query)
		if q := query.Question[0]; q.Qtype == dns.TypeA {
			reply.Answer = []dns.RR{&dns.A{Hdr: dns.RR_Header{Name: q.Name, Rrtype: q.Qtype, Class: q.Qclass}, A: net.IPv4(127, 0, 0, 1)}}
		}
		_ = w.WriteMsg(reply)
	})}
	go func() { _ = server.ActivateAndServe() }()
	return l.Addr().String()
}
