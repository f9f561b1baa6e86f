//go:build linux

package main

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// connections compares the server's processor time for a visitor who connects, sends one
// request and leaves. wrk would resume its TLS sessions, and does not speak HTTP/2.
func (b *bench) connections() {
	d := b.plainDataset(b.links)
	measure := func(what string, ours, bare *process, protocol func(*http.Protocols, bool)) {
		defer pinSelf(loadCore)()
		transport := &http.Transport{Protocols: new(http.Protocols), TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
		protocol(transport.Protocols, true)
		turn := func(p *process) tally { return b.visitOnceEach(p, transport, uniform(d.codes)) }
		servers := []*process{ours, bare}
		alternate(servers, 1, turn) // This maps the file.
		scores := alternate(servers, b.rounds, turn)
		our, their := scores[0].turns, scores[1].turns
		report(what, "%v the processor time  %.0f µs a visit, against %.0f µs", ratiosOf(our, their, costOf), costOf(our), costOf(their))
	}
	measure("HTTP", b.serve(d.db), b.baseline("redirect", destination(0)), (*http.Protocols).SetHTTP1)
	b.stopAll()
	ours, bare := b.serveHTTPS(d.db)
	measure("HTTPS with HTTP/1.1", ours, bare, (*http.Protocols).SetHTTP1)
	measure("HTTPS with HTTP/2", ours, bare, (*http.Protocols).SetHTTP2)
}

// visitOnceEach sends one turn of visits, each on a connection of its own.
func (b *bench) visitOnceEach(p *process, transport *http.Transport, code choice) (turn tally) {
	const atOnce = 16
	var visitors errgroup.Group
	visitors.SetLimit(atOnce)
	header := browserRequest().Header
	busy := p.processorTime()
	p.signal(syscall.SIGCONT)
	for start := time.Now(); time.Since(start) < b.turn; turn.requests++ {
		request := must(http.NewRequest(http.MethodGet, p.url+"/"+code(), nil))
		request.Header = header
		visitors.Go(func() error { return visitOnce(transport, request) })
	}
	check(visitors.Wait())
	time.Sleep(10 * time.Millisecond) // The server has yet to close the last connections.
	turn.busy = p.processorTime() - busy
	return turn
}

func visitOnce(transport *http.Transport, request *http.Request) error {
	conn, err := transport.NewClientConn(context.Background(), request.URL.Scheme, request.URL.Host)
	if err != nil {
		return err
	}
	defer conn.Close()
	response, err := conn.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusMovedPermanently {
		return fmt.Errorf("%s: %s", request.URL, response.Status)
	}
	return nil
}

// serveHTTPS starts our server and the bare handler, with the same certificate.
func (b *bench) serveHTTPS(db string) (ours, bare *process) {
	certificate, address := b.certificate(), freeAddress()
	ours = b.launch(pinned(serverCore, b.program, "serve", "--db", db, "--domain", "s.example.com",
		"--https-listen", address, "--http-listen", freeAddress(), "--tls-cert", certificate, "--tls-key", certificate), address)
	bare = b.baseline("tls", certificate)
	ours.url, bare.url = "https://"+ours.address, "https://"+bare.address
	return ours, bare
}

// certificate returns a file with a self-signed certificate and its key, which is of the
// kind that autocert makes.
func (b *bench) certificate() string {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{DNSNames: []string{"s.example.com"}, NotAfter: time.Now().Add(time.Hour)}
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))})
	text = append(text, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))})...)
	check(os.WriteFile(b.path("tls.pem"), text, 0o600))
	return b.path("tls.pem")
}
