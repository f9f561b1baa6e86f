//go:build linux

package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

func (b *bench) creates() {
	d := b.plainDataset(b.links)
	report("file, beyond the URLs", "%.0f bytes a link", float64(must(os.Stat(d.db)).Size()-d.urlBytes)/float64(b.links))
	os.Remove(b.path("baseline.db"))
	ours := b.serve(d.db)
	theirs := b.baseline("bbolt", b.path("baseline.db"))
	one := b.duel("1 connection", ours, theirs, newLinks(1), b.rounds)
	many := b.duel("64 connections", ours, theirs, newLinks(64), b.rounds)
	report("private memory, peak", "%s", megabytes(ours.peak.Load()))

	const count = 10_000
	next := newLinks(1).next
	took := median(5, func() {
		var urls strings.Builder
		for range count {
			fmt.Fprintln(&urls, strings.TrimPrefix(next(), "url="))
		}
		add := pinned(loadCore, b.program, "--db", d.db, "add", "-")
		add.Stdin = strings.NewReader(urls.String())
		run(add)
	})
	report("add - with 10,000 URLs", "%.2fx the HTTP rate  %.0f/s", count/took.Seconds()/many.rate(), count/took.Seconds())
	ours.end(syscall.SIGTERM)
	added := one.requests + many.requests + 6*count
	urlBytes := d.urlBytes + added*int64(len(next())-len("url="))
	report("file after that", "%.0f bytes a link", float64(must(os.Stat(d.db)).Size()-urlBytes)/float64(int64(b.links)+added))
}
