// Package testbed runs the real program for tests.
package testbed

import (
	"bytes"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// BrowserAgent is a user agent that counts as a person.
const BrowserAgent = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"

// A Program is the path of a shorten executable.
type Program string

// Build compiles the program. That takes a second or two, so subtests share one.
func Build(t testing.TB) Program {
	t.Helper()
	path := filepath.Join(t.TempDir(), "shorten")
	// The test may belong to another module, whose dependencies are not the program's.
	found, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "shorten").Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	root := strings.TrimSpace(string(found))
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, ".")
	build.Dir = root
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	watchSources(t, root)
	return Program(path)
}

// watchSources opens the folders below root. go test repeats a cached result
// unless something that the test itself has opened is changed.
func watchSources(t testing.TB, root string) {
	t.Helper()
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if entry.Name() == ".git" {
			return fs.SkipDir
		}
		folder, err := os.Open(path)
		if err != nil {
			return err
		}
		return folder.Close()
	})
	if err != nil {
		t.Fatal(err)
	}
}

// Command prepares a run that the developer's own settings do not reach.
func (p Program) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(string(p), args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "SHORTEN_") || strings.HasPrefix(v, "PORT=")
	})
	return cmd
}

// Run runs a command that must succeed, and returns its trimmed output.
func (p Program) Run(t testing.TB, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := p.Command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("shorten %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// FreeAddress returns a loopback address that nothing listens on.
func FreeAddress(t testing.TB) string {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	return l.Addr().String()
}

// Eventually waits for a condition, for long enough that only a fault fails it.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Client returns a client that follows no redirect.
func Client() *http.Client {
	return &http.Client{
		Timeout:       time.Minute,
		Transport:     &http.Transport{MaxIdleConnsPerHost: 64},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// A Server is a running `shorten serve`. It is killed when its test ends.
type Server struct {
	Program Program
	DB      string
	Address string
	URL     string // http://Address
	Flags   []string
	Env     []string // more variables, as NAME=value

	t      testing.TB
	cmd    *exec.Cmd
	exited chan struct{}
	log    lockedBuffer
}

// Serve starts a server on a free port, with a new data file if db is empty.
func (p Program) Serve(t testing.TB, db string, flags ...string) *Server {
	t.Helper()
	s := p.NewServer(t, db, flags...)
	s.Start()
	return s
}

// NewServer is Serve for a server that the caller starts.
func (p Program) NewServer(t testing.TB, db string, flags ...string) *Server {
	t.Helper()
	if db == "" {
		db = filepath.Join(t.TempDir(), "shorten.db")
	}
	address := FreeAddress(t)
	s := &Server{Program: p, DB: db, Address: address, URL: "http://" + address, Flags: flags, t: t}
	t.Cleanup(s.Kill)
	return s
}

// Start starts the server again after Stop or Kill, and waits until it listens.
func (s *Server) Start() {
	s.t.Helper()
	if !s.TryStart() {
		s.t.Fatalf("the server exited:\n%s", s.Log())
	}
}

// TryStart is Start for a server that may refuse to start. It reports whether it listens.
func (s *Server) TryStart() bool {
	s.t.Helper()
	cmd := s.Program.Command(append([]string{"serve", "--db", s.DB, "--listen", s.Address}, s.Flags...)...)
	cmd.Env = append(cmd.Env, s.Env...)
	cmd.Stderr = &s.log
	starts := strings.Count(s.Log(), "listening")
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	exited := make(chan struct{})
	s.cmd, s.exited = cmd, exited
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	listens := func() bool { return strings.Count(s.Log(), "listening") > starts }
	Eventually(s.t, "the server listens", func() bool {
		select {
		case <-exited:
			return true
		default:
			return listens()
		}
	})
	return listens()
}

// Run runs a command on the server's data.
func (s *Server) Run(args ...string) string {
	s.t.Helper()
	return s.Program.Run(s.t, append([]string{"--db", s.DB}, args...)...)
}

// Signal sends the server a signal.
func (s *Server) Signal(signal os.Signal) { _ = s.cmd.Process.Signal(signal) }

// PID returns the server's process ID.
func (s *Server) PID() int { return s.cmd.Process.Pid }

// Kill ends the server as kill -9 does.
func (s *Server) Kill() {
	if s.cmd != nil {
		s.Signal(syscall.SIGKILL)
		<-s.exited
	}
}

// Stop sends SIGTERM, and fails the test unless the server exits with 0.
func (s *Server) Stop() {
	s.t.Helper()
	s.Signal(syscall.SIGTERM)
	s.Wait()
}

// Wait fails the test unless the server exits with 0.
func (s *Server) Wait() {
	s.t.Helper()
	if <-s.exited; !s.cmd.ProcessState.Success() {
		s.t.Errorf("the server ended with %v:\n%s", s.cmd.ProcessState, s.Log())
	}
}

// Log returns all that the server has written to standard error.
func (s *Server) Log() string { return fmt.Sprint(&s.log) }

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
