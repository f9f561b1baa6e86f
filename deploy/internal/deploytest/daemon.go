package deploytest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"shorten/internal/testbed"
)

// A Daemon is a process that ends with its test.
type Daemon struct {
	t       *testing.T
	Cmd     *exec.Cmd
	logFile string
	exited  chan struct{}
}

// Start runs a command, and waits until its output holds ready.
func Start(t *testing.T, cmd *exec.Cmd, ready string) *Daemon {
	t.Helper()
	output, err := os.Create(filepath.Join(t.TempDir(), "log"))
	Must(t, err)
	defer output.Close()
	cmd.Stdout, cmd.Stderr = output, output
	Must(t, cmd.Start())
	d := &Daemon{t, cmd, output.Name(), make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(d.exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		d.Wait()
		if t.Failed() {
			t.Logf("%s wrote:\n%.4000s", filepath.Base(cmd.Path), d.Log())
		}
	})
	d.Await(ready)
	return d
}

// Log returns all that the process has written.
func (d *Daemon) Log() string { return Read(d.t, d.logFile) }

// Await waits until the log holds a text.
func (d *Daemon) Await(text string) {
	d.t.Helper()
	testbed.Eventually(d.t, "the log says "+text, func() bool {
		select {
		case <-d.exited:
			d.t.Fatal("the process has exited")
		default:
		}
		return strings.Contains(d.Log(), text)
	})
}

// Signal sends the process a signal.
func (d *Daemon) Signal(signal os.Signal) { Must(d.t, d.Cmd.Process.Signal(signal)) }

// Wait returns once the process has exited.
func (d *Daemon) Wait() { <-d.exited }

// Stop sends SIGTERM, and expects the process to exit with 0.
func (d *Daemon) Stop() {
	d.Signal(syscall.SIGTERM)
	d.Wait()
	Expect(d.t, "exit status", d.Cmd.ProcessState.ExitCode(), 0)
}
