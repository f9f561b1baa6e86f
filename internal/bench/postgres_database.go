//go:build linux

package main

import (
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"shorten/store/postgres/pgtest"
)

// A cluster is a PostgreSQL whose data stays in the run's folder. It is not pinned to a
// core, so it shares both.
type cluster struct {
	*pgtest.Server
	bench   *bench
	scratch []string // the databases that end with the part
}

// startCluster must be followed by a call of stop.
func (b *bench) startCluster() *cluster {
	dir := b.path("postgres")
	check(os.MkdirAll(dir, 0o700))
	check(os.Chmod(b.dir, 0o711)) // Under root, PostgreSQL runs as another user.
	return &cluster{Server: must(pgtest.StartIn(dir, "shared_buffers=1GB", "max_wal_size=4GB")), bench: b}
}

func (c *cluster) stop() {
	c.bench.stopAll()
	defer c.Shutdown()
	for _, name := range c.scratch {
		c.drop(name)
	}
}

func (c *cluster) exec(database, format string, args ...any) {
	check(pgtest.Exec(c.Address(database), fmt.Sprintf(format, args...)))
}

func (c *cluster) drop(name string) {
	c.exec("postgres", "DROP DATABASE IF EXISTS %q WITH (FORCE)", name)
}

// create makes a database that ends with the part, and returns its address.
func (c *cluster) create(name, template string) string {
	c.drop(name)
	c.exec("postgres", "CREATE DATABASE %q TEMPLATE %q", name, template)
	c.scratch = append(c.scratch, name)
	return c.Address(name)
}

// load returns the name of a database with a dataset's links, which is kept for later runs.
func (c *cluster) load(d dataset) string {
	// A dataset that is generated anew has other codes, and so gets another database.
	name := fmt.Sprintf("%s-%08x", strings.TrimPrefix(filepath.Base(d.db), "copy-"), crc32.ChecksumIEEE([]byte(strings.Join(d.codes[:min(len(d.codes), 100)], ""))))
	if pgtest.Exec(c.Address(name), "SELECT") == nil {
		return name
	}
	// It gets its name last, so that a run which is interrupted leaves no half of one.
	address := c.create("loading", "template1")
	report("restore", "%.1f s", timed(func() { run(exec.Command(c.bench.program, "--db", address, "restore", d.db)) }).Seconds())
	c.exec("loading", "VACUUM ANALYZE")
	c.exec("postgres", "ALTER DATABASE loading RENAME TO %q", name)
	return name
}

// kept returns the address of a dataset's database, for a part that leaves its links as they were.
func (c *cluster) kept(d dataset) string { return c.Address(c.load(d)) }

// copyOf returns the address of a copy of a dataset's database.
func (c *cluster) copyOf(d dataset) string {
	address := c.create("scratch", c.load(d))
	c.exec("postgres", "CHECKPOINT") // It then reuses its log's files, as a database in service does.
	return address
}
