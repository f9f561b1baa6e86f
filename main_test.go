//go:build linux

package main

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"shorten/internal/testbed"
)

// TestProgram builds the program once, for the tests that need a real process.
func TestProgram(t *testing.T) {
	program := testbed.Build(t)
	for name, test := range map[string]func(*testing.T, testbed.Program){
		"clean stop": testCleanStop, "kill": testKills, "full disk": testFullDisk, "unusable files": testUnusableFiles,
		"pipes": testPipes, "root": testRootKeepsTheOwner, "slow backup": testSlowBackup, "hang-up": testHangUp, "limits": testLimitsUnderAMemoryCap,
		"vanished file": testVanishedFile, "half-full disk": testHalfFullDisk, "small address space": testSmallAddressSpace,
		"migration on a full disk": testMigrationOnAFullDisk,
	} {
		t.Run(name, func(t *testing.T) { test(t, program) })
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// A user talks to one server. Where there is no answer, the status is 0.
type user struct {
	*testbed.Server
	client *http.Client
}

func newUser(s *testbed.Server) user { return user{s, testbed.Client()} }

func (u user) create(body string) (status int, code string) {
	response, err := u.client.Post(u.URL, "application/x-www-form-urlencoded", strings.NewReader(body))
	if err != nil {
		return 0, ""
	}
	defer response.Body.Close()
	line, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, ""
	}
	return response.StatusCode, filepath.Base(strings.TrimSpace(string(line)))
}

func (u user) visit(code string) (status int, location string) {
	request := must(http.NewRequest(http.MethodGet, u.URL+"/"+code, nil))
	request.Header.Set("User-Agent", testbed.BrowserAgent)
	response, err := u.client.Do(request)
	if err != nil {
		return 0, ""
	}
	response.Body.Close()
	return response.StatusCode, response.Header.Get("Location")
}

func (u user) status(code string) int {
	status, _ := u.visit(code)
	return status
}

func (u user) dial(t *testing.T, format string, args ...any) (net.Conn, *bufio.Reader) {
	conn := must(net.Dial("tcp", u.Address))
	t.Cleanup(func() { conn.Close() })
	must(fmt.Fprintf(conn, format, args...))
	return conn, bufio.NewReader(conn)
}

func testCleanStop(t *testing.T, program testbed.Program) {
	u := newUser(program.Serve(t, ""))
	for _, path := range []string{u.DB, u.DB + ".sock"} {
		equal(t, 0o600, must(os.Stat(path)).Mode().Perm())
	}
	_, code := u.create("url=example.com")
	conn, answers := u.dial(t, "POST / HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: 22\r\n\r\n")
	equal(t, 100, must(http.ReadResponse(answers, nil)).StatusCode)
	for range 7 {
		u.visit(code)
	}
	u.Signal(syscall.SIGTERM)
	testbed.Eventually(t, "the port is closed", func() bool { return u.status("-/health") == 0 })
	must(io.WriteString(conn, "slug=x&url=example.org"))
	equal(t, 201, must(http.ReadResponse(answers, nil)).StatusCode)
	u.Wait()
	equal(t, 1, len(must(os.ReadDir(filepath.Dir(u.DB)))))
	if got := u.Run("ls", "--json"); !strings.Contains(got, `"clicks":7`) || !strings.Contains(got, "example.org") {
		t.Error(got)
	}
}

func testFullDisk(t *testing.T, program testbed.Program) {
	run := func(t *testing.T, db string, limit func(u user, full bool)) {
		u := newUser(program.Serve(t, db))
		u.create("slug=plain&url=example.com")
		u.create("slug=limited&max_clicks=1000&url=example.com")
		limit(u, true)
		links := map[string]string{}
		for {
			destination := fmt.Sprint("https://example.com/", len(links), strings.Repeat("x", 9000))
			status, code := u.create("url=" + destination)
			if status != 201 || len(links) > 1000 {
				equal(t, 507, status)
				break
			}
			links[code] = destination
		}
		equal(t, 301, u.status("plain"))
		if status := u.status("limited"); status != 302 && status != 503 { // A small commit may still fit.
			t.Errorf("a limited link answers %d", status)
		}
		u.Run("ls")
		limit(u, false)
		status, _ := u.create("url=https://example.org/" + strings.Repeat("x", 30000))
		equal(t, 201, status)
		u.Stop()
		u.Start()
		u.checkLinks(t, links)
		u.Run("verify")
		if shown := u.Run("show", "plain", "--json"); !strings.Contains(shown, `"clicks":1,`) {
			t.Error(shown)
		}
	}
	t.Run("by a limit", func(t *testing.T) {
		run(t, "", func(u user, full bool) {
			limit := unix.Rlimit{Cur: unix.RLIM_INFINITY, Max: unix.RLIM_INFINITY}
			if full {
				limit.Cur = uint64(must(os.Stat(u.DB)).Size())
			}
			check(t, unix.Prlimit(u.PID(), unix.RLIMIT_FSIZE, &limit, nil))
		})
	})
	t.Run("really", func(t *testing.T) {
		dir := smallDisk(t, "8m")
		run(t, filepath.Join(dir, "shorten.db"), func(_ user, full bool) {
			check(t, os.WriteFile(filepath.Join(dir, "filler"), make([]byte, map[bool]int{true: 7 << 20}[full]), 0o600))
		})
	})
}

func smallDisk(t *testing.T, size string) (dir string) {
	dir = t.TempDir()
	if err := unix.Mount("tmpfs", dir, "tmpfs", 0, "size="+size); err != nil {
		testbed.Skip(t, "a small disk cannot be mounted: "+err.Error())
	}
	t.Cleanup(func() { check(t, unix.Unmount(dir, unix.MNT_DETACH)) })
	return dir
}

// grow adds links of 30 KB each.
func (u user) grow(t *testing.T, name string, links int) {
	t.Helper()
	for n := range links {
		status, code := u.create(fmt.Sprint("url=https://example.com/", name, "/", n, strings.Repeat("x", 30000)))
		equal(t, []int{201, 301}, []int{status, u.status(code)})
	}
}

// startBackup reads no more of a backup than its headers.
func (u user) startBackup(t *testing.T) io.Reader {
	_, answers := u.dial(t, "GET /api/v1/backup HTTP/1.1\r\nHost: localhost\r\nX-Api-Key: %s\r\n\r\n", u.Run("key", "add", "k", "--role", "admin"))
	return must(http.ReadResponse(answers, nil)).Body
}

func contains(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("%q is missing from: %s", want, text)
	}
}

