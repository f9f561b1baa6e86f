package deploy_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"shorten/deploy/internal/deploytest"
	"shorten/internal/testbed"
)

// firstRelease is the commit whose package must upgrade to today's.
const firstRelease = "b5ecf4d"

// Commands on a machine.
const (
	shorten = "shorten --db /var/lib/shorten/shorten.db "
	visit   = "curl -sS -o /dev/null -w '%{redirect_url}' --resolve s.example.com:80:127.0.0.1 --resolve s.example.com:443:127.0.0.1 "
	mainPID = "systemctl show --value --property MainPID shorten"

	newCertificate = `cd /var/lib/shorten
		openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=DNS:s.example.com -keyout key.pem -out cert.pem
		chown shorten key.pem cert.pem`
	visitPage = visit + "--cacert /var/lib/shorten/cert.pem https://s.example.com/page"
)

const page = "https://example.com/page"

// buildPackage makes a clone's .deb for this processor, and moves it to a path.
func buildPackage(t *testing.T, clone, version, path string) {
	t.Helper()
	dist := filepath.Join(t.TempDir(), "dist")
	config := adapted(t, filepath.Join(clone, "deploy/goreleaser.yaml"),
		"[linux, darwin, windows]", "[linux]", "[amd64, arm64]", "["+runtime.GOARCH+"]", "project_name:", "dist: "+dist+"\nproject_name:")
	goreleaser := exec.Command(testbed.Need(t, "goreleaser"), "release", "--snapshot", "--config", "-")
	goreleaser.Dir, goreleaser.Stdin = clone, strings.NewReader(config)
	goreleaser.Env = append(os.Environ(), "VERSION="+version)
	output(t, goreleaser)
	deploytest.Must(t, os.Rename(filepath.Join(dist, "shorten_"+version+"_"+runtime.GOARCH+".deb"), path))
}

func TestPackage(t *testing.T) {
	m := boot(t)
	old := t.TempDir()
	output(t, exec.Command("git", "clone", "--no-checkout", "..", old))
	output(t, exec.Command("git", "-C", old, "checkout", firstRelease))
	deploytest.Must(t, os.Remove(filepath.Join(old, "default.pgo"))) // With it, every package would be compiled anew.
	buildPackage(t, old, "1.0.0", filepath.Join(m.shared, "old.deb"))
	buildPackage(t, "..", "2.0.0", filepath.Join(m.shared, "new.deb"))

	t.Log("The first release serves a link, and counts a click.")
	m.run("apt-get install -y /mnt/old.deb")
	m.run(newCertificate)
	m.run(`printf '%s\n' SHORTEN_DOMAIN=s.example.com SHORTEN_TLS_CERT=cert.pem SHORTEN_TLS_KEY=key.pem >>/etc/default/shorten
		systemctl enable --now shorten`)
	m.run("curl --retry 60 --retry-connrefused --retry-delay 1 --fail http://127.0.0.1/-/health")
	m.run(shorten + "add " + page + " --slug page")
	key := m.run(shorten + "key add laptop --role admin")
	m.expect(visitPage+" --user-agent '"+testbed.BrowserAgent+"'", page)

	t.Log("An upgrade restarts the service, and keeps its settings and data.")
	m.run("apt-get install -y /mnt/new.deb")
	m.expect(visitPage, page)
	api := "curl -sS --fail --cacert /var/lib/shorten/cert.pem --connect-to ::127.0.0.1: -H 'Authorization: Bearer " + key + "' https://s.example.com"
	m.run(api + `/-/metrics | grep 'build_info{version="2.0.0"}'`)
	m.run(shorten + `show page --json | grep '"clicks":1,'`)
	m.run(shorten + "verify")

	t.Log("A reload reads the certificate again, in the same process.")
	pid := m.run(mainPID)
	m.run(newCertificate)
	expectRefusal(t, m.command(visitPage), "certificate")
	m.run("systemctl reload shorten")
	testbed.Eventually(t, "the new certificate is served", func() bool { return m.command(visitPage).Run() == nil })
	m.expect(mainPID, pid)

	t.Log("The service comes back after a crash.")
	m.run("systemctl kill --signal KILL shorten")
	testbed.Eventually(t, "the service is back", func() bool { return m.command(visitPage).Run() == nil })

	expectRefusal(t, m.install("root@vps"), "came from a package")

	t.Log("A purge leaves only the data and its user.")
	m.run("apt-get purge -y shorten")
	m.expect("systemctl show --value --property LoadState shorten", "not-found")
	m.expect("find /etc /usr -name 'shorten*'; pgrep --user shorten || true", "")

	t.Log("A new installation waits to be started, and finds that data.")
	m.run("apt-get install -y /mnt/new.deb")
	m.expect(mainPID, "0")
	m.run("systemctl enable --now shorten")
	m.expect(visit+"http://localhost:8080/page", page)
	m.run("curl -sS --fail --data url=example.org localhost:8080")
}

// install prepares a run of install.sh that reaches the machine.
func (m machine) install(args ...string) *exec.Cmd {
	cmd := exec.Command("./install.sh", args...)
	cmd.Env = append(os.Environ(), "PATH="+filepath.Dir(m.ssh)+":"+os.Getenv("PATH"))
	return cmd
}

func TestInstallScript(t *testing.T) {
	m := boot(t)
	m.run(`useradd --create-home ana
		install -D -o ana /root/.ssh/authorized_keys /home/ana/.ssh/authorized_keys
		echo 'ana ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/ana
		mkdir /etc/systemd/system/shorten.service.d
		printf '[Service]\nEnvironment=SHORTEN_ACME_DIRECTORY=https://127.0.0.1:1\n' >/etc/systemd/system/shorten.service.d/no-authority.conf`)
	expectRefusal(t, m.install(), "usage:")
	expectRefusal(t, m.install("ana@vps", "https://s.example.com"), "give a host name")

	t.Log("A start that fails says why, and a mistyped domain can be put right.")
	expectRefusal(t, m.install("ana@vps", "example"), "--domain takes a host name")

	output(t, m.install("ana@vps", "s.example.com"))
	m.expect(shorten+"add "+page+" --slug page", "https://s.example.com/page")
	m.expect(visit+"http://s.example.com/page", page)
	m.expect("systemctl is-enabled shorten", "enabled")
	m.expect("stat --format '%U %a' /usr/bin/shorten /etc/default/shorten /var/lib/shorten", "root 755\nroot 600\nshorten 700")

	t.Log("An upgrade restarts the service, and keeps its settings and data.")
	settings := m.run("echo SHORTEN_ROOT_URL=https://example.com/ >>/etc/default/shorten; cat /etc/default/shorten")
	expectRefusal(t, m.install("root@vps", "other.example.com"), "has the domain s.example.com")
	for _, args := range [][]string{{"root@vps"}, {"root@vps", "s.example.com"}} {
		output(t, m.install(args...))
		m.expect("cat /etc/default/shorten", settings)
		m.expect(visit+"http://s.example.com/page", page)
	}
	m.run("systemctl show --property MainPID --value shorten | xargs -I PID grep -q ROOT_URL /proc/PID/environ")
	m.expect("find /tmp -name setup.sh", "")
}
