// Package deploy_test runs the program as it is deployed: with its own HTTPS,
// behind real proxies, and from the files in this folder.
package deploy_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/testbed"
)

const host = "s.example.com"

func TestMain(m *testing.M) {
	// Pebble dawdles and rejects good nonces unless told otherwise.
	os.Setenv("PEBBLE_VA_NOSLEEP", "1")
	os.Setenv("PEBBLE_WFE_NONCEREJECT", "0")
	os.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin")
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// adapted returns a file of this folder with each old text replaced by the new one after it.
func adapted(t *testing.T, file string, oldNew ...string) string {
	t.Helper()
	text := read(t, file)
	for i := 0; i < len(oldNew); i += 2 {
		if !strings.Contains(text, oldNew[i]) {
			t.Fatalf("%s lacks %q", file, oldNew[i])
		}
	}
	return strings.NewReplacer(oldNew...).Replace(text)
}

func portOf(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}

// A daemon is a process that ends with its test.
type daemon struct {
	t       *testing.T
	cmd     *exec.Cmd
	logFile string
	exited  chan struct{}
}

// start runs a command, and waits until its output holds ready.
func start(t *testing.T, cmd *exec.Cmd, ready string) *daemon {
	t.Helper()
	output, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	defer output.Close()
	cmd.Stdout, cmd.Stderr = output, output
	must(t, cmd.Start())
	d := &daemon{t, cmd, output.Name(), make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(d.exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		if <-d.exited; t.Failed() {
			t.Logf("%s wrote:\n%.4000s", filepath.Base(cmd.Path), d.log())
		}
	})
	d.await(ready)
	return d
}

func (d *daemon) log() string { return read(d.t, d.logFile) }

func (d *daemon) await(text string) {
	d.t.Helper()
	testbed.Eventually(d.t, "the log says "+text, func() bool {
		select {
		case <-d.exited:
			d.t.Fatal("the process has exited")
		default:
		}
		return strings.Contains(d.log(), text)
	})
}

func (d *daemon) signal(signal os.Signal) { must(d.t, d.cmd.Process.Signal(signal)) }

func (d *daemon) stop() {
	d.signal(syscall.SIGTERM)
	<-d.exited
	expect(d.t, "exit status", d.cmd.ProcessState.ExitCode(), 0)
}

// A visitor has an address of its own, and finds every host on loopback.
type visitor struct {
	t     *testing.T
	roots *x509.CertPool
	ip    string
}

func newVisitor(t *testing.T, roots *x509.CertPool) visitor { return visitor{t, roots, "127.0.0.2"} }

func (v visitor) dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(v.ip)}}
	return dialer.DialContext(ctx, network, "127.0.0.1:"+portOf(address))
}

// handshake returns the verified certificate that address shows for name.
func (v visitor) handshake(address, name string) (*x509.Certificate, error) {
	tcp, err := v.dial(v.t.Context(), "tcp", address)
	must(v.t, err)
	must(v.t, tcp.SetDeadline(time.Now().Add(time.Minute)))
	conn := tls.Client(tcp, &tls.Config{RootCAs: v.roots, ServerName: name})
	defer conn.Close()
	if err := conn.Handshake(); err != nil {
		return nil, err
	}
	return conn.ConnectionState().PeerCertificates[0], nil
}

func (v visitor) certificate(address, name string) *x509.Certificate {
	v.t.Helper()
	certificate, err := v.handshake(address, name)
	must(v.t, err)
	return certificate
}

type answer struct {
	Status                int
	Proto, Location, Body string
}

// send makes a request, with headers written as "Name: value".
func (v visitor) send(method, url, body string, headers ...string) answer {
	v.t.Helper()
	a, err := v.try(method, url, body, headers...)
	must(v.t, err)
	return a
}

// try is send for a request whose connection may fail.
func (v visitor) try(method, url, body string, headers ...string) (answer, error) {
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	must(v.t, err)
	request.Header.Set("User-Agent", testbed.BrowserAgent)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	client := testbed.Client()
	client.Transport = &http.Transport{DialContext: v.dial, TLSClientConfig: &tls.Config{RootCAs: v.roots}, ForceAttemptHTTP2: true}
	defer client.CloseIdleConnections()
	response, err := client.Do(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Proto, response.Header.Get("Location"), string(text)}, err
}

func (v visitor) get(url string, headers ...string) answer {
	v.t.Helper()
	return v.send(http.MethodGet, url, "", headers...)
}
