package deploy_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"shorten/deploy/internal/deploytest"
	"shorten/internal/testbed"
)

// A site adds the helpers of these tests to a deploytest.Site.
type site struct{ deploytest.Site }

func newSite(t *testing.T, program testbed.Program) site { return site{deploytest.NewSite(t, program)} }

func TestHTTPS(t *testing.T) {
	t.Parallel()
	program := testbed.Build(t)
	for name, test := range map[string]func(*testing.T, site){
		"port 80":                  func(t *testing.T, s site) { testPlainHTTP(t, s, "") },
		"port 80 below a sub-path": func(t *testing.T, s site) { testPlainHTTP(t, s, "/s") },
		"own certificate":          testOwnCertificate,
		"failed handshakes":        testFailedHandshakes,
		"a busy port":              testBusyPort,
		"a privileged port":        testPrivilegedPort,
	} {
		t.Run(name, func(t *testing.T) { test(t, newSite(t, program)) })
	}
}

// ownFlags writes a certificate beside the data, and returns the command line that serves it.
func (s site) ownFlags(more ...string) ([]string, *x509.CertPool) {
	dir := filepath.Dir(s.DB)
	return s.Flags(append(more, "--tls-cert", filepath.Join(dir, "cert.pem"), "--tls-key", filepath.Join(dir, "key.pem"))...), selfSigned(s.T, dir)
}

func (s site) startOwn(more ...string) (*deploytest.Daemon, deploytest.Visitor) {
	flags, roots := s.ownFlags(more...)
	return deploytest.Start(s.T, s.Program.Command(flags...), "listening"), deploytest.NewVisitor(s.T, roots)
}

func testPlainHTTP(t *testing.T, s site, subPath string) {
	const destination = "https://example.com/page"
	secure, plain := "https://"+deploytest.Host+":"+deploytest.PortOf(s.Secure)+subPath, "http://"+deploytest.Host+":"+deploytest.PortOf(s.Plain)+subPath
	_, v := s.startOwn("--base-url", secure)
	s.Run("add", destination, "--slug", "page")
	s.Run("add", destination, "--slug", "locked", "--password", "open sesame")
	s.Run("add", destination, "--slug", "once", "--max-clicks", "1")
	key := s.Run("key", "add", "laptop", "--role", "admin")

	deploytest.Expect(t, "a short link", v.Get(plain+"/page"), deploytest.Answer{Status: 301, Proto: "HTTP/1.1", Location: destination})
	for path, status := range map[string]int{"/missing": 404, "/robots.txt": 200, "/-/health": 200, "/-/ready": 200} {
		deploytest.Expect(t, path, v.Get(plain+path).Status, status)
	}
	for _, path := range []string{"/", "/-/links?q=a%20b", "/-/login", "/locked?a=b", "/once", "/page+"} {
		want := deploytest.Answer{Status: 308, Proto: "HTTP/1.1", Location: secure + path}
		deploytest.Expect(t, path, v.Get(plain+path, "Accept: text/html"), want)
		deploytest.Expect(t, path+" on a strange host", v.Get(strings.Replace(plain, deploytest.Host, "other.example", 1)+path), want)
	}

	const form = "Content-Type: application/x-www-form-urlencoded"
	bearer := "Authorization: Bearer " + key
	for _, r := range []struct{ method, path, body, header string }{
		{"POST", "/", "url=example.com/new", bearer},
		{"POST", "/api/v1/links", "url=example.com/new", bearer},
		{"GET", "/api/v1/links", "", "X-Api-Key: " + key},
		{"GET", "/-/metrics", "", bearer},
		{"POST", "/locked", "password=open+sesame", form},
	} {
		if got := v.Send(r.method, plain+r.path, r.body, r.header); got.Status != http.StatusForbidden || !strings.Contains(got.Body, secure) {
			t.Errorf("%s %s over HTTP: %+v", r.method, r.path, got)
		}
		if got := v.Send(r.method, secure+r.path, r.body, r.header); got.Status >= 400 {
			t.Errorf("%s %s over HTTPS: %+v", r.method, r.path, got)
		}
	}
	for _, path := range []string{"/yourls-api.php?signature=", "/rest/v3/short-urls?apiKey="} {
		deploytest.Expect(t, path, v.Get(plain+path+key).Status, http.StatusForbidden)
	}
}

