//go:build linux

package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"strings"
)

func (b *bench) commandsOnFile() {
	d := b.realisticDataset(b.links)
	b.timeCommands(d.db, d.codes[len(d.codes)/2])
}

func (b *bench) commandsOnPostgres() {
	c := b.startCluster()
	defer c.stop()
	d := b.realisticDataset(b.links)
	b.timeCommands(c.kept(d), d.codes[len(d.codes)/2])
}

// timeCommands times what a person waits for, with a server and without.
func (b *bench) timeCommands(db, code string) {
	// A # stands for a number that differs in each run.
	commands := []string{
		"add https://example.org/#", "add --slug slug# https://example.org/", "ls", "ls unicorn", "ls --sort clicks", "ls --sort url",
		"show CODE", "edit CODE --title t#", "edit CODE --tag t#", "undo CODE", "stats CODE", "stats", "qr CODE", "tag ls", "log", "key ls",
	}
	timeAll := func(target ...string) (times []timings) {
		for _, args := range commands {
			times = append(times, sample(func() {
				line := strings.NewReplacer("CODE", code, "#", fmt.Sprint(rand.Uint64())).Replace(args)
				cmd := exec.Command(b.program, append(target, strings.Fields(line)...)...)
				cmd.Stdout = io.Discard
				run(cmd)
			}))
		}
		return times
	}
	alone := timeAll("--db", db)
	p := b.serveWithKey(db)
	served := timeAll("--server", p.url, "--key", p.key)
	for i, args := range commands {
		report(fmt.Sprintf("%.34s", args), "%v with a server, %v without", served[i], alone[i])
	}
}
