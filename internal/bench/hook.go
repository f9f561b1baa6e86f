//go:build linux

package main

import (
	"fmt"
	"os/exec"
	"time"
)

// hooks compares creates on a server whose one webhook has a dead receiver with those on
// a server that has no hook. The part versus-create compares the latter with other builds.
func (b *bench) hooks() {
	plain, hooked := b.path("unhooked.db"), b.path("hooked.db")
	original := b.plainDataset(b.links).db
	copyFile(original, plain)
	copyFile(original, hooked)
	run(exec.Command(b.program, "--db", hooked, "hook", "add", "http://"+freeAddress()))
	ours, theirs := b.serve(hooked), b.serve(plain)
	// A new hook's server reads all links once, for their expiries. That starts within a second.
	time.Sleep(time.Second)
	ours.awaitIdle()
	for _, connections := range []int{1, 64} {
		b.duel(fmt.Sprint("with a dead receiver, ", connections, " at once"), ours, theirs, newLinks(connections), b.rounds)
	}
	report("private memory, peak", "%s, against %s", megabytes(ours.peak.Load()), megabytes(theirs.peak.Load()))
}
