//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"syscall"
	"time"
)

// The parts in this file compare the program with the other builds that -versus
// names, such as one without some special path. Each gets its own copy of the data.

// builds calls start for the program, and then for each other build.
func (b *bench) builds(start func(build *bench, name string) *process) (servers []*process) {
	for i, program := range append([]string{b.program}, b.others...) {
		build := &bench{dir: b.dir, program: program}
		servers = append(servers, start(build, fmt.Sprint("build-", i)))
		b.running = append(b.running, build.running...)
	}
	return servers
}

func (b *bench) buildsOn(d dataset) []*process {
	return b.builds(func(build *bench, name string) *process {
		copyFile(d.db, b.path("%s.db", name))
		p := build.serveWithKey(b.path("%s.db", name))
		p.awaitIdle() // A build may have work to do on data in an older format.
		return p
	})
}

func (b *bench) race(what string, servers []*process, l load, rounds int) {
	scores := b.takeTurns(servers, l, rounds)
	report(what, "%v", scores[0])
	for i, other := range b.others {
		report("  to "+filepath.Base(other), "%s  against %v", scores[0].against(scores[i+1]), scores[i+1])
	}
}

func (b *bench) versusRedirects() {
	d := b.plainDataset(b.links)
	b.race("uniform codes", b.buildsOn(d), visits(uniform(d.codes), browserHeaders), b.rounds)
}

func (b *bench) versusCreates() {
	b.race("64 connections", b.buildsOn(b.plainDataset(b.links)), newLinks(64), b.rounds)
}

func (b *bench) versusLists() {
	servers := b.buildsOn(b.realisticDataset(b.links))
	for _, path := range []string{"links?q=unicorn", "links?q=zq-", "links?q=%E7%8C%AB", "links?tag=none", "links?sort=-title", "links?sort=url", "tags"} {
		var times []time.Duration
		for _, p := range servers {
			times = append(times, median(5, func() { p.get("/api/v1/" + path) }))
		}
		for i, other := range b.others {
			compare(path, times[0], "for "+filepath.Base(other), times[i+1])
		}
	}
}

func (b *bench) versusPostgres() {
	c := b.startCluster()
	defer c.stop()
	d := b.plainDataset(b.links)
	address := c.copyOf(d)
	servers := b.builds(func(build *bench, _ string) *process { return build.serveWithKey(address) })
	// Every code is asked for in turn, so that each cache holds them all.
	for _, p := range servers {
		for visited := (score{}); visited.requests < int64(len(d.codes)); {
			next := int(visited.requests)
			b.drive(p, visits(func() string { next++; return d.codes[next%len(d.codes)] }, browserHeaders), &visited)
		}
		p.signal(syscall.SIGSTOP)
	}
	b.race("cached redirects", servers, visits(uniform(d.codes), browserHeaders), b.rounds)
	for _, p := range servers {
		report("private memory, peak", "%s", megabytes(p.peak.Load()))
	}
}
