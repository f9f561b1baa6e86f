//go:build linux

package main

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"shorten/internal/testbed"
)

//go:embed load.lua
var script []byte

// A load is requests that differ in one place.
type load struct {
	template    string // with %s at that place
	next        func() string
	connections int
	refused     bool // every answer of ours is meant to be an error
	distinct    bool // no request may be sent twice
}

const browserHeaders = "User-Agent: " + testbed.BrowserAgent + "\r\n" +
	"Accept: text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,*/*;q=0.8\r\n" +
	"Accept-Language: en-GB,en;q=0.9\r\nAccept-Encoding: gzip, deflate, br, zstd\r\n" +
	"Referer: https://news.example.org/\r\nUpgrade-Insecure-Requests: 1\r\n" +
	"Sec-Fetch-Site: cross-site\r\nSec-Fetch-Mode: navigate\r\nSec-Fetch-Dest: document\r\n"

func visits(code choice, headers string) load {
	return load{template: "GET /%s HTTP/1.1\r\nHost: localhost\r\n" + headers + "\r\n", next: code, connections: 64}
}

func newLinks(connections int) load {
	// The body's length is fixed, so that only one place differs.
	next := func() string {
		return fmt.Sprintf("url=https://www.example.com/articles/2027/%016x?utm_source=newsletter", rand.Uint64())
	}
	return load{
		template: fmt.Sprintf("POST / HTTP/1.1\r\nHost: localhost\r\nUser-Agent: curl/8.5.0\r\nAccept: */*\r\n"+
			"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: %d\r\n\r\n%%s", len(next())),
		next: next, connections: connections, distinct: true,
	}
}

// A score adds up a server's turns.
type score struct {
	requests      int64
	faults        int
	elapsed, busy time.Duration
	p99s          []time.Duration
}

func (s *score) rate() float64 { return float64(s.requests) / s.elapsed.Seconds() }

// p99 is that of the median turn.
func (s *score) p99() time.Duration { return slices.Sorted(slices.Values(s.p99s))[len(s.p99s)/2] }

func (s *score) String() string {
	return fmt.Sprintf("%.0f/s (p99 %s, worst turn %s, core %.0f%% busy, %d disk faults)",
		s.rate(), ms(s.p99()), ms(slices.Max(s.p99s)), 100*float64(s.busy)/float64(s.elapsed), s.faults)
}

// duel reports the ratio of our server to another.
func (b *bench) duel(what string, ours, theirs *process, l load, rounds int) *score {
	scores := b.takeTurns([]*process{ours, theirs}, l, rounds)
	report(what, "%.2fx  %v, against %v", scores[0].rate()/scores[1].rate(), scores[0], scores[1])
	return scores[0]
}

// takeTurns loads servers in turn, of which the first is ours. The idle ones are
// stopped, so that work which a server puts off is done in its own turns.
func (b *bench) takeTurns(servers []*process, l load, rounds int) (scores []*score) {
	for _, p := range servers {
		p.signal(syscall.SIGSTOP)
		scores = append(scores, new(score))
	}
	for round := -1; round < rounds; round++ { // The first maps the file and opens the caches.
		for turn := range servers {
			side := (turn + round + len(servers)) % len(servers)
			l := l
			l.refused = l.refused && side == 0
			b.drive(servers[side], l, scores[side])
			servers[side].signal(syscall.SIGSTOP)
			if round < 0 && !l.distinct {
				*scores[side] = score{}
			}
		}
	}
	for _, p := range servers {
		p.signal(syscall.SIGCONT)
	}
	return scores
}

func (b *bench) drive(p *process, l load, s *score) {
	const fastest = 200_000 // requests a second that a turn has lines for
	lines := int(b.turn.Seconds() * fastest)
	p.signal(syscall.SIGSTOP)
	check(os.WriteFile(b.path("load.lua"), script, 0o600))
	check(os.WriteFile(b.path("template"), []byte(l.template), 0o600))
	// Memory, not the disk: writing these back would slow the server's syncs.
	list := writeLines(fmt.Sprintf("/dev/shm/shorten-bench-%d", os.Getpid()), lines, func(int) string { return l.next() })
	defer os.Remove(list)
	busy, faults := p.processorTime(), p.diskFaults()
	p.signal(syscall.SIGCONT)
	out := run(pinned(loadCore, "wrk", "-t1", fmt.Sprint("-c", l.connections), fmt.Sprintf("-d%.0fs", b.turn.Seconds()),
		"--timeout", "10s", "-s", b.path("load.lua"), p.url, "--", b.path("template"), list))
	_, result, _ := strings.Cut(out, "result")
	var requests, micros, p99, broken, refused int64
	must(fmt.Sscan(result, &requests, &micros, &p99, &broken, &refused))
	if broken > 0 || l.refused && refused != requests || !l.refused && refused > 0 || l.distinct && requests > int64(lines) {
		check(fmt.Errorf("the answers are not what the load expects:\n%s", out))
	}
	s.requests += requests
	s.elapsed += time.Duration(micros) * time.Microsecond
	s.faults += p.diskFaults() - faults
	s.busy += p.processorTime() - busy
	s.p99s = append(s.p99s, time.Duration(p99)*time.Microsecond)
}