// refuses runs a command on the server's data, which must fail with some words.
func (u user) refuses(t *testing.T, words string, args ...string) {
	t.Helper()
	out, err := u.Program.Command(append(args, "--db", u.DB)...).CombinedOutput()
	if err == nil {
		t.Errorf("%v succeeds", args)
	}
	contains(t, string(out), words)
}

func testHalfFullDisk(t *testing.T, program testbed.Program) {
	dir, elsewhere := smallDisk(t, "32m"), t.TempDir()
	t.Setenv("TMPDIR", dir) // That has no room either.
	u := newUser(program.Serve(t, filepath.Join(dir, "shorten.db")))
	u.grow(t, "first", 280)
	u.Stop()
	contains(t, u.Run("verify"), "280 links")
	contains(t, u.Run("backup", filepath.Join(elsewhere, "stopped.db")), "280 links")
	u.Flags = []string{"--backup-dir", elsewhere}
	u.Start()
	testbed.Eventually(t, "the daily backup is there", func() bool { return strings.Contains(u.Log(), "backup written") })
	contains(t, u.Run("verify"), "280 links")
	contains(t, u.Run("backup", filepath.Join(elsewhere, "running.db")), "280 links")

	// A download that stalls is given up before it costs the writers their room.
	download := u.startBackup(t)
	u.Run("rm", "--purge", filepath.Base(u.Run("add", "example.org")))
	u.grow(t, "second", 20)
	_, err := io.ReadAll(download)
	equal(t, true, errors.Is(err, io.ErrUnexpectedEOF))
	testbed.Eventually(t, "the log says why", func() bool { return strings.Contains(u.Log(), "no disk has room") })
}

func testMigrationOnAFullDisk(t *testing.T, program testbed.Program) {
	db := filepath.Join(t.TempDir(), "shorten.db")
	check(t, os.WriteFile(db, must(os.ReadFile("store/testdata/format-1.db")), 0o600))
	want := program.Run(t, "verify", db)
	// With no room for a byte, every commit fails.
	limited := exec.Command("bash", "-c", `ulimit -f 0; exec "$0" --db "$1" show Oi8jhv`, string(program), db)
	limited.Env = program.Command().Env
	out, err := limited.CombinedOutput()
	check(t, err)
	contains(t, string(out), "will be migrated when there is room")
	contains(t, string(out), "/Oi8jhv")
	equal(t, must(os.ReadFile("store/testdata/format-1.db")), must(os.ReadFile(db)))
	equal(t, want, program.Run(t, "verify", db))
}

