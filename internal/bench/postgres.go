//go:build linux

package main

import (
	"fmt"
	"os/exec"
	"strings"
	"time"

	"shorten/store/postgres/pgtest"
)

// postgres measures a node on PostgreSQL. The database is not pinned to a core, so it
// shares both.
func (b *bench) postgres() {
	database := must(pgtest.Start("shared_buffers=1GB", "max_wal_size=4GB"))
	defer func() {
		b.stopAll()
		check(database.Stop())
	}()
	d := b.plainDataset(b.links)
	address := must(database.NewDatabase())
	report("restore", "%.1f s", timed(func() { run(exec.Command(b.program, "--db", address, "restore", d.db)) }).Seconds())
	empty := must(database.NewDatabase())
	filled := must(database.NewDatabase())
	check(pgtest.Exec(empty, insertTable))
	check(pgtest.Exec(filled, fmt.Sprintf(`%s; INSERT INTO links (url) SELECT '%s' || n FROM generate_series(1, %d) n;
		CREATE UNIQUE INDEX ON links (hashtextextended(url, 0))`, insertTable, destination(0), b.links)))
	check(pgtest.Exec(filled, "VACUUM ANALYZE"))
	check(pgtest.Exec(address, "VACUUM ANALYZE"))
	check(pgtest.Exec(address, "CHECKPOINT")) // It then reuses its log's files, as a database in service does.

	node := b.serveWithKey(address)
	file := b.serve(d.db)
	timePage := b.signIn(node, address)
	var times []string
	for _, path := range append([]string{"/api/v1/links", "/-/links", "/-/links?q=unicorn"}, otherPages(d.codes[0], node.key)...) {
		times = append(times, fmt.Sprintf("%.40s %.0f", path, timePage(path).Seconds()*1000))
	}
	report("pages, in ms", "%s", strings.Join(times, ", "))
	// Creates go next, before there are clicks for the database to compact.
	b.duel("creates, to one INSERT each", node, b.baseline("postgres", empty+"&pool_max_conns=32"), newLinks(64), b.rounds)
	b.duel("the same, with links and URL index", node, b.baseline("postgres", filled+"&pool_max_conns=32"), newLinks(64), b.rounds)
	check(pgtest.Exec(address, "VACUUM ANALYZE"))
	b.duel("redirects, cold cache", node, file, visits(uniform(d.codes), browserHeaders), 3)
	cached := d.codes[:min(len(d.codes), 100_000)]
	for range 3 {
		b.drive(node, visits(uniform(cached), browserHeaders), new(score))
	}
	b.duel("cached redirects, to the file's", node, file, visits(uniform(cached), browserHeaders), 2*b.rounds)
	report("private memory, peak", "%s", megabytes(node.peak.Load()))
	b.stopAll()

	// The node starts cold, but for the most clicked links.
	node = b.serveWithKey(address)
	time.Sleep(5 * time.Second)
	b.plannedLoad(node, skewed(d.codes))
}
