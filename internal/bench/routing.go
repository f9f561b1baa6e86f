//go:build linux

package main

import (
	"os"

	"shorten/store"
)

// routing compares splits and templates with plain links on the same program. Both
// sides get the same requests, so a plain link's slug holds the template's value.
func (b *bench) routing() {
	for _, kind := range []struct {
		name, value string
		link        func(int) *store.Link
	}{
		{"split", "", func(n int) *store.Link {
			extras := store.Extras{Split: []store.Split{{URL: destination(n + 1), Percent: 50}}}
			return &store.Link{Code: slug(n), URL: destination(n), Options: store.Options{Extras: extras}}
		}},
		{"template", "/12345", func(n int) *store.Link {
			extras := store.Extras{Template: true}
			return &store.Link{Code: slug(n), URL: destination(n) + "&id={1}", Options: store.Options{Extras: extras}}
		}},
	} {
		routed := b.dataset(kind.name, b.links, kind.link)
		plain := b.dataset("no-"+kind.name, b.links, func(n int) *store.Link {
			return &store.Link{Code: slug(n) + kind.value, URL: destination(n)}
		})
		b.duel(kind.name+", against plain", b.serve(routed.db), b.serve(plain.db), visits(uniform(plain.codes), browserHeaders), b.rounds)
		b.stopAll()
		check(os.Remove(routed.db))
		check(os.Remove(plain.db))
	}
}
