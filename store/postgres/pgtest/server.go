//go:build unix

// Package pgtest runs a PostgreSQL of its own on loopback, for tests and benchmarks.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"shorten/internal/testbed"
)

// ErrMissing means that PostgreSQL is not installed.
var ErrMissing = errors.New("PostgreSQL is not installed")

// A Server is a PostgreSQL in a directory of its own.
type Server struct {
	Host     string // with its port
	Password string

	bin, dir string
	settings []string
	owner    *syscall.Credential // nil unless we are root, which PostgreSQL refuses
	cmd      *exec.Cmd
	exited   chan struct{}
}

// New starts a server that does not sync and ends with the test, or calls testbed.Missing.
func New(t testing.TB, settings ...string) *Server {
	t.Helper()
	s, err := Start(append([]string{"fsync=off"}, settings...)...)
	if errors.Is(err, ErrMissing) {
		testbed.Missing(t, "PostgreSQL")
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Stop(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// Start starts a server with PostgreSQL's defaults, so with fsync on, and
// settings such as "shared_buffers=1GB". The caller must Stop it.
func Start(settings ...string) (*Server, error) {
	dir, err := os.MkdirTemp("", "pgtest-")
	if err != nil {
		return nil, err
	}
	s, err := StartIn(dir, settings...)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return s, nil
}

// StartIn is Start in a directory that is empty, or that a server has left with Shutdown.
// If we are root, the user nobody must be able to reach it.
func StartIn(dir string, settings ...string) (_ *Server, err error) {
	s := &Server{dir: dir, settings: settings}
	if s.bin, err = findPrograms(); err != nil {
		return nil, err
	}
	if err := s.prepare(); err != nil {
		return nil, err
	}
	if err := s.Resume(); err != nil {
		s.Crash()
		return nil, err
	}
	return s, nil
}

func findPrograms() (string, error) {
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(debian) > 0 {
		return filepath.Dir(debian[len(debian)-1]), nil
	}
	path, err := exec.LookPath("initdb")
	if err != nil {
		return "", ErrMissing
	}
	return filepath.Dir(path), nil
}

// prepare chooses the server's user and port, and makes its data if there is none.
func (s *Server) prepare() error {
	if os.Geteuid() == 0 {
		nobody, err := user.Lookup("nobody")
		if err != nil {
			return err
		}
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	}
	passwordFile := filepath.Join(s.dir, "password")
	password, err := os.ReadFile(passwordFile)
	s.Password = string(password)
	if errors.Is(err, os.ErrNotExist) {
		err = s.create(passwordFile)
	}
	if err != nil {
		return err
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.Host = l.Addr().String()
	return l.Close()
}

func (s *Server) create(passwordFile string) error {
	s.Password = rand.Text()
	if err := os.WriteFile(passwordFile, []byte(s.Password), 0o600); err != nil {
		return err
	}
	if s.owner != nil {
		uid, gid := int(s.owner.Uid), int(s.owner.Gid)
		if err := errors.Join(os.Chown(s.dir, uid, gid), os.Chown(passwordFile, uid, gid)); err != nil {
			return err
		}
	}
	initdb := s.Command("initdb", "-D", "data", "-U", "shorten", "-A", "scram-sha-256", "--pwfile", passwordFile, "-E", "UTF8", "--no-locale", "--no-sync")
	if out, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, out)
	}
	return nil
}

// Command prepares one of PostgreSQL's programs, to run as the server's user.
func (s *Server) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, program), args...)
	cmd.Dir, cmd.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: s.owner}
	return cmd
}

// Resume starts the server again after Crash, and waits until it answers.
func (s *Server) Resume() error {
	host, port, _ := net.SplitHostPort(s.Host)
	args := []string{"-D", "data", "-h", host, "-p", port, "-k", ""}
	for _, setting := range s.settings {
		args = append(args, "-c", setting)
	}
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd, exited := s.Command("postgres", args...), make(chan struct{})
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		return err
	}
	s.cmd, s.exited = cmd, exited
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	for deadline := time.After(2 * time.Minute); Exec(s.Address("postgres"), "SELECT") != nil; {
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-exited:
		case <-deadline:
		}
		return fmt.Errorf("PostgreSQL did not start:\n%s", s.Log())
	}
	return nil
}

// Crash ends the server with no checkpoint, and keeps its data.
func (s *Server) Crash() { s.end(syscall.SIGQUIT) }

// Shutdown ends the server cleanly, and keeps its data.
func (s *Server) Shutdown() { s.end(syscall.SIGINT) }

func (s *Server) end(signal syscall.Signal) {
	if s.cmd != nil {
		_ = s.cmd.Process.Signal(signal)
		<-s.exited
	}
}

// Stop ends the server and removes its data.
func (s *Server) Stop() error {
	s.Crash()
	return os.RemoveAll(s.dir)
}

// Log returns what the server has logged since it last started.
func (s *Server) Log() string {
	text, _ := os.ReadFile(filepath.Join(s.dir, "log"))
	return string(text)
}

// Address returns the address of a database by its name.
func (s *Server) Address(database string) string {
	return fmt.Sprintf("postgres://shorten:%s@%s/%s?sslmode=disable", s.Password, s.Host, database)
}

// NewDatabase makes an empty database and returns its address.
func (s *Server) NewDatabase() (string, error) {
	name := "db_" + strings.ToLower(rand.Text())
	return s.Address(name), Exec(s.Address("postgres"), "CREATE DATABASE "+name)
}

// Database is NewDatabase for a test.
func (s *Server) Database(t testing.TB) string {
	t.Helper()
	address, err := s.NewDatabase()
	if err != nil {
		t.Fatal(err)
	}
	return address
}

// Exec runs statements on a connection of their own.
func Exec(address, sql string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, address)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, sql)
	return errors.Join(err, conn.Close(ctx))
}
