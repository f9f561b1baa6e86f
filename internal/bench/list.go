//go:build linux

package main

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"go.etcd.io/bbolt"

	"shorten/store"
	"shorten/store/bolt"
)

// lists shows that a first page costs the same at any size.
func (b *bench) lists() {
	small, large := b.realisticDataset(1000), b.realisticDataset(b.links)
	ours := b.serveWithKey(large.db)
	few, many := b.signIn(b.serveWithKey(small.db), small.db), b.signIn(ours, large.db)
	compare("first page", many("/api/v1/links"), "at 1,000 links", few("/api/v1/links"))
	compare("first page, web", many("/-/links"), "at 1,000 links", few("/-/links"))
	compare("tag suggestions", many("/-/tags"), "for a first page", many("/api/v1/links"))
	report("home page with its assets", "%.1f KB on the wire", float64(ours.pageWeight("/"))/1000)
}

// sessionCookie signs in to the pages, and returns the value of the Cookie header.
func (b *bench) sessionCookie(p *process, db string) string {
	_, link, _ := strings.Cut(strings.TrimSpace(run(exec.Command(b.program, "--db", db, "login"))), "/-/")
	cookie := p.fetch(http.MethodPost, "/-/"+link, "").Cookies()[0]
	return cookie.Name + "=" + cookie.Value
}

// signIn returns a function that times a page or a route.
func (b *bench) signIn(p *process, db string) func(path string) time.Duration {
	cookie := b.sessionCookie(p, db)
	return func(path string) time.Duration {
		return sample(func() { p.get(path, "Accept", "text/html", "Cookie", cookie) }).median()
	}
}

func cursorScan(path string) time.Duration {
	db := must(bbolt.Open(path, 0, &bbolt.Options{ReadOnly: true}))
	defer db.Close()
	return median(11, func() {
		check(db.View(func(tx *bbolt.Tx) error {
			c := tx.Bucket([]byte("links")).Cursor()
			for k, _ := c.First(); k != nil; {
				k, _ = c.Next()
			}
			return nil
		}))
	})
}

var assetLink = regexp.MustCompile(`(?:href|src)="(/-/[^"#]+\.[^"#]+)`)

func (p *process) pageWeight(path string) int64 {
	response := p.fetch(http.MethodGet, path, "", "Accept", "text/html", "Accept-Encoding", "gzip")
	defer response.Body.Close()
	page := must(io.ReadAll(response.Body))
	weight := int64(len(page))
	if response.Header.Get("Content-Encoding") == "gzip" {
		page = must(io.ReadAll(must(gzip.NewReader(strings.NewReader(string(page))))))
	}
	for _, match := range assetLink.FindAllSubmatch(page, -1) {
		weight += p.get(string(match[1]), "Accept-Encoding", "gzip")
	}
	return weight
}

// click spreads clicks of many kinds over the last 30 days.
func click(db string, clicks int, link func(n int) uint64) {
	const period = 30 * 24 * time.Hour
	start := time.Now().Add(-period)
	pick := func(values ...string) string { return values[rand.IntN(len(values))] }
	withStore(db, func(st *store.Store, file *bolt.File) {
		for n := range clicks {
			st.Click(link(n), start.Add(period/time.Duration(clicks)*time.Duration(n)), store.Visitor{
				Referrer: fmt.Sprintf("site%d.example.org", rand.IntN(30)), Country: pick("DE", "US", "JP", "BR", "IN"),
				Browser: pick("Chrome", "Safari", "Firefox"), System: pick("iOS", "Android", "Windows"), Device: pick("mobile", "desktop"),
			})
			if n%2000 == 0 {
				st.FlushClicks(context.Background())
			}
		}
		st.FlushClicks(context.Background())
		check(file.Compact(context.Background()))
	})
}

func (b *bench) stats() {
	cost := func(clicks int, link func(int) uint64) time.Duration {
		d := b.plainDataset(100_000)
		click(d.db, clicks, link)
		p := b.serveWithKey(d.db)
		defer b.stopAll()
		return median(101, func() { p.get("/api/v1/links/" + d.codes[0] + "/stats?from=30d") })
	}
	first := func(int) uint64 { return 1 }
	few := cost(100_000, first)
	compare("10,000,000 clicks", cost(10_000_000, first), "for 100,000", few)
	compare("100,000 among 10,000,000", cost(10_000_000, func(n int) uint64 {
		return 1 + uint64(min(n%100, 1))*(1+rand.Uint64N(99_999))
	}), "for 100,000 alone", few)
}
