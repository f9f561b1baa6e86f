package guides_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"shorten/deploy/internal/deploytest"
	"shorten/internal/testbed"
)

// hideServersProgram keeps the reader from using an executable that only the server would have.
func (r *reader) hideServersProgram() { r.run("rm /usr/bin/shorten; hash -r") }

func testReadme(r *reader) {
	r.next()
	short := regexp.MustCompile(`http://localhost:8080/\w{6}`).FindString(r.next())
	deploytest.Expect(r.t, "the destination", r.Get(short).Location, "https://example.com/a/long/page")
	r.expectText(r.next(), "http://localhost:8080/docs", "http://localhost:8080/-/login?ticket=")
	r.expectText(r.Get("http://localhost:8080/docs").Location, "https://example.com/manual")
}

func testDomain(r *reader) {
	r.next()
	r.expectStatus("-/health", http.StatusOK)
	r.next()
	r.hideServersProgram()
	short, signIn, _ := strings.Cut(strings.TrimSpace(r.next()), "\n")
	deploytest.Expect(r.t, "the short link", short, site+"/page")
	r.expectRedirect("page", "https://example.com/a/long/page")

	browser := r.newBrowser()
	browser.submit(regexp.MustCompile(`https://\S+`).FindString(signIn), nil)
	r.expectText(browser.open(site+"/-/links").text, "example.com/a/long/page")
}

func testBackups(r *reader) {
	const otherJob = "0 0 * * * true\n"
	deploytest.Write(r.t, "/etc/crontab", otherJob)
	r.expectRedirect("page", "https://example.com/a/long/page")
	r.next()
	job, found := strings.CutPrefix(deploytest.Read(r.t, "/etc/crontab"), otherJob+"30 3 * * * ")
	if !found || strings.Contains(job, "%") { // cron takes a percent sign for a line break.
		r.t.Fatalf("the table ends in %q", job)
	}
	deploytest.Write(r.t, filepath.Join(r.home, "job"), job)
	r.hideServersProgram()
	r.run(`(cd && env -i HOME="$HOME" PATH=/usr/bin:/bin SSL_CERT_FILE="$SSL_CERT_FILE" sh job) || false`)
	deploytest.Expect(r.t, "the folder's mode", r.run("stat -c %a ~/shorten-backups"), "700")
	if _, failed := r.try("SHORTEN_KEY=$(cat key) shorten rm page"); failed == "" {
		r.t.Error("the key for backups can delete a link")
	}

	r.run("ssh root@vps systemctl stop shorten")
	deploytest.Must(r.t, os.RemoveAll("/var/lib/shorten"))
	deploytest.Must(r.t, os.Remove("/etc/default/shorten"))
	r.run("cd ~/clone && deploy/install.sh root@vps " + deploytest.Host)
	r.expectStatus("page", http.StatusNotFound)

	r.next()
	r.expectText(r.run("shorten stats page"), "1 click ")
	r.expectRedirect("page", "https://example.com/a/long/page")
}

func testUpgrading(r *reader) {
	r.run("git -C ~/origin commit --allow-empty -m second")
	process, settings := deploytest.Read(r.t, "/var/lib/shorten.pid"), deploytest.Read(r.t, "/etc/default/shorten")
	r.next()
	r.expectText(r.run("shorten verify ~/before-upgrade.db"), "ok: 1 link")
	deploytest.Expect(r.t, "the clone's commit", r.run("git log -1 --format=%s"), "second")

	r.run("rm ~/go/bin/shorten /usr/bin/shorten") // Only the new version can take their place.
	r.next()
	if deploytest.Read(r.t, "/var/lib/shorten.pid") == process {
		r.t.Error("the service has not restarted")
	}
	deploytest.Expect(r.t, "the settings", deploytest.Read(r.t, "/etc/default/shorten"), settings)
	r.hideServersProgram()
	r.expectText(r.run("shorten ls"), site+"/page")
	r.expectRedirect("page", "https://example.com/a/long/page")
}

func testRetiring(r *reader) {
	testbed.Need(r.t, "caddy")
	r.run("shorten add https://example.com/private --slug locked --password sesame")
	r.expectText(r.next(), "locked", "password")
	r.expectText(r.run("shorten verify last.db"), "ok: 2 links")

	r.next()
	r.run("test ! -e /var/lib/shorten.pid")
	testbed.Eventually(r.t, "Caddy has a certificate", func() bool {
		root, _ := os.ReadFile("/var/lib/root/.local/share/caddy/pki/authorities/local/root.crt")
		r.Roots.AppendCertsFromPEM(root)
		_, err := r.Handshake("127.0.0.1:443", deploytest.Host)
		return err == nil
	})
	r.expectRedirect("page", "https://example.com/a/long/page")
	r.expectStatus("locked", http.StatusForbidden)
	r.expectStatus("unknown", http.StatusNotFound)
}
