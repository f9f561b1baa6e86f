package deploytest

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"shorten/internal/testbed"
)

// A Visitor has an address of its own, and finds every host on loopback.
type Visitor struct {
	t     *testing.T
	Roots *x509.CertPool
	IP    string
}

// NewVisitor returns a visitor who trusts roots.
func NewVisitor(t *testing.T, roots *x509.CertPool) Visitor { return Visitor{t, roots, "127.0.0.2"} }

// Dial connects to the port of an address on loopback.
func (v Visitor) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(v.IP)}}
	return dialer.DialContext(ctx, network, "127.0.0.1:"+PortOf(address))
}

// Handshake returns the verified certificate that address shows for name.
func (v Visitor) Handshake(address, name string) (*x509.Certificate, error) {
	tcp, err := v.Dial(v.t.Context(), "tcp", address)
	Must(v.t, err)
	Must(v.t, tcp.SetDeadline(time.Now().Add(time.Minute)))
	conn := tls.Client(tcp, &tls.Config{RootCAs: v.Roots, ServerName: name})
	defer conn.Close()
	if err := conn.Handshake(); err != nil {
		return nil, err
	}
	return conn.ConnectionState().PeerCertificates[0], nil
}

// Certificate is Handshake for one that must succeed.
func (v Visitor) Certificate(address, name string) *x509.Certificate {
	v.t.Helper()
	certificate, err := v.Handshake(address, name)
	Must(v.t, err)
	return certificate
}

// An Answer is a response with its body read.
type Answer struct {
	Status                int
	Proto, Location, Body string
}

// Send makes a request, with headers written as "Name: value".
func (v Visitor) Send(method, url, body string, headers ...string) Answer {
	v.t.Helper()
	a, err := v.Try(method, url, body, headers...)
	Must(v.t, err)
	return a
}

// Try is Send for a request whose connection may fail.
func (v Visitor) Try(method, url, body string, headers ...string) (Answer, error) {
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	Must(v.t, err)
	request.Header.Set("User-Agent", testbed.BrowserAgent)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	client := testbed.Client()
	client.Transport = &http.Transport{DialContext: v.Dial, TLSClientConfig: &tls.Config{RootCAs: v.Roots}, ForceAttemptHTTP2: true}
	defer client.CloseIdleConnections()
	response, err := client.Do(request)
	if err != nil {
		return Answer{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return Answer{response.StatusCode, response.Proto, response.Header.Get("Location"), string(text)}, err
}

// Get is Send for a GET.
func (v Visitor) Get(url string, headers ...string) Answer {
	v.t.Helper()
	return v.Send(http.MethodGet, url, "", headers...)
}
