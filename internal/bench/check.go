//go:build linux

package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	checks "shorten/internal/check"
	"shorten/store"
)

const allowLoopback = "--fetch-allow=127.0.0.0/8"

// sites stands for many hosts, since it answers at every loopback address.
type sites struct {
	server          *http.Server
	port            int
	seen            []atomic.Bool // by the number of the page
	pages, requests atomic.Int64
}

func startSites(pages int, delay time.Duration) *sites {
	config := net.ListenConfig{Control: func(_, _ string, conn syscall.RawConn) error {
		return conn.Control(func(fd uintptr) { check(syscall.BindToDevice(int(fd), "lo")) })
	}}
	listener := must(config.Listen(context.Background(), "tcp4", ":0"))
	s := &sites{port: listener.Addr().(*net.TCPAddr).Port, seen: make([]atomic.Bool, pages)}
	s.server = &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/articles/"))
		s.requests.Add(1)
		if !s.seen[n].Swap(true) {
			s.pages.Add(1)
		}
		time.Sleep(delay)
		fmt.Fprintf(w, "<!doctype html><title>Article %d, on a site with a name</title><body>Its text.", n)
	})}
	go func() { _ = s.server.Serve(listener) }()
	return s
}

// linksTo returns data whose links lead to the sites' pages, on some hosts in turn.
// It holds their port, so it is not kept for later runs.
func (b *bench) linksTo(s *sites, hosts int) dataset {
	const name = "checked"
	defer os.Remove(b.path("%s-%d.db", name, len(s.seen)))
	defer os.Remove(b.path("%s-%d.codes", name, len(s.seen)))
	return b.dataset(name, len(s.seen), func(n int) *store.Link {
		host := n % hosts
		return &store.Link{URL: fmt.Sprintf("http://127.1.%d.%d:%d/articles/%d?utm_source=newsletter", host/250, host%250+1, s.port, n)}
	})
}

// checkPace times the command against what the pace of each host allows.
func (b *bench) checkPace() {
	const hosts, delay = 100, 100 * time.Millisecond
	links := min(b.links, 10_000)
	s := startSites(links, delay)
	defer s.server.Close()
	d := b.linksTo(s, hosts)
	took := timed(func() { run(pinned(serverCore, b.program, "check", "--db", d.db, allowLoopback)) })
	if s.pages.Load() != int64(links) {
		check(fmt.Errorf("%d of %d pages were requested", s.pages.Load(), links))
	}
	allowed := time.Duration((links-1)/hosts)*checks.HostInterval + delay
	compare(fmt.Sprintf("%d links on %d hosts", links, hosts), took, "that the pace allows", allowed)
}

// checkInBackground measures what a pass costs redirects, and then runs a whole one with a crash in it.
func (b *bench) checkInBackground() {
	const hosts, perSecond = 50_000, 5000
	s := startSites(b.links, 0)
	defer s.server.Close()
	d := b.linksTo(s, hosts)
	other := b.path("copy-unchecked.db")
	copyFile(d.db, other)
	ours := b.serve(d.db, "--check-every=7d", allowLoopback)
	b.duel("redirects during a pass", ours, b.serve(other), visits(uniform(d.codes), browserHeaders), 5*b.rounds)
	report("", "%d links were checked meanwhile", s.pages.Load())
	b.stopAll()

	// A short interval makes the same pass hurry.
	hurry := fmt.Sprintf("--check-every=%ds", max(b.links/perSecond, 1))
	var peak int64
	for _, goal := range []int{b.links / 2, b.links} {
		ours = b.serve(d.db, hurry, allowLoopback)
		s.await(goal)
		ours.end(syscall.SIGKILL)
		peak = max(peak, ours.peak.Load())
	}
	report("private memory of a pass, peak", "%s", megabytes(peak))
	report("requests repeated after kill -9", "%d, of %d", s.requests.Load()-s.pages.Load(), b.links)
	search := exec.Command(b.program, "ls", "--db", d.db, "article", "name")
	report("ls, searching the pages' titles", "%s", ms(timed(func() { run(search) })))
}

// await returns once this many pages have been requested.
func (s *sites) await(pages int) {
	const patience = time.Minute
	last, progressed := s.pages.Load(), time.Now()
	for ; last < int64(pages); time.Sleep(10 * time.Millisecond) {
		if now := s.pages.Load(); now > last {
			last, progressed = now, time.Now()
		}
		if time.Since(progressed) > patience {
			check(fmt.Errorf("the pass has stopped at %d links", last))
		}
	}
}
