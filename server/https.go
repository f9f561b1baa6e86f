package server

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"golang.org/x/crypto/acme"
	"golang.org/x/crypto/acme/autocert"

	"shorten/store"
)

// Certificates are got and renewed by ACME, and kept in the store.
type Certificates struct{ *autocert.Manager }

// Certificates returns those of the served domains, from an ACME directory.
func (s *Server) Certificates(directory, email string) Certificates {
	var hosts []string
	for _, d := range s.config.Domains {
		if d.Served {
			hosts = append(hosts, d.Host)
		}
	}
	allowed := autocert.HostWhitelist(hosts...)
	return Certificates{&autocert.Manager{
		Prompt:     autocert.AcceptTOS,
		HostPolicy: func(ctx context.Context, host string) error { return allowed(ctx, hostname(host)) },
		Cache:      certificateCache{s.store, directory},
		Client:     &acme.Client{DirectoryURL: directory, HTTPClient: &http.Client{Transport: authorityLog{s.log}}},
		Email:      email,
	}}
}

// TLSConfig returns a configuration under which a host's first handshake waits for its certificate.
func (c Certificates) TLSConfig() *tls.Config {
	config := c.Manager.TLSConfig()
	config.GetCertificate = func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		start := time.Now()
		certificate, err := c.GetCertificate(hello)
		// The time-out is for slow clients, and this wait was ours.
		if err == nil && time.Since(start) > time.Second {
			err = hello.Conn.SetDeadline(time.Now().Add(headerTimeout))
		}
		return certificate, err
	}
	return config
}

// authorityLog is a transport that logs what autocert keeps to itself: why a
// challenge has failed, and that a renewal has.
type authorityLog struct{ log *slog.Logger }

func (a authorityLog) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		a.log.Warn("the certificate authority cannot be reached", "error", err)
		return nil, err
	}
	defer response.Body.Close()
	const largestAnswer = 1 << 20
	body, err := io.ReadAll(io.LimitReader(response.Body, largestAnswer))
	if err != nil {
		return nil, err
	}
	if reason := refusal(response, body); reason != "" {
		a.log.Warn("the certificate authority refuses", "reason", reason)
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// refusal returns the reason in an ACME problem or a failed authorization, if the answer is one.
func refusal(response *http.Response, body []byte) string {
	var answer struct {
		Type, Detail string
		Challenges   []struct{ Error struct{ Detail string } }
	}
	_ = json.Unmarshal(body, &answer) // A certificate is no JSON, nor is a gateway's error page.
	for _, challenge := range answer.Challenges {
		answer.Detail += challenge.Error.Detail
	}
	switch {
	case strings.HasSuffix(answer.Type, ":badNonce"): // Routine, and tried again at once.
		return ""
	case answer.Detail == "" && response.StatusCode >= http.StatusBadRequest:
		return response.Status
	}
	return answer.Detail
}

// certificateCache keeps each directory's apart, so that the certificate of a
// trial is not served for months after it.
type certificateCache struct {
	store     *store.Store
	directory string
}

func (c certificateCache) Get(ctx context.Context, name string) ([]byte, error) {
	data, err := c.store.Certificate(ctx, c.directory+" "+name)
	if err == nil && data == nil {
		return nil, autocert.ErrCacheMiss
	}
	return data, err
}

func (c certificateCache) Put(ctx context.Context, name string, data []byte) error {
	return c.store.SetCertificate(ctx, c.directory+" "+name, data)
}

func (c certificateCache) Delete(ctx context.Context, name string) error {
	return c.Put(ctx, name, nil)
}
