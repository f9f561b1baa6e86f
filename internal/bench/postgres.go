//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
)

// loadPostgres only leaves realistic links in the run's folder, for the parts that read them.
func (b *bench) loadPostgres() {
	c := b.startCluster()
	defer c.stop()
	c.load(b.realisticDataset(b.links))
}

func (b *bench) pagesOnPostgres() {
	c := b.startCluster()
	defer c.stop()
	d := b.realisticDataset(b.links)
	b.timePages(c.kept(d), d.codes, cursorScan(d.db))
}

func (b *bench) wholeOnPostgres() {
	c := b.startCluster()
	defer c.stop()
	b.timeWhole(c.kept(b.realisticDataset(b.links)))
}

func (b *bench) createsOnPostgres() {
	c := b.startCluster()
	defer c.stop()
	empty, filled := c.create("empty", "template1"), c.create("filled", "template1")
	c.exec("empty", "%s", insertTable)
	c.exec("filled", `%s; INSERT INTO links (url) SELECT '%s' || n FROM generate_series(1, %d) n;
		CREATE UNIQUE INDEX ON links (hashtextextended(url, 0))`, insertTable, destination(0), b.links)
	c.exec("filled", "VACUUM ANALYZE")
	node := b.serveWithKey(c.copyOf(b.plainDataset(b.links)))
	b.duel("to one INSERT each", node, b.baseline("postgres", empty+"&pool_max_conns=32"), newLinks(64), b.rounds)
	b.duel("the same, with links and URL index", node, b.baseline("postgres", filled+"&pool_max_conns=32"), newLinks(64), b.rounds)
}

func (b *bench) redirectsOnPostgres() {
	c := b.startCluster()
	defer c.stop()
	d := b.plainDataset(b.links)
	node, file := b.serve(c.copyOf(d)), b.serve(d.db)
	b.duel("cold cache, to the file's", node, file, visits(uniform(d.codes), browserHeaders), 3)
	cached := visits(uniform(d.codes[:min(len(d.codes), 100_000)]), browserHeaders)
	for range 3 {
		b.drive(node, cached, new(score))
	}
	b.duel("cached, to the file's", node, file, cached, 2*b.rounds)
	report("private memory, peak", "%s", megabytes(node.peak.Load()))
}

// soakPostgres starts a node that is cold, but for the most clicked links.
func (b *bench) soakPostgres() {
	c := b.startCluster()
	defer c.stop()
	d := b.plainDataset(b.links)
	b.plannedLoad(b.serveWithKey(c.copyOf(d)), skewed(d.codes))
}

// missesOnPostgres times the visits that depend on some code being free.
func (b *bench) missesOnPostgres() {
	c := b.startCluster()
	defer c.stop()
	d := b.plainDataset(b.links)
	node := b.serveWithKey(c.copyOf(d), "--base-url", "http://localhost", "--base-url", "http://second.example")
	bare := b.baseline("redirect", destination(0))
	forwarding := fmt.Sprintf(`{"slug": "gh", "url": %q, "forward_path": true}`, destination(0))
	node.fetch(http.MethodPost, "/api/v1/links", forwarding, "Content-Type", "application/json").Body.Close()

	warm := func(l load) load {
		for range 2 {
			b.drive(node, l, new(score))
		}
		return l
	}
	codes := uniform(d.codes[:min(len(d.codes), 10_000)])
	cached := warm(visits(codes, browserHeaders))
	second := cached
	second.template = strings.Replace(cached.template, "Host: localhost", "Host: second.example", 1)
	unknown := func(code choice) load {
		l := visits(code, browserHeaders)
		l.refused = true
		return l
	}
	for _, kind := range []struct {
		name string
		load load
	}{
		{"unknown codes", unknown(func() string { return fmt.Sprintf("%08x", rand.Uint32()) })},
		{"unknown paths", unknown(func() string { return fmt.Sprintf("wp-%x/setup.php", rand.Uint32()) })},
		{"forwarded paths", visits(func() string { return fmt.Sprintf("gh/owner/%x", rand.Uint32()) }, browserHeaders)},
		{"another domain", second},
	} {
		yardstick, against := node, "a cached redirect"
		if kind.load.refused {
			yardstick, against = bare, "the bare handler"
		}
		var ours, theirs score
		warm(kind.load)
		for range b.rounds {
			b.drive(node, kind.load, &ours)
			b.drive(yardstick, cached, &theirs)
		}
		report(kind.name, "%s to %s  %v, against %v", ours.against(&theirs), against, &ours, &theirs)
	}
}
