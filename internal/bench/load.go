//go:build linux

package main

import (
	"bufio"
	_ "embed"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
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

// browserRequest returns a browser's request as a handler gets it.
func browserRequest() *http.Request {
	return must(http.ReadRequest(bufio.NewReader(strings.NewReader("GET / HTTP/1.1\r\nHost: localhost\r\n" + browserHeaders + "\r\n"))))
}

// duel reports the ratio of our server to another.
func (b *bench) duel(what string, ours, theirs *process, l load, rounds int) *score {
	scores := b.takeTurns([]*process{ours, theirs}, l, rounds)
	report(what, "%s  %v, against %v", scores[0].against(scores[1]), scores[0], scores[1])
	return scores[0]
}

// takeTurns loads servers in turn, of which the first is ours.
func (b *bench) takeTurns(servers []*process, l load, rounds int) []*score {
	turn := func(p *process) tally {
		l := l
		l.refused = l.refused && p == servers[0]
		return b.runWrk(p, l)
	}
	if !l.distinct {
		alternate(servers, 1, turn) // This maps the file and fills the caches.
	}
	return alternate(servers, rounds, turn)
}

// alternate gives each server some turns. The idle ones are stopped, so that work which
// a server puts off is done in its own turns.
func alternate(servers []*process, rounds int, turn func(*process) tally) (scores []*score) {
	for _, p := range servers {
		p.signal(syscall.SIGSTOP)
		defer p.signal(syscall.SIGCONT)
		scores = append(scores, new(score))
	}
	for round := range rounds {
		for i := range servers {
			side := (i + round) % len(servers)
			scores[side].add(turn(servers[side]))
			servers[side].signal(syscall.SIGSTOP)
		}
	}
	return scores
}

// drive adds one turn to a server's score.
func (b *bench) drive(p *process, l load, s *score) { s.add(b.runWrk(p, l)) }

// runWrk loads a server for one turn. The server is stopped until the load is ready.
func (b *bench) runWrk(p *process, l load) tally {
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
	return tally{
		requests: requests, faults: p.diskFaults() - faults, busy: p.processorTime() - busy,
		elapsed: time.Duration(micros) * time.Microsecond, p99: time.Duration(p99) * time.Microsecond,
	}
}
