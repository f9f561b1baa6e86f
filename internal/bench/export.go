//go:build linux

package main

import "os/exec"

// exports compares each static export with that as JSON Lines. The time of a static one includes its report.
func (b *bench) exports() {
	db := b.plainDataset(b.links).db
	command := func(format string) *exec.Cmd {
		return exec.Command(b.program, "--db", db, "export", "--format", format)
	}
	baseline, peak := withPeakMemory(command("jsonl"))
	report("as jsonl", "%.1f s in %s", baseline.Seconds(), megabytes(peak))
	for _, format := range []string{"nginx", "caddy", "netlify", "html"} {
		took, peak := withPeakMemory(command(format))
		report("as "+format, "%.2fx the time  %.1f s in %s", took.Seconds()/baseline.Seconds(), took.Seconds(), megabytes(peak))
	}
}
