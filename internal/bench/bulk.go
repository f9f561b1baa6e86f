//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

// Every tenth link is on a site that moves, so a bulk change touches every page of links.
const (
	movedEvery = 10
	oldSite    = "https://old.example.com"
)

func (b *bench) movingDataset() dataset {
	return b.dataset("moving", b.links, func(n int) *store.Link {
		if n%movedEvery == 0 {
			return &store.Link{URL: fmt.Sprintf("%s/2019/a-post-about-this-and-that/%d?utm_source=blog", oldSite, n), Reusable: true}
		}
		return plainLink(n)
	})
}

func (b *bench) bulk() {
	d := b.movingDataset()
	b.measureBulk(b.serveWithKey(d.db), d.codes)
}

func (b *bench) bulkOnPostgres() {
	c := b.startCluster()
	defer c.stop()
	d := b.movingDataset()
	b.measureBulk(b.serveWithKey(c.copyOf(d)), d.codes)
}

// measureBulk compares a replace and its undo with single edits, first on a quiet
// server and then beside redirects at their full rate.
func (b *bench) measureBulk(p *process, codes []string) {
	p.compareBulk(3*b.turn, codes, func(work func()) string {
		work()
		return ""
	})
	report("private memory, peak", "%s", megabytes(p.peak.Load()))

	load := visits(uniform(codes[:min(len(codes), 100_000)]), browserHeaders)
	var alone score
	for round := -2; round < 4; round++ { // The first two open the caches.
		if round == 0 {
			alone = score{}
		}
		b.drive(p, load, &alone)
	}
	report("redirects alone", "%v", &alone)
	p.compareBulk(3*b.turn, codes, func(work func()) string {
		var beside score
		b.driveDuring(p, load, &beside, work)
		return fmt.Sprintf("; redirects keep %.2fx their rate", beside.rate()/alone.rate())
	})
	report("the same, with redirects", "%s", megabytes(p.peak.Load()))
}

// compareBulk runs each of its three tasks through surround, which returns a remark on it.
func (p *process) compareBulk(patchFor time.Duration, codes []string, surround func(work func()) string) {
	moved := int64((len(codes) + movedEvery - 1) / movedEvery)
	var patchRate float64
	remark := surround(func() { patchRate = p.patchRate(patchFor, codes) })
	report("single PATCHes", "%.0f/s%s", patchRate, remark)
	measure := func(what, path, body string) (done api.BulkReport) {
		var took time.Duration
		remark := surround(func() {
			took = timed(func() {
				answer := p.fetch(http.MethodPost, path, body).Body
				defer answer.Close()
				check(json.NewDecoder(answer).Decode(&done))
			})
		})
		if done.Changed != moved || done.Failed > 0 {
			check(fmt.Errorf("%s changed %d links of %d: %s", what, done.Changed, moved, done.Error))
		}
		rate := float64(moved) / took.Seconds()
		report(fmt.Sprint(what, " of ", moved), "%.1fx their rate  %.0f/s, %.1f s%s", rate/patchRate, rate, took.Seconds(), remark)
		return done
	}
	replaced := measure("replace", "/api/v1/bulk", `{"replace": {"from": "`+oldSite+`", "to": "https://example.com/blog"}}`)
	measure("undo", "/api/v1/bulk/"+replaced.ID+"/undo", "")
}

// patchRate edits links that do not move, one after another on one connection.
func (p *process) patchRate(duration time.Duration, codes []string) float64 {
	start, edits := time.Now(), 0
	for ; time.Since(start) < duration; edits++ {
		code := codes[(edits*movedEvery+1)%(len(codes)/movedEvery*movedEvery)]
		answer := p.fetch(http.MethodPatch, "/api/v1/links/"+code, fmt.Sprintf(`{"url": "https://example.org/%d"}`, time.Now().UnixNano())).Body
		must(io.Copy(io.Discard, answer))
		answer.Close()
	}
	return float64(edits) / time.Since(start).Seconds()
}

// driveDuring loads a server turn after turn until work has ended. The score leaves
// out the last turn, for part of which the server had nothing else to do. The work's
// own time includes the pauses between turns.
func (b *bench) driveDuring(p *process, l load, s *score, work func()) {
	ended := make(chan any, 1)
	go func() {
		defer func() { ended <- recover() }()
		work()
	}()
	for {
		before := *s
		b.drive(p, l, s)
		select {
		case failure := <-ended:
			if failure != nil {
				panic(failure)
			}
			if before.requests > 0 {
				*s = before
			}
			return
		default:
		}
	}
}
