//go:build linux

package main

import (
	"os/exec"
	"strings"
)

func (b *bench) wholeOnFile() { b.timeWhole(b.realisticDataset(b.links).db) }

// timeWhole times the commands that go through every link, once each and with no server.
// A figure for each link shows whether the time grows faster than the data.
func (b *bench) timeWhole(db string) {
	commands := []string{
		"ls --all", "ls --all --sort url", "ls --all --sort title", "ls --all --sort clicks --json",
		"export --format jsonl", "export --format csv", "export --format nginx", "export --format caddy",
		"export --format netlify", "export --format html",
		"replace example.org example.net --dry-run", "tag rename " + realisticTag(0) + " renamed", "tag rename renamed " + realisticTag(0),
	}
	if !strings.HasPrefix(db, "postgres") {
		commands = append(commands, "backup -", "verify")
	}
	for _, args := range commands {
		took, peak := withPeakMemory(exec.Command(b.program, append([]string{"--db", db}, strings.Fields(args)...)...))
		report(args, "%.1f µs a link  %.2f s in %s", took.Seconds()*1e6/float64(b.links), took.Seconds(), megabytes(peak))
	}
}
