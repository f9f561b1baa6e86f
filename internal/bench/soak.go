//go:build linux

package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

// The planned load, in requests a second.
const plannedVisits, plannedCreates = 20_000, 1000

// arrivals is the result of a load at a fixed rate.
type arrivals struct {
	latencies []time.Duration // from when each request was due, in the order of the answers
	errors    int
}

func (a arrivals) String() string {
	at := func(share float64) string { return ms(percentile(a.latencies, share)) }
	return fmt.Sprintf("p50 %s, p99 %s, worst %s; %d requests, %d errors", at(0.5), at(0.99), at(1), len(a.latencies), a.errors)
}

func percentile(latencies []time.Duration, share float64) time.Duration {
	return slices.Sorted(slices.Values(latencies))[int(share*float64(len(latencies)-1))]
}

func p99Of(latencies []time.Duration) float64 { return percentile(latencies, 0.99).Seconds() }

// arrive sends requests on time, whether or not the earlier ones are answered.
func arrive(p *process, l load, perSecond int, length time.Duration) (result arrivals) {
	type request struct {
		due  time.Time
		text string
	}
	total := perSecond * int(length.Seconds())
	result.latencies = make([]time.Duration, 0, total)
	queue := make(chan request, 10*perSecond)
	var mu sync.Mutex
	var workers sync.WaitGroup
	for range l.connections {
		conn := must(net.Dial("tcp", p.address))
		check(conn.SetDeadline(time.Now().Add(length + time.Minute)))
		workers.Go(func() {
			defer conn.Close()
			answers := bufio.NewReader(conn)
			for r := range queue {
				ok := exchange(conn, answers, r.text)
				mu.Lock()
				result.latencies = append(result.latencies, time.Since(r.due))
				if !ok {
					result.errors++
				}
				mu.Unlock()
			}
		})
	}
	start := time.Now()
	for n := range total {
		due := start.Add(time.Duration(n) * time.Second / time.Duration(perSecond))
		time.Sleep(time.Until(due))
		queue <- request{due, strings.Replace(l.template, "%s", l.next(), 1)}
	}
	close(queue)
	workers.Wait()
	return result
}

func exchange(conn net.Conn, answers *bufio.Reader, request string) bool {
	if _, err := io.WriteString(conn, request); err != nil {
		return false
	}
	response, err := http.ReadResponse(answers, nil)
	if err != nil {
		return false
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err == nil && response.StatusCode < http.StatusBadRequest
}

func (b *bench) soakFile() {
	d := b.plainDataset(b.links)
	p := b.serveWithKey(d.db)
	b.plannedLoad(p, uniform(d.codes), func() {
		// The backup's reader stands for another machine, so it must never hold up the load.
		download := pinned(loadCore, "chrt", "--idle", "0", b.program, "--server", p.url, "--key", p.key, "backup", "-")
		discard := must(os.OpenFile(os.DevNull, os.O_WRONLY, 0))
		defer discard.Close()
		download.Stdout = discard
		run(download)
		p.get("/api/v1/links?q=unicorn")
	})
}

// plannedLoad sends the planned rates of visits and creates. Meanwhile it does each of
// chores ten times.
func (b *bench) plannedLoad(p *process, codes choice, chores ...func()) {
	defer pinSelf(loadCore)()
	var visited, created arrivals
	var tasks sync.WaitGroup
	tasks.Go(func() { visited = arrive(p, visits(codes, browserHeaders), plannedVisits, b.soak) })
	tasks.Go(func() { created = arrive(p, newLinks(64), plannedCreates, b.soak) })
	var memory []string
	start := time.Now()
	busy := p.processorTime()
	for i := range 10 {
		time.Sleep(time.Until(start.Add(b.soak / 20 * time.Duration(2*i+1))))
		memory = append(memory, fmt.Sprint(p.memory()/1e6))
		for _, chore := range chores {
			chore()
		}
	}
	tasks.Wait()
	report("20,000 redirects a second", "%v", visited)
	report("1,000 creates a second", "%v", created)
	report("the server's core", "%.0f%% busy, %d disk faults", 100*float64(p.processorTime()-busy)/float64(time.Since(start)), p.diskFaults())
	report("private memory", "%s MB over time, peak %s", strings.Join(memory, " "), megabytes(p.peak.Load()))
	b.stopAll()
	bare := arrive(b.baseline("redirect", destination(0)), visits(codes, browserHeaders), plannedVisits, min(b.soak/2, time.Minute))
	report("the bare handler", "%v", bare)
	report("our 99th percentile, to that", "%v, in all %.2fx", ratiosOf(visited.latencies, bare.latencies, p99Of), p99Of(visited.latencies)/p99Of(bare.latencies))
}
