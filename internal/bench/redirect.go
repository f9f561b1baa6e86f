//go:build linux

package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"shorten/store"
	"shorten/store/bolt"
)

func (b *bench) redirects() {
	d := b.plainDataset(b.links)
	ours := b.serve(d.db)
	bare := b.baseline("redirect", destination(0))
	ours.get("/-/ready")
	time.Sleep(time.Second)
	report("private memory, idle", "%s", megabytes(ours.memory()))
	ours.end(syscall.SIGTERM)
	var peak int64
	measure := func(what string, l load, rounds int) {
		ours := b.serve(d.db)
		b.duel(what, ours, bare, l, rounds)
		ours.end(syscall.SIGTERM)
		peak = max(peak, ours.peak.Load())
		// Each load pays for its own clicks, and for no other's.
		withStore(d.db, func(st *store.Store, file *bolt.File) {
			rollups := 0
			check(file.EachRollup(func(store.Day, []byte) error {
				rollups++
				return nil
			}))
			report("", "%d rollups were written within it", rollups)
		})
		d = b.plainDataset(b.links)
	}
	measure("uniform codes", visits(uniform(d.codes), browserHeaders), 5*b.rounds)
	measure("skewed codes", visits(skewed(d.codes), browserHeaders), 5*b.rounds)
	report("private memory, peak", "%s", megabytes(peak))
	b.compareWithNginx()
}

// kinds times the redirects that are not the usual one.
func (b *bench) kinds() {
	d := b.plainDataset(b.links)
	ours := b.serve(d.db)
	bare := b.baseline("redirect", destination(0))
	b.duel("one viral link", ours, bare, visits(uniform(d.codes[:1]), browserHeaders), b.rounds)
	codes := uniform(d.codes)
	b.duel("no headers but Host", ours, bare, visits(codes, ""), b.rounds)
	for what, headers := range map[string]string{"misses, as text": "", "misses, as a page": browserHeaders} {
		misses := visits(func() string { return codes() + "x" }, headers)
		misses.refused = true
		b.duel(what, ours, bare, misses, b.rounds)
	}
	ours.end(syscall.SIGTERM)

	ours, bareTLS := b.serveHTTPS(d.db)
	b.duel("HTTPS", ours, bareTLS, visits(codes, browserHeaders), b.rounds)
	b.stopAll()

	long := "&data=" + strings.Repeat("0123456789", 200)
	for _, kind := range []struct {
		name  string
		count int
		link  func(int) *store.Link
	}{
		{"slugs", b.links, func(n int) *store.Link { return &store.Link{Code: slug(n), URL: destination(n)} }},
		{"rules", b.links, func(n int) *store.Link {
			return &store.Link{URL: destination(n), Options: store.Options{Rules: []store.Rule{
				{OS: []string{"ios"}, URL: destination(n + 1)}, {Language: []string{"de", "fr"}, URL: destination(n + 2)},
			}}}
		}},
		{"long-urls", max(b.links/10, 1), func(n int) *store.Link { return &store.Link{URL: destination(n) + long} }},
	} {
		d := b.dataset(kind.name, kind.count, kind.link)
		b.duel(kind.name, b.serve(d.db), b.baseline("redirect", kind.link(0).URL), visits(uniform(d.codes), browserHeaders), b.rounds)
		b.stopAll()
		check(os.Remove(d.db))
	}
}

// guards compares a server that checks all it can with one that trusts no proxy,
// and so cannot tell clients apart. Metrics cannot be turned off.
func (b *bench) guards() {
	d := b.plainDataset(b.links)
	copyFile(d.db, b.path("copy-unguarded.db"))
	blocklist := writeLines(b.path("blocklist"), 100_000, func(n int) string { return fmt.Sprintf("0.0.0.0 bad%d.example.net", n) })
	guarded := b.serve(d.db, "--blocklist", blocklist)
	open := b.serve(b.path("copy-unguarded.db"), "--trusted-proxy", "none")
	// While someone is past the limit, every visit has to be looked up in it.
	done := make(chan struct{})
	defer close(done)
	go guessForever(guarded, done)
	go guessForever(open, done)
	b.duel("limits and a blocklist", guarded, open, visits(uniform(d.codes), browserHeaders+"X-Forwarded-For: 203.0.113.7\r\n"), 3*b.rounds)
}

func guessForever(p *process, done <-chan struct{}) {
	for n := 0; ; n++ {
		select {
		case <-done:
			return
		case <-time.After(10 * time.Millisecond):
		}
		request := must(http.NewRequest(http.MethodGet, fmt.Sprintf("%s/x%05d", p.url, n%100_000), nil))
		request.Header.Set("X-Forwarded-For", "198.51.100.1")
		if response, err := http.DefaultTransport.RoundTrip(request); err == nil {
			_, _ = io.Copy(io.Discard, response.Body)
			response.Body.Close()
		}
	}
}

// starts times the way from exec to the first redirect.
func (b *bench) starts() {
	small := b.plainDataset(1)
	large := b.plainDataset(b.links)
	first := func(d dataset, end syscall.Signal, before func(*process)) time.Duration {
		var times []time.Duration
		for range 7 {
			var p *process
			times = append(times, timed(func() {
				p = b.serve(d.db)
				p.get("/" + d.codes[0])
			}))
			before(p)
			p.end(end)
		}
		return slices.Sorted(slices.Values(times[1:]))[3]
	}
	empty := first(small, syscall.SIGTERM, func(*process) {})
	compare("after a clean stop", first(large, syscall.SIGTERM, func(*process) {}), "with one link", empty)
	compare("after kill -9", first(large, syscall.SIGKILL, func(p *process) {
		b.drive(p, newLinks(64), new(score))
		b.drive(p, visits(uniform(large.codes), browserHeaders), new(score))
	}), "with one link", empty)
}
