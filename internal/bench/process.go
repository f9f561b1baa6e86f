//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// The server has one core and the load the other.
const serverCore, loadCore = "0", "1"

func pinned(core, program string, args ...string) *exec.Cmd {
	cmd := exec.Command("taskset", append([]string{"-c", core, program}, args...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

// pinSelf keeps this process on one core, for a load that it sends itself.
func pinSelf(core string) (unpin func()) {
	pin := func(cores string) { run(exec.Command("taskset", "-a", "-c", "-p", cores, fmt.Sprint(os.Getpid()))) }
	pin(core)
	runtime.GOMAXPROCS(1)
	return func() {
		pin(fmt.Sprint("0-", runtime.NumCPU()-1))
		runtime.SetDefaultGOMAXPROCS()
	}
}

func run(cmd *exec.Cmd) string {
	var stdout, stderr bytes.Buffer
	cmd.Stderr = &stderr
	if cmd.Stdout == nil {
		cmd.Stdout = &stdout
	}
	if err := cmd.Run(); err != nil {
		check(fmt.Errorf("%s: %w\n%.2000s", cmd, err, &stderr))
	}
	return stdout.String()
}

// A process is a server under test, or a baseline.
type process struct {
	cmd     *exec.Cmd
	address string
	url     string
	key     string // an admin's
	peak    atomic.Int64
	exited  chan struct{}
}

func freeAddress() string {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	defer l.Close()
	return l.Addr().String()
}

func (b *bench) launch(cmd *exec.Cmd, address string) *process {
	p := &process{cmd: cmd, address: address, url: "http://" + address, exited: make(chan struct{})}
	var log bytes.Buffer
	cmd.Stderr = &log
	check(cmd.Start())
	b.running = append(b.running, p)
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()
	go p.watchMemory()
	for {
		if conn, err := net.Dial("tcp", address); err == nil {
			conn.Close()
			return p
		}
		select {
		case <-p.exited:
			check(fmt.Errorf("%s exited: %s", cmd, &log))
		case <-time.After(200 * time.Microsecond):
		}
	}
}

func (b *bench) serve(db string, flags ...string) *process {
	address := freeAddress()
	return b.launch(pinned(serverCore, b.program, append([]string{"serve", "--db", db, "--listen", address}, flags...)...), address)
}

// serveWithKey starts a server that has an admin key, and waits until it is ready.
func (b *bench) serveWithKey(db string, flags ...string) *process {
	name := fmt.Sprint("bench", time.Now().UnixNano())
	key := strings.TrimSpace(run(exec.Command(b.program, "--db", db, "key", "add", name, "--role", "admin")))
	p := b.serve(db, flags...)
	p.key = key
	p.get("/-/ready")
	return p
}

func (b *bench) baseline(kind, argument string) *process {
	address := freeAddress()
	return b.launch(pinned(serverCore, must(os.Executable()), "baseline", kind, address, argument), address)
}

func (p *process) signal(s syscall.Signal) { _ = p.cmd.Process.Signal(s) }

func (p *process) end(s syscall.Signal) {
	p.signal(syscall.SIGCONT)
	p.signal(s)
	<-p.exited
}

func (b *bench) stopAll() {
	for _, p := range b.running {
		p.end(syscall.SIGTERM)
	}
	b.running = nil
}

// privateMemory returns the bytes of a process's anonymous memory. That leaves out the
// mapped data file, which is the system's cache.
func privateMemory(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, after, _ := strings.Cut(string(status), "RssAnon:")
	var kilobytes int64
	_, _ = fmt.Sscan(after, &kilobytes)
	return kilobytes << 10
}

func (p *process) memory() int64 { return privateMemory(p.cmd.Process.Pid) }

func (p *process) watchMemory() {
	for {
		select {
		case <-p.exited:
			return
		case <-time.After(50 * time.Millisecond):
			p.peak.Store(max(p.peak.Load(), p.memory()))
		}
	}
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.1f MB", float64(bytes)/1e6) }

// stat returns a field of /proc/PID/stat, by its number in proc(5).
func (p *process) stat(field int) int {
	fields := strings.Fields(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.cmd.Process.Pid)))))
	return must(strconv.Atoi(fields[field-1]))
}

// processorTime reads the clock that clock_getcpuclockid(3) names, since /proc counts only in steps of 10 ms.
func (p *process) processorTime() time.Duration {
	const scheduledTime = 2
	var used unix.Timespec
	check(unix.ClockGettime(int32(^p.cmd.Process.Pid<<3|scheduledTime), &used))
	return time.Duration(used.Nano())
}

// diskFaults counts the times that a mapped page was not in the system's cache.
func (p *process) diskFaults() int { return p.stat(12) }

// fetch sends a request that must not fail, and returns the response with its body unread.
func (p *process) fetch(method, path, body string, headers ...string) *http.Response {
	request := must(http.NewRequest(method, p.url+path, strings.NewReader(body)))
	if p.key != "" {
		request.Header.Set("X-Api-Key", p.key)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response := must(http.DefaultTransport.RoundTrip(request))
	if response.StatusCode >= http.StatusBadRequest {
		check(fmt.Errorf("%s %s: %s: %.300s", method, path, response.Status, must(io.ReadAll(response.Body))))
	}
	return response
}

// get returns the size of an answer's body.
func (p *process) get(path string, headers ...string) int64 {
	body := p.fetch(http.MethodGet, path, "", headers...).Body
	defer body.Close()
	return must(io.Copy(io.Discard, body))
}

// awaitIdle returns once the process has used next to no processor time for a second.
func (p *process) awaitIdle() {
	for busy := true; busy; {
		before := p.processorTime()
		time.Sleep(time.Second)
		busy = p.processorTime()-before > 20*time.Millisecond
	}
}