func testVanishedFile(t *testing.T, program testbed.Program) {
	other := filepath.Join(t.TempDir(), "other.db")
	program.Run(t, "--db", other, "add", "example.net")
	for name, vanish := range map[string]func(db string) error{
		"removed":  os.Remove,
		"replaced": func(db string) error { return os.Rename(other, db) },
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(program.Serve(t, ""))
			_, code := u.create("url=example.com")
			check(t, os.Rename(u.DB, u.DB+".moved"))
			away, _ := u.create("url=example.org")
			check(t, os.Rename(u.DB+".moved", u.DB))
			back, _ := u.create("url=example.org")
			equal(t, []int{503, 201}, []int{away, back})

			check(t, vanish(u.DB))
			status, _ := u.create("url=example.com/lost")
			equal(t, []int{503, 301, 200, 503}, []int{status, u.status(code), u.status("-/health"), u.status("-/ready")})
			u.refuses(t, "removed or replaced", "verify")
			u.refuses(t, "removed or replaced", "rm", code)
			u.refuses(t, "another server", "serve", "--listen", "127.0.0.1:0")
			contains(t, u.Log(), "removed or replaced")

			rescued := filepath.Join(t.TempDir(), "rescued.db")
			contains(t, u.Run("backup", rescued), "2 links")
			u.refuses(t, "stop the server", "restore", rescued)
			u.Kill()
			u.Run("restore", rescued)
			u.Start()
			equal(t, 301, u.status(code))
		})
	}
}

func testSmallAddressSpace(t *testing.T, program testbed.Program) {
	wrapper := filepath.Join(t.TempDir(), "limited")
	check(t, os.WriteFile(wrapper, fmt.Appendf(nil, "#!/bin/sh\nulimit -v 4000000\nexec %q \"$@\"\n", program), 0o700))
	u := newUser(testbed.Program(wrapper).Serve(t, ""))
	u.grow(t, "links", 20)
	contains(t, u.Run("backup", filepath.Join(t.TempDir(), "backup.db")), "20 links")
	contains(t, u.Run("verify"), "20 links")
	u.Stop()
	u.Run("add", "example.org")
}

func (u user) checkLinks(t *testing.T, links map[string]string) {
	t.Helper()
	for code, want := range links {
		if status, got := u.visit(code); got != want {
			t.Fatalf("%s answers %d %.80q, want %.80q", code, status, got, want)
		}
	}
}

func testUnusableFiles(t *testing.T, program testbed.Program) {
	db := filepath.Join(t.TempDir(), "shorten.db")
	program.Run(t, "--db", db, "add", "example.com")
	for words, content := range map[string][]byte{"is empty": {}, "cut short": must(os.ReadFile(db))[:4*os.Getpagesize()], "no shorten data file": []byte("text")} {
		check(t, os.WriteFile(db, content, 0o600))
		out, err := program.Command("serve", "--db", db, "--listen", "127.0.0.1:0").CombinedOutput()
		if err == nil || !bytes.Contains(out, []byte(words)) || bytes.Count(out, []byte("\n")) != 1 {
			t.Errorf("%s: %v: %s", words, err, out)
		}
		equal(t, content, must(os.ReadFile(db)))
	}
}

func testPipes(t *testing.T, program testbed.Program) {
	script := exec.Command("bash", "-euo", "pipefail", "-c", `
		seq -f 'https://example.com/%g' 3000 | "$0" add - >/dev/null
		"$0" export | "$0" import - --dry-run
		"$0" ls --all | awk 'NR > 1 { print $4 }' | "$0" add - --tag copy | wc -l
		"$0" ls --all | awk 'NR == 2 { system("\"$SHORTEN\" rm " $1) }' | grep -c deleted
		"$0" backup - | head -c 1 >/dev/null || ls -A`, string(program))
	script.Dir, script.Env = t.TempDir(), append(program.Command().Env, "SHORTEN_DB=links.db", "SHORTEN="+string(program))
	out, err := script.CombinedOutput()
	equal(t, "JSON Lines from shorten: 0 would be added, 3000 there already, 0 failed\n3000\n1\nlinks.db\n", string(out))
	check(t, err)
}

func testRootKeepsTheOwner(t *testing.T, program testbed.Program) {
	testbed.NeedRoot(t)
	const service = 65534
	dir := t.TempDir()
	db, backup := filepath.Join(dir, "shorten.db"), filepath.Join(t.TempDir(), "backup.db")
	check(t, os.Chown(dir, service, service))
	for _, args := range [][]string{{"add", "example.com"}, {"backup", backup}, {"restore", backup}, {"add", "example.org"}} {
		program.Run(t, append(args, "--db", db)...)
		for _, entry := range must(os.ReadDir(dir)) {
			equal(t, service, must(entry.Info()).Sys().(*syscall.Stat_t).Uid)
		}
	}
}

