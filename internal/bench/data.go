//go:build linux

package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"

	"shorten/internal/worker"
	"shorten/store"
	"shorten/store/bolt"
)

// destination returns a URL of about 75 bytes that no other number has.
func destination(n int) string {
	words := [...]string{"docs", "blog", "news", "shop", "wiki", "video", "events", "guide", "release", "account", "product"}
	return fmt.Sprintf("https://www.site%d.example.com/%s/%s-%s/%d?utm_source=%s",
		n%9973, words[n%11], words[n/11%11], words[n/121%11], n*7919+1_000_003, words[n/1331%11])
}

// slug returns a chosen code that no other number has, in no order.
func slug(n int) string { return fmt.Sprintf("s-%x", uint32(n)*2654435761) }

// A dataset is a data file and the codes of its links.
type dataset struct {
	db       string
	codes    []string
	urlBytes int64 // of plain links only
}

func plainLink(n int) *store.Link { return &store.Link{URL: destination(n), Reusable: true} }

// dataset returns a fresh copy of a file with count links.
func (b *bench) dataset(name string, count int, link func(int) *store.Link) dataset {
	return b.datasetWith(name, count, link, func(string) {})
}

// datasetWith is dataset for a file to which finish adds something, once.
func (b *bench) datasetWith(name string, count int, link func(int) *store.Link, finish func(db string)) dataset {
	original, list := b.path("%s-%d.db", name, count), b.path("%s-%d.codes", name, count)
	if _, err := os.Stat(list); err != nil {
		os.Remove(original)
		check(bolt.Create(original, store.NewCodes(6)))
		var codes []byte
		withStore(original, func(st *store.Store, file *bolt.File) {
			for first := 0; first < count; first += 5000 {
				var links []*store.Link
				for n := first; n < min(first+5000, count); n++ {
					links = append(links, link(n))
				}
				for i, outcome := range must(st.Create(context.Background(), store.Actor{Name: store.LocalName, Role: store.RoleAdmin}, links, false)) {
					check(outcome.Err)
					codes = append(append(codes, links[i].Code...), '\n')
				}
			}
		})
		finish(original)
		check(os.WriteFile(list, codes, 0o600))
	}
	d := dataset{db: b.path("copy-%s-%d.db", name, count), codes: strings.Fields(string(must(os.ReadFile(list))))}
	copyFile(original, d.db)
	return d
}

func (b *bench) plainDataset(count int) dataset {
	d := b.dataset("plain", count, plainLink)
	for n := range count {
		d.urlBytes += int64(len(destination(n)))
	}
	return d
}

func withStore(path string, use func(*store.Store, *bolt.File)) {
	file := must(bolt.Open(path, slog.Default()))
	st := must(store.New(file, slog.Default()))
	jobs := worker.New(worker.Options{Log: slog.Default()})
	jobs.Start(context.Background(), st.Jobs()...)
	use(st, file)
	jobs.Stop()
	check(st.Close())
}

// copyFile writes page by page, as bbolt does: the system caches a file that was
// written in large pieces in large pages, which are slow to change.
func copyFile(from, to string) {
	source, target := must(os.Open(from)), must(os.Create(to))
	defer source.Close()
	must(io.CopyBuffer(struct{ io.Writer }{target}, struct{ io.Reader }{source}, make([]byte, os.Getpagesize())))
	check(target.Close())
	syscall.Sync()
}

func writeLines(path string, count int, line func(int) string) string {
	file := must(os.Create(path))
	out := bufio.NewWriter(file)
	for n := range count {
		must(out.WriteString(line(n) + "\n"))
	}
	check(out.Flush())
	check(file.Close())
	return path
}

// A choice picks the code of the next request.
type choice func() string

func uniform(codes []string) choice {
	return func() string { return codes[rand.IntN(len(codes))] }
}

// skewed follows Zipf's law, with the popular links all over the file.
func skewed(codes []string) choice {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(rand.Uint64(), 0)), 1.1, 1, uint64(len(codes)-1))
	return func() string { return codes[zipf.Uint64()*2654435761%uint64(len(codes))] }
}
