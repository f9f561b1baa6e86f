package deploy_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"shorten/deploy/internal/deploytest"
	"shorten/internal/testbed"
)

// A machine is a Debian server under systemd-nspawn. Its network is its own loopback, and
// its changes to the disk end with it.
type machine struct {
	t      *testing.T
	ssh    string // a program named ssh that reaches the machine under any name
	shared string // a folder that the machine sees as /mnt
}

// debianRoot returns the root file system that .ci/run makes with debootstrap.
func debianRoot(t *testing.T) string {
	t.Helper()
	root := os.Getenv("DEBIAN_ROOT")
	if root == "" {
		testbed.Missing(t, "a Debian system in DEBIAN_ROOT")
	}
	return root
}

// boot starts a machine. Two at once would share a control group, so its tests take turns.
func boot(t *testing.T) machine {
	t.Helper()
	bin := t.TempDir()
	m := machine{t: t, ssh: filepath.Join(bin, "ssh"), shared: t.TempDir()}
	key := filepath.Join(bin, "key")
	output(t, exec.Command(testbed.Need(t, "ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", key))

	nspawn := exec.Command(testbed.Need(t, "systemd-nspawn"), "--directory", debianRoot(t), "--volatile=overlay", "--boot",
		"--private-network", "--resolv-conf=off", "--link-journal=no", "--register=no", "--keep-unit", "--console=read-only",
		"--bind-ro", key+".pub:/root/.ssh/authorized_keys", "--bind-ro", m.shared+":/mnt")
	nspawn.Env = append(os.Environ(), "SYSTEMD_NSPAWN_UNIFIED_HIERARCHY=1")
	container := deploytest.Start(t, nspawn, "login:")
	t.Cleanup(func() {
		container.Signal(syscall.SIGTERM)
		container.Wait()
	})

	systemd := output(t, exec.Command("pgrep", "--parent", strconv.Itoa(nspawn.Process.Pid)))
	deploytest.Write(t, m.ssh, fmt.Sprintf("#!/bin/sh\nexec nsenter --target %s --net %s -F none -i %s -o HostName=127.0.0.1 "+
		"-o BatchMode=yes -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=error \"$@\"\n",
		systemd, testbed.Need(t, "ssh"), key))
	deploytest.Must(t, os.Chmod(m.ssh, 0o700))
	testbed.Eventually(t, "ssh answers", func() bool { return m.command("true").Run() == nil })
	return m
}

func (m machine) command(script string) *exec.Cmd {
	return exec.Command(m.ssh, "root@vps", "set -e\n"+script)
}

// run runs a script as root, and returns its trimmed output. The script must succeed.
func (m machine) run(script string) string {
	m.t.Helper()
	return output(m.t, m.command(script))
}

// expect compares the output of a script.
func (m machine) expect(script, want string) {
	m.t.Helper()
	deploytest.Expect(m.t, script, m.run(script), want)
}
