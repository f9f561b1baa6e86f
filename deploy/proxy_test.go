package deploy_test

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"shorten/deploy/internal/deploytest"
	"shorten/internal/testbed"
)

// A proxy runs a file of this folder in front of upstream, on address, with the
// certificate in dir. Only addresses and paths are changed.
type proxy func(t *testing.T, dir, address, upstream string, subPath bool) *deploytest.Daemon

func nginx(t *testing.T, dir, address, upstream string, subPath bool) *deploytest.Daemon {
	changes := []string{
		"127.0.0.1:8080", upstream,
		"listen 443", "listen " + address, "listen 80", "listen " + testbed.FreeAddress(t), "listen [::]", "#",
		"/etc/letsencrypt/live/s.example.com/fullchain.pem", dir + "/cert.pem",
		"/etc/letsencrypt/live/s.example.com/privkey.pem", dir + "/key.pem",
	}
	if subPath {
		changes = append(changes, "# Below a sub-path: ", "", "location / {", "")
	}
	return runNginx(t, address, adapted(t, "nginx.conf", changes...))
}

// runNginx has both logs on, as Debian has.
func runNginx(t *testing.T, address, servers string) *deploytest.Daemon {
	dir := t.TempDir()
	config := deploytest.Write(t, filepath.Join(dir, "nginx.conf"), `daemon off; master_process off; pid pid; error_log stderr notice; events {}
		http {
			access_log /dev/stderr;
			client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
			`+servers+"}")
	d := deploytest.Start(t, exec.Command(testbed.Need(t, "nginx"), "-p", dir, "-e", "stderr", "-c", config), "")
	testbed.Eventually(t, "nginx listens", func() bool {
		d.Await("")
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return d
}

func caddy(t *testing.T, dir, address, upstream string, subPath bool) *deploytest.Daemon {
	changes := []string{
		"127.0.0.1:8080", upstream,
		"\n{\n", "\n{\nadmin off\nauto_https off\n",
		"\ns.example.com {", fmt.Sprintf("\ns.example.com:%s {\nbind 127.0.0.1\ntls %[2]s/cert.pem %[2]s/key.pem", deploytest.PortOf(address), dir),
	}
	if subPath {
		changes = append(changes, "# Below a sub-path: ", "", "@shorten path *", "")
	}
	cmd := exec.Command(testbed.Need(t, "caddy"), "run", "--config", deploytest.Write(t, filepath.Join(dir, "Caddyfile"), adapted(t, "Caddyfile", changes...)))
	cmd.Env = []string{"HOME=" + dir}
	return deploytest.Start(t, cmd, "serving initial configuration")
}

func TestProxies(t *testing.T) {
	t.Parallel()
	program := testbed.Build(t)
	for name, run := range map[string]proxy{"nginx": nginx, "caddy": caddy} {
		t.Run(name, func(t *testing.T) { testProxy(t, program, run, "") })
		t.Run(name+" below a sub-path", func(t *testing.T) { testProxy(t, program, run, "/s") })
	}

	t.Run("a forgotten --base-url opens nothing", func(t *testing.T) {
		server := program.Serve(t, "")
		create := func(v deploytest.Visitor, origin string) int {
			return v.Send(http.MethodPost, origin+"/", "url=example.com").Status
		}
		deploytest.Expect(t, "without a proxy", create(deploytest.NewVisitor(t, nil), server.URL), http.StatusCreated)

		bare := testbed.FreeAddress(t)
		runNginx(t, bare, fmt.Sprintf("server { listen %s; location / { proxy_pass %s; } }", bare, server.URL))
		deploytest.Expect(t, "a bare proxy_pass", create(deploytest.NewVisitor(t, nil), "http://"+bare), http.StatusUnauthorized)

		for name, run := range map[string]proxy{"nginx": nginx, "caddy": caddy} {
			dir, address := t.TempDir(), testbed.FreeAddress(t)
			v := deploytest.NewVisitor(t, selfSigned(t, dir))
			run(t, dir, address, server.Address, false)
			deploytest.Expect(t, name, create(v, "https://"+deploytest.Host+":"+deploytest.PortOf(address)), http.StatusUnauthorized)
		}
	})
}

func testProxy(t *testing.T, program testbed.Program, run proxy, subPath string) {
	dir, address := t.TempDir(), testbed.FreeAddress(t)
	v := deploytest.NewVisitor(t, selfSigned(t, dir))
	base := "https://" + deploytest.Host + ":" + deploytest.PortOf(address) + subPath
	server := program.Serve(t, "", "--base-url", base, "--public", "--trusted-proxy", "127.0.0.1")
	front := run(t, dir, address, server.Address, subPath != "")
	key := server.Run("key", "add", "laptop", "--role", "admin")
	bearer := "Authorization: Bearer " + key

	for _, root := range []string{base, base + "/"} {
		if got := v.Get(root); got.Status != http.StatusOK || !strings.Contains(got.Body, base+"/api/") {
			t.Errorf("%s: %+v", root, got)
		}
	}

	for _, length := range []int{30, 20_000, 32 << 10} {
		destination := ("https://example.com/" + strings.Repeat("a/", length))[:length]
		short := strings.TrimSpace(v.Send(http.MethodPost, base+"/", "url="+destination, bearer).Body)
		if !strings.HasPrefix(short, base+"/") {
			t.Fatalf("creating a link of %d characters: %s", length, short)
		}
		deploytest.Expect(t, "redirect", v.Get(short), deploytest.Answer{Status: 301, Proto: "HTTP/2.0", Location: destination})
		deploytest.Expect(t, "a URL in a query", v.Get(short+"?url="+url.QueryEscape(destination)).Status, 301)
	}

	server.Run("add", "https://example.com/docs", "--slug", "docs", "--forward-path")
	deploytest.Expect(t, "an escaped path", v.Get(base+"/docs/a%2Fb%20c").Location, "https://example.com/docs/a%2Fb%20c")

	var table strings.Builder // 5 MB, where nginx takes 1 by default
	table.WriteString("slug,url\n")
	for i := range 5000 {
		fmt.Fprintf(&table, "row%d,https://example.com/%01000d\n", i, i)
	}
	if got := v.Send(http.MethodPost, base+"/api/v1/import", table.String(), bearer); !strings.Contains(got.Body, `"created":5000`) {
		t.Errorf("import: %+v", got)
	}
	backup := deploytest.Write(t, filepath.Join(dir, "backup.db"), v.Get(base+"/api/v1/backup", bearer).Body)
	program.Run(t, "--db", backup, "verify")
	program.Run(t, "--db", backup, "show", "row4999")

	checkBudgets(t, v, base)

	server.Stop()
	secretURL := base + "/yourls-api.php?signature=" + key
	deploytest.Expect(t, "with the server down", v.Get(secretURL, "X-Api-Key: "+key).Status, http.StatusBadGateway)
	front.Signal(os.Interrupt)
	front.Wait()
	if strings.Contains(front.Log(), key) {
		t.Error("the proxy's log holds the key")
	}
}

// checkBudgets shows that a client is known by its own address, whatever it claims.
func checkBudgets(t *testing.T, v deploytest.Visitor, base string) {
	const farPastTheLimit = 100
	status := 0
	for i := 0; i < farPastTheLimit && status != http.StatusTooManyRequests; i++ {
		status = v.Send(http.MethodPost, base+"/", fmt.Sprint("url=example.com/", i), fmt.Sprint("X-Forwarded-For: 203.0.113.", i)).Status
	}
	deploytest.Expect(t, "a client with ever new claims", status, http.StatusTooManyRequests)
	v.IP = "127.0.0.3"
	deploytest.Expect(t, "its neighbour", v.Send(http.MethodPost, base+"/", "url=example.com/next").Status, http.StatusCreated)
}