func testSlowBackup(t *testing.T, program testbed.Program) {
	u := newUser(program.Serve(t, ""))
	u.grow(t, "before", 500) // far more than a connection's buffers
	download := u.startBackup(t)
	u.grow(t, "during", 500)
	backup := filepath.Join(t.TempDir(), "backup.db")
	check(t, os.WriteFile(backup, must(io.ReadAll(download)), 0o600))
	if report := u.Run("verify", backup); !strings.Contains(report, "500 links") {
		t.Error(report)
	}
}

func testHangUp(t *testing.T, program testbed.Program) {
	list := filepath.Join(t.TempDir(), "blocklist")
	check(t, os.WriteFile(list, nil, 0o600))
	u := newUser(program.Serve(t, "", "--blocklist", list, "--log-format", "json"))
	_, code := u.create("url=example.com")
	check(t, os.WriteFile(list, []byte("example.com"), 0o600))
	u.Signal(syscall.SIGHUP)
	testbed.Eventually(t, "the link is blocked", func() bool { return u.status(code) == 410 })
}

// An endless body starts with head, and then repeats filler.
func endless(head, filler string) io.Reader {
	readers, chunk := []io.Reader{strings.NewReader(head)}, strings.Repeat(filler, 1<<20/len(filler))
	for range 600 {
		readers = append(readers, strings.NewReader(chunk))
	}
	return io.MultiReader(readers...)
}

func testLimitsUnderAMemoryCap(t *testing.T, program testbed.Program) {
	u := newUser(program.Serve(t, ""))
	key := u.Run("key", "add", "k", "--role", "admin")
	u.create("slug=x&password=p&url=example.com")
	// The cap is on top of what the runtime has reserved, and far below any of the bodies.
	_, status, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", u.PID())))), "VmData:")
	var reserved uint64
	must(fmt.Sscan(status, &reserved))
	limit := reserved<<10 + 256<<20
	check(t, unix.Prlimit(u.PID(), unix.RLIMIT_DATA, &unix.Rlimit{Cur: limit, Max: limit}, nil))
	for _, c := range []struct {
		route string
		body  io.Reader
		want  int
	}{
		{"POST /", endless("url=https://example.com/", "x"), 413},
		{"POST /newurl", endless(`{"tags":[`, `"a",`), 413},
		{"PATCH /api/v1/links/x", endless(`{"rules":`, "["), 413},
		{"POST /api/v1/batch", endless(`{"links":[`, "{},"), 413},
		{"POST /api/v1/batch", strings.NewReader(`{"links":[{}` + strings.Repeat(",{}", 1_300_000) + "]}"), 400},
		{"POST /api/v1/batch", strings.NewReader(`{"links":[{"url":"example.com","rules":[{}` + strings.Repeat(",{}", 1_300_000) + "]}]}"), 400},
		{"POST /api/v1/keys", endless(`{"name":"`, "x"), 413},
		{"POST /x", endless("password=", "x"), 413},
		{"POST /api/v1/import", endless("code,url\na,", "x"), 400},
		{"POST /api/v1/import", endless(`[{"url":"`, "x"), 400},
		{"POST /api/v1/import", endless("INSERT INTO `yourls_url` VALUES ('", "x"), 400},
	} {
		conn, answers := u.dial(t, "%s HTTP/1.1\r\nHost: localhost\r\nX-Api-Key: %s\r\nTransfer-Encoding: chunked\r\n\r\n", c.route, key)
		go func() {
			chunks := httputil.NewChunkedWriter(conn)
			_, _ = io.Copy(chunks, c.body) // The server need not take it all.
			_ = chunks.Close()
			_, _ = io.WriteString(conn, "\r\n")
		}()
		response, err := http.ReadResponse(answers, nil)
		if err != nil || response.StatusCode != c.want {
			t.Fatalf("%s: %v, %v\n%.2000s", c.route, response, err, u.Log())
		}
		conn.Close()
	}
	u.Stop()
}

var (
	kills = flag.Int("kills", 16, "how many processes the kill test kills")
	seed  = flag.Uint64("seed", 1, "the seed of the kill test")
)

// A killTest knows what has been answered, and so must never be lost.
type killTest struct {
	user
	t      *testing.T
	random *rand.Rand
	round  int
	all    map[string]string
}

