//go:build linux

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
)

func (b *bench) imports() {
	sheet := func(rows int) string {
		defer syscall.Sync()
		return writeLines(b.path("links.csv"), rows+1, func(n int) string {
			if n == 0 {
				return "code,url,title,created,clicks"
			}
			return fmt.Sprintf("%s,%s,Page %d,%s,%d", slug(n), destination(n), n, time.Unix(1.6e9+int64(n), 0).UTC().Format(time.RFC3339), n%500)
		})
	}
	db := b.path("imported.db")
	command := func(args ...string) (time.Duration, int64) {
		return withPeakMemory(exec.Command(b.program, append([]string{"--db", db}, args...)...))
	}
	// The baseline is far too slow for more than this.
	rows := min(b.links, 1_000_000)
	os.Remove(db)
	took, peak := command("import", sheet(rows))
	bare := timed(func() { barePuts(b.path("links.csv"), b.path("baseline.db")) })
	report(fmt.Sprint(rows, " rows"), "%.2fx the rate  %.1f s in %s, against %.1f s", bare.Seconds()/took.Seconds(), took.Seconds(), megabytes(peak), bare.Seconds())
	if b.links > rows {
		os.Remove(db)
		longer, peak := command("import", sheet(b.links))
		report(fmt.Sprint(b.links, " rows"), "%.1fx the time  %.1f s in %s", longer.Seconds()/took.Seconds(), longer.Seconds(), megabytes(peak))
	}
	took, peak = command("import", b.path("links.csv"))
	report("the same again", "%.1f s in %s", took.Seconds(), megabytes(peak))
	for _, format := range []string{"jsonl", "csv"} {
		took, peak = command("export", "--format", format)
		report("export as "+format, "%.1f s in %s", took.Seconds(), megabytes(peak))
	}
}

func withPeakMemory(cmd *exec.Cmd) (time.Duration, int64) {
	p := &process{cmd: cmd, exited: make(chan struct{})}
	defer close(p.exited)
	cmd.Stdout = io.Discard
	took := timed(func() {
		check(cmd.Start())
		go p.watchMemory()
		check(cmd.Wait())
	})
	return took, p.peak.Load()
}

// barePuts is the baseline of an import: it puts the rows straight into bbolt, keyed by
// code. Larger transactions would be slower, since bbolt splits its nodes only when it
// commits.
func barePuts(sheet, path string) {
	const transactionRows = 50_000
	os.Remove(path)
	db := must(bolt.Open(path, 0o600, &bolt.Options{FreelistType: bolt.FreelistMapType}))
	file := must(os.Open(sheet))
	defer db.Close()
	defer file.Close()
	lines := bufio.NewScanner(file)
	more := true
	for more {
		check(db.Update(func(tx *bolt.Tx) error {
			links := must(tx.CreateBucketIfNotExists([]byte("links")))
			for range transactionRows {
				more = lines.Scan()
				if !more {
					break
				}
				code, rest, _ := strings.Cut(lines.Text(), ",")
				check(links.Put([]byte(code), []byte(rest)))
			}
			return nil
		}))
	}
}
