package static_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/testbed"
)

// serve runs a web server until the test ends, and waits until it listens.
func serve(t *testing.T, cmd *exec.Cmd, address string) {
	t.Helper()
	var log bytes.Buffer
	cmd.Stdout, cmd.Stderr = &log, &log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-exited
	})
	testbed.Eventually(t, "the web server listens", func() bool {
		select {
		case <-exited:
			t.Fatalf("%s exited:\n%s", cmd.Path, &log)
		default:
		}
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
}

func startNginx(t *testing.T, links string) (address string) {
	program, dir, address := testbed.Need(t, "nginx"), t.TempDir(), testbed.FreeAddress(t)
	writeFile(t, filepath.Join(dir, "links.conf"), links)
	writeFile(t, filepath.Join(dir, "nginx.conf"), fmt.Sprintf(`daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
	access_log off;
	client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
	server { listen %s; include links.conf; location / { return 404; } }
}`, address))
	serve(t, exec.Command(program, "-e", "stderr", "-p", dir, "-c", "nginx.conf"), address)
	return address
}

func startCaddy(t *testing.T, links string) (address string) {
	return startCaddySite(t, links, "import links.caddy\nrespond 404")
}

func startCaddySite(t *testing.T, links, directives string) (address string) {
	program, dir, address := testbed.Need(t, "caddy"), t.TempDir(), testbed.FreeAddress(t)
	writeFile(t, filepath.Join(dir, "links.caddy"), links)
	writeFile(t, filepath.Join(dir, "Caddyfile"),
		fmt.Sprintf("{\n\tadmin off\n\tauto_https off\n}\nhttp://%s {\n\tbind 127.0.0.1\n%s\n}\n", address, directives))
	cmd := exec.Command(program, "run", "--config", filepath.Join(dir, "Caddyfile"))
	cmd.Env = append(os.Environ(), "HOME="+dir, "XDG_CONFIG_HOME="+dir, "XDG_DATA_HOME="+dir)
	serve(t, cmd, address)
	return address
}

func webServers() map[string]func(*testing.T, string) string {
	return map[string]func(*testing.T, string) string{"nginx": startNginx, "caddy": startCaddy}
}

func checkAnswers(t *testing.T, address string, want map[string]answer) {
	t.Helper()
	// A Client would parse each Location, and refuse some that browsers take.
	transport, got := new(http.Transport), map[string]answer{}
	defer transport.CloseIdleConnections()
	for path := range want {
		response := must(transport.RoundTrip(must(http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address+path, nil))))
		response.Body.Close()
		got[path] = answer{response.StatusCode, response.Header.Get("Location")}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("answers (-shorten +export):\n%s", diff)
	}
}

func TestWebServersAnswerAsShortenDoes(t *testing.T) {
	s := newSite(t)
	want := s.wanted()
	for code, status := range s.closed {
		want[pathOf(code)] = answer{Status: status}
	}
	want["/s/gh/lock/"] = answer{Status: http.StatusForbidden}
	want["/s/locked/below"] = answer{Status: http.StatusNotFound}
	for _, path := range []string{"/s/gh/a/%2e%2E/b", "/s/gh/..;/b", "/s/gh/a%5C..%5Cb"} {
		want[path] = answer{Status: s.Visit(path).Status}
	}
	for format, start := range webServers() {
		t.Run(format, func(t *testing.T) { checkAnswers(t, start(t, s.export("format="+format)), want) })
	}
}

func TestCaddyTakesTheFileInsideAHandleBlock(t *testing.T) {
	address := startCaddySite(t, newSite(t).export("format=caddy"), "handle {\nimport links.caddy\nrespond 204\n}")
	checkAnswers(t, address, map[string]answer{"/s/gh/a": {301, "https://example.com/gh/a"}, "/s/locked": {403, ""}, "/other": {204, ""}})
}

func TestEachDomainHasItsOwnExport(t *testing.T) {
	s := newSite(t)
	s.add(fields{"domain": "two.example", "slug": "main", "url": "https://example.com/two"})
	s.add(fields{"domain": "two.example", "slug": "only-two", "url": "https://example.com/only"})
	s.add(fields{"domain": "two.example", "slug": "Ab", "url": secret, "password": "open sesame"})
	for format, start := range webServers() {
		t.Run(format, func(t *testing.T) {
			checkAnswers(t, start(t, s.export("format="+format)), map[string]answer{
				"/s/main": {302, "https://example.com/aliased"}, "/s/only-two": {404, ""},
			})
			checkAnswers(t, start(t, s.export("domain=two.example&format="+format)), map[string]answer{
				"/s/main": {301, "https://example.com/two"}, "/s/only-two": {301, "https://example.com/only"},
				"/s/second": {302, "https://example.com/aliased"}, "/s/Ab": {403, ""},
			})
		})
	}
}

func TestWebServersTakeAnExportWithNoLinks(t *testing.T) {
	s := newSite(t)
	key := s.Key("newcomer", "create")
	for format, start := range webServers() {
		t.Run(format, func(t *testing.T) {
			links := s.Do("GET", "/s/api/v1/export?format="+format, "", "Authorization", "Bearer "+key).Body
			checkAnswers(t, start(t, links), map[string]answer{"/s/main": {404, ""}})
		})
	}
}

func TestNetlifyAnswersAsShortenDoes(t *testing.T) {
	node, dir := testbed.Need(t, "node"), testbed.InstallNPM(t, "testdata")
	s := newSite(t)
	want := s.wanted()
	var paths []string
	for code := range s.closed {
		want[pathOf(code)] = answer{Status: http.StatusNotFound}
	}
	want["/s/gh/lock/"] = answer{Status: http.StatusNotFound}
	for path := range want {
		if strings.Contains(path, "?") { // Netlify's servers pass the query on, and its matcher does not.
			delete(want, path)
		} else {
			paths = append(paths, path)
		}
	}
	for path := range want {
		if withoutSlash, ok := strings.CutSuffix(path, "/"); ok { // Netlify ignores a slash at the end.
			want[path] = want[withoutSlash]
		}
	}
	// The report names these.
	want["/s/mail"], want["/s/:colon"] = answer{Status: http.StatusNotFound}, answer{Status: http.StatusNotFound}
	want["/s/keeps-method"] = answer{http.StatusMovedPermanently, "https://example.com/308"}

	writeFile(t, filepath.Join(dir, "_redirects"), s.export("format=netlify"))
	cmd := exec.CommandContext(t.Context(), node, "match.mjs", "_redirects")
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, bytes.NewReader(must(json.Marshal(paths))), t.Output()
	var got map[string]answer
	if err := json.Unmarshal(must(cmd.Output()), &got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("answers (-shorten +export):\n%s", diff)
	}
}
