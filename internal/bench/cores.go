//go:build linux

package main

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/url"
	"reflect"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"shorten/internal/service"
	"shorten/server"
	"shorten/store"
	"shorten/store/bolt"
)

// cores calls the handler within this process, on two cores and on one. With no network
// between the calls, a lock that would cap a large machine shows on a small one.
func (b *bench) cores() {
	d := b.plainDataset(b.links)
	// The paths lie in memory in the order of their use, so that picking one costs next to nothing.
	rand.Shuffle(len(d.codes), reflect.Swapper(d.codes))
	paths := strings.Fields("/" + strings.Join(d.codes, " /"))
	withStore(d.db, func(st *store.Store, _ *bolt.File) {
		config := server.Config{Config: service.Config{Log: slog.Default()}}
		config.Domains = config.Domains.Serving([]*url.URL{{Scheme: "http", Host: "localhost"}})
		handler := must(server.New(must(service.New(st, config.Config)), config)).Handler(server.Parts{})
		b.compareCores("uniform codes", handler, paths)
		b.compareCores("one viral link", handler, paths[:1])
	})
	// This shows what the machine and the runtime allow.
	b.compareCores("the bare handler", bareHandler(destination(0)), paths)
}

func (b *bench) compareCores(what string, handler http.Handler, paths []string) {
	var one, two score
	b.callOn(2, handler, paths) // This maps the file.
	for range b.rounds {
		one.add(b.callOn(1, handler, paths))
		two.add(b.callOn(2, handler, paths))
	}
	report(what, "%s  %.0f/s on two cores, against %.0f/s on one", two.against(&one), two.rate(), one.rate())
}

// callOn calls a handler for one turn, from one goroutine on each of some cores.
func (b *bench) callOn(cores int, handler http.Handler, paths []string) tally {
	runtime.GOMAXPROCS(cores)
	defer runtime.SetDefaultGOMAXPROCS()
	var requests atomic.Int64
	var callers errgroup.Group
	start := time.Now()
	for range cores {
		callers.Go(func() error {
			const betweenClocks = 1000
			request, answer := browserRequest(), &bodilessAnswer{header: http.Header{}}
			next := rand.IntN(len(paths))
			for time.Since(start) < b.turn {
				for range betweenClocks {
					request.URL.Path = paths[next%len(paths)]
					next++
					answer.status = 0
					handler.ServeHTTP(answer, request)
					if answer.status != http.StatusMovedPermanently {
						return fmt.Errorf("%s has the status %d", request.URL, answer.status)
					}
				}
				requests.Add(betweenClocks)
			}
			return nil
		})
	}
	check(callers.Wait())
	return tally{requests: requests.Load(), elapsed: time.Since(start)}
}

// A bodilessAnswer is the least that a redirect can be written to.
type bodilessAnswer struct {
	header http.Header
	status int
	_      [128]byte // Two callers' answers must not share a line of the processor's cache.
}

func (a *bodilessAnswer) Header() http.Header         { return a.header }
func (a *bodilessAnswer) WriteHeader(status int)      { a.status = status }
func (a *bodilessAnswer) Write(b []byte) (int, error) { return len(b), nil }