func testKills(t *testing.T, program testbed.Program) {
	k := &killTest{t: t, random: rand.New(rand.NewPCG(*seed, 0))}
	for ; k.round < *kills; k.round++ {
		// A fresh file now and then keeps a long run from growing slower.
		if k.round%40 == 0 {
			k.user, k.all = newUser(program.Serve(t, "")), map[string]string{}
		}
		[]func(){k.duringCreates, k.duringImport, k.duringBackup, k.duringRestore}[k.round%4]()
		if k.Run("verify"); k.round%40 == 39 || k.round == *kills-1 {
			k.checkLinks(t, k.all)
			k.Stop()
			check(t, os.RemoveAll(filepath.Dir(k.DB)))
		}
	}
	t.Logf("%d kills", k.round)
}

func (k *killTest) pause() { time.Sleep(time.Duration(k.random.Int64N(int64(60 * time.Millisecond)))) }

// killDuring kills the server while some work goes on, and starts it again.
func (k *killTest) killDuring(work ...func()) {
	var workers sync.WaitGroup
	for _, w := range work {
		workers.Go(w)
	}
	k.pause()
	k.Kill()
	workers.Wait()
	k.Start()
}

func (k *killTest) duringCreates() {
	const allowed = 12
	_, limited := k.create(fmt.Sprint("max_clicks=", allowed, "&url=example.com"))
	passed := 0
	spend := func() {
		for k.status(limited) == 302 {
			passed++
		}
	}
	work, answered := []func(){spend}, make([]map[string]string, 8)
	for w := range answered {
		answered[w] = map[string]string{}
		work = append(work, func() {
			for n := 0; ; n++ {
				name := fmt.Sprintf("%d-%d-%d", k.round, w, n)
				status, code := k.create([]string{"", "slug=" + name}[n%2] + "&url=https://example.com/" + name)
				if status != 201 {
					equal(k.t, 0, status)
					return
				}
				answered[w][code] = "https://example.com/" + name
			}
		})
	}
	k.killDuring(work...)
	// One click may have been committed, and not answered.
	if spend(); passed != allowed && passed != allowed-1 {
		k.t.Errorf("%d visitors passed a limit of %d", passed, allowed)
	}
	for w, links := range answered {
		k.checkLinks(k.t, links)
		for code, destination := range links {
			if k.all[code] != "" {
				k.t.Fatalf("%s was given out twice", code)
			}
			k.all[code] = destination
			if strings.HasSuffix(destination, fmt.Sprintf("-%d-0", w)) {
				_, again := k.create("url=" + destination)
				equal(k.t, code, again)
			}
		}
	}
}

func (k *killTest) duringImport() {
	const rows = 12_000
	sheet := []byte("code,url\n")
	for n := range rows {
		sheet = fmt.Appendf(sheet, "i%d-%d,https://example.org/%[1]d/%[2]d\n", k.round, n)
	}
	file := filepath.Join(filepath.Dir(k.DB), "sheet.csv")
	check(k.t, os.WriteFile(file, sheet, 0o600))
	key := k.Run("key", "add", fmt.Sprint("k", k.round), "--role", "admin")
	k.killDuring(func() { _ = k.Program.Command("import", file, "--server", k.URL, "--key", key).Run() })
	var added, there int
	must(fmt.Sscanf(k.Run("import", file), "CSV: %d added, %d there already, 0 failed", &added, &there))
	equal(k.t, rows, added+there)
	k.all[fmt.Sprintf("i%d-%d", k.round, rows-1)] = fmt.Sprintf("https://example.org/%d/%d", k.round, rows-1)
}

func (k *killTest) backupPath() string { return filepath.Join(filepath.Dir(k.DB), "backup.db") }

func (k *killTest) duringBackup() {
	os.Remove(k.backupPath())
	backup := k.Program.Command("--db", k.DB, "backup", k.backupPath())
	check(k.t, backup.Start())
	k.pause()
	k.Kill()
	_ = backup.Process.Kill()
	_ = backup.Wait()
	k.Start()
	if _, err := os.Stat(k.backupPath()); err == nil {
		k.Run("verify", k.backupPath())
	}
}

func (k *killTest) duringRestore() {
	os.Remove(k.backupPath())
	k.Run("backup", k.backupPath())
	k.Stop()
	restore := k.Program.Command("--db", k.DB, "restore", k.backupPath())
	check(k.t, restore.Start())
	for range 1 + k.round%40/4 { // It takes longer as the file grows.
		k.pause()
	}
	_ = restore.Process.Kill()
	_ = restore.Wait()
	k.Start()
}