func testOwnCertificate(t *testing.T, s site) {
	server, v := s.startOwn()
	deploytest.Expect(t, "visit", v.Get(s.Run("add", "https://example.com/page")), deploytest.Answer{Status: 301, Proto: "HTTP/2.0", Location: "https://example.com/page"})

	dir := filepath.Dir(s.DB)
	deploytest.Write(t, filepath.Join(dir, "cert.pem"), "half a file")
	server.Signal(syscall.SIGHUP)
	server.Await("the old file stays in force")
	v.Certificate(s.Secure, deploytest.Host)

	v.Roots = selfSigned(t, dir)
	server.Signal(syscall.SIGHUP)
	testbed.Eventually(t, "the new certificate is served", func() bool {
		_, err := v.Handshake(s.Secure, deploytest.Host)
		return err == nil
	})
}

func testFailedHandshakes(t *testing.T, s site) {
	server, v := s.startOwn("--access-log")
	failures := []string{"", "GET / HTTP/1.1\r\n\r\n", "not TLS at all", "\x16\x03\x01\x00\x10cut"}
	for _, text := range failures {
		conn, err := v.Dial(t.Context(), "tcp", s.Secure)
		deploytest.Must(t, err)
		fmt.Fprint(conn, text)
		deploytest.Must(t, conn.(*net.TCPConn).SetLinger(0)) // A reset puts both addresses into the error.
		conn.Close()
	}
	if _, err := v.Handshake(s.Secure, "other.example.com"); err == nil {
		t.Error("the certificate fits another host")
	}
	v.Get("https://" + deploytest.Host + ":" + deploytest.PortOf(s.Secure) + "/-/health")
	testbed.Eventually(t, "all is logged", func() bool {
		return strings.Count(server.Log(), "handshake error") > len(failures) && strings.Contains(server.Log(), "/-/health")
	})
	if strings.Contains(server.Log(), v.IP) {
		t.Error("the log holds the visitor's address")
	}
}

func testBusyPort(t *testing.T, s site) {
	for flag, address := range map[string]string{"--https-listen": s.Secure, "--http-listen": s.Plain} {
		other, err := net.Listen("tcp", address)
		deploytest.Must(t, err)
		s.expectRefusal(nil, "another program listens on "+address, flag)
		other.Close()
	}
}

func testPrivilegedPort(t *testing.T, s site) {
	limit, _ := os.ReadFile("/proc/sys/net/ipv4/ip_unprivileged_port_start")
	if first, _ := strconv.Atoi(strings.TrimSpace(string(limit))); first <= 443 {
		testbed.Skip(t, "anyone may listen on port 443 here")
	}
	var launcher []string
	if os.Geteuid() == 0 {
		launcher = []string{testbed.Need(t, "setpriv"), "--bounding-set=-net_bind_service"}
	}
	s.Secure = "127.0.0.1:443"
	s.expectRefusal(launcher, "no right to listen on 127.0.0.1:443", "systemd unit", "setcap cap_net_bind_service", "--https-listen")
}

// expectRefusal checks that a start fails with one line, and leaves no data file.
func (s site) expectRefusal(launcher []string, phrases ...string) {
	flags, _ := s.ownFlags()
	line := slices.Concat(launcher, []string{string(s.Program)}, flags)
	out, err := testbed.Program(line[0]).Command(line[1:]...).CombinedOutput()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(string(out), phrase) || strings.Count(string(out), "\n") != 1 {
			s.T.Errorf("want one line with %q, got %v: %s", phrase, err, out)
		}
	}
	if _, err := os.Stat(s.DB); err == nil {
		s.T.Error("the failed start left a data file")
	}
}

// selfSigned writes a new cert.pem and key.pem for host into dir, and returns roots that trust them.
func selfSigned(t *testing.T, dir string) *x509.CertPool {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	deploytest.Must(t, err)
	template := &x509.Certificate{DNSNames: []string{deploytest.Host}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	deploytest.Must(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	deploytest.Must(t, err)
	deploytest.WritePEM(t, filepath.Join(dir, "key.pem"), "PRIVATE KEY", private)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(deploytest.Read(t, deploytest.WritePEM(t, filepath.Join(dir, "cert.pem"), "CERTIFICATE", certificate))))
	return roots
}
