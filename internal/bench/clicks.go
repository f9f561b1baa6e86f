//go:build linux

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"go.etcd.io/bbolt"

	"shorten/store"
	"shorten/store/bolt"
)

const (
	clicksPerLink = 10
	taggedLinks   = 1000
)

// clicks times the questions about a year of clicks, first with the same number
// on every link, and then with few links taking most of them.
func (b *bench) clicks() {
	links := uint64(b.links)
	random := rand.New(rand.NewPCG(1, 1))
	zipf := rand.NewZipf(random, 1.1, 1, links-1)
	// The popular links lie all over the file.
	ofRank := func(rank uint64) uint64 { return rank * 2654435761 % links }

	even := b.clickedDataset("even", func() uint64 { return random.Uint64N(links) })
	b.timeQuestions("even", even, map[string]string{"quiet link": even.codes[links/2]})
	uneven := b.clickedDataset("uneven", func() uint64 { return ofRank(zipf.Uint64()) })
	b.timeQuestions("uneven", uneven, map[string]string{"busiest link": uneven.codes[ofRank(0)], "link of rank 30": uneven.codes[ofRank(29)]})

	oneLink := b.plainDataset(1)
	clickForAYear(oneLink.db, b.links, func() uint64 { return 0 })
	report("bytes for a click, one busy link", "%.1f", float64(clickBytes(oneLink.db))/float64(b.links))
}

func (b *bench) timeQuestions(spread string, d dataset, codes map[string]string) {
	report(spread+": bytes for a click", "%.1f", float64(clickBytes(d.db))/float64(clicksPerLink*b.links))
	p := b.serveWithKey(d.db)
	defer b.stopAll()
	timeOf := b.signIn(p, d.db)
	show := func(what, path string) {
		report(spread+": "+what, "%s; in one country %s", ms(timeOf(path)), ms(timeOf(path+"&country=DE")))
	}
	for _, period := range []string{"30d", "365d"} {
		for what, code := range codes {
			show(what+", "+period, "/api/v1/links/"+code+"/stats?tz=Europe/Berlin&from="+period)
		}
	}
	for _, period := range []string{"30d", "1y"} {
		show("overview, "+period, "/-/overview?range="+period)
		show("tag, "+period, "/-/overview?tag=campaign&range="+period)
	}
}

// clickedDataset returns a fresh copy of a file whose links have had a year of
// clicks. pick returns the number of a link, from 0.
func (b *bench) clickedDataset(name string, pick func() uint64) dataset {
	d := b.dataset("campaign", b.links, func(n int) *store.Link {
		l := plainLink(n)
		if n%max(b.links/taggedLinks, 1) == 0 {
			l.Tags = []string{"campaign"}
		}
		return l
	})
	kept := b.path("clicked-%s-%d-%s.db", name, b.links, time.Now().Format(time.DateOnly))
	if _, err := os.Stat(kept); err == nil {
		copyFile(kept, d.db)
		return d
	}
	clickForAYear(d.db, clicksPerLink*b.links, pick)
	copyFile(d.db, kept)
	return d
}

// clickForAYear spreads clicks of 2,700 kinds of visitor and four sources over the last 365 days.
func clickForAYear(db string, clicks int, pick func() uint64) {
	const year = 365 * 24 * time.Hour
	ctx, start := context.Background(), time.Now().Add(-year)
	referrers := make([]string, 30)
	for i := range referrers {
		referrers[i] = fmt.Sprintf("site%d.example.org", i)
	}
	oneOf := func(values ...string) string { return values[rand.IntN(len(values))] }
	withStore(db, func(st *store.Store, file *bolt.File) {
		for n := range clicks {
			visitor := store.Visitor{
				Referrer: oneOf(referrers...), Country: oneOf("DE", "US", "JP", "BR", "IN"),
				Browser: oneOf("Chrome", "Safari", "Firefox"), System: oneOf("iOS", "Android", "Windows"), Device: oneOf("mobile", "desktop"),
			}
			at := start.Add(year / time.Duration(clicks) * time.Duration(n))
			st.ClickVia(1+pick(), at, visitor, store.Route{Source: oneOf("", "poster", "newsletter", "flyer")})
			if n%store.MaxKinds == 0 {
				st.FlushClicks(ctx)
			}
			if n%(16*store.MaxKinds) == 0 {
				check(file.Compact(ctx))
			}
		}
		st.FlushClicks(ctx)
		check(file.Compact(ctx))
	})
}

// clickBytes returns the size of the pages that hold clicks by day.
func clickBytes(path string) (bytes int) {
	db := must(bbolt.Open(path, 0, &bbolt.Options{ReadOnly: true}))
	defer db.Close()
	check(db.View(func(tx *bbolt.Tx) error {
		stats := tx.Bucket([]byte("rollups")).Stats()
		bytes = stats.BranchAlloc + stats.LeafAlloc
		return nil
	}))
	return bytes
}
