package server

import (
	"context"
	"net/http"
	"time"

	"golang.org/x/crypto/acme"
	"golang.org/x/crypto/acme/autocert"

	"shorten/internal/service"
	"shorten/internal/target"
)

// Certificates returns a manager that gets and renews the certificates of the
// served domains from an ACME directory, and keeps them in the store.
func (s *Server) Certificates(directory, email string) *autocert.Manager {
	var hosts []string
	for _, d := range s.config.Domains {
		if d.Served {
			hosts = append(hosts, d.Host)
		}
	}
	allowed := autocert.HostWhitelist(hosts...)
	cache := certificateCache{s.Service, directory}
	transport := &authorityTransport{log: s.log, cache: cache, started: time.Now()}
	return &autocert.Manager{
		Prompt:     autocert.AcceptTOS,
		HostPolicy: func(ctx context.Context, host string) error { return allowed(ctx, target.Hostname(host)) },
		Cache:      cache,
		Client:     &acme.Client{DirectoryURL: directory, HTTPClient: &http.Client{Transport: transport}, RetryBackoff: retryDelay},
		Email:      email,
	}
}

// A certificateCache is an autocert.Cache in the store. It keeps the entries of each ACME
// directory apart, so that a certificate from a staging directory is not served after a
// switch to the real one.
type certificateCache struct {
	service   *service.Service
	directory string
}

func (c certificateCache) Get(ctx context.Context, name string) ([]byte, error) {
	data, err := c.service.Certificate(ctx, c.directory+" "+name)
	if err == nil && data == nil {
		return nil, autocert.ErrCacheMiss
	}
	return data, err
}

func (c certificateCache) Put(ctx context.Context, name string, data []byte) error {
	return c.service.SetCertificate(ctx, c.directory+" "+name, data)
}

func (c certificateCache) Delete(ctx context.Context, name string) error {
	return c.Put(ctx, name, nil)
}
