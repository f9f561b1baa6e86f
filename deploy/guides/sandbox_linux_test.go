package guides_test

import (
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"shorten/deploy/internal/deploytest"
	"shorten/internal/testbed"
)

// inSandbox reports whether runInSandbox has started this process.
func inSandbox() bool { return os.Getenv("SANDBOX") != "" && os.Getpid() == 1 }

// runInSandbox runs the current test again as the first process of new namespaces, with
// no variables but PATH and those given. All that it has started ends when it does.
func runInSandbox(t *testing.T, variables ...string) {
	program, err := os.Executable()
	deploytest.Must(t, err)
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	cmd := exec.Command(program, "-test.v", "-test.timeout=8m", "-test.run="+pattern)
	// The folder's name is short and plain, since scripts and sockets use it.
	dir, err := os.MkdirTemp("", "guide")
	deploytest.Must(t, err)
	defer os.RemoveAll(dir)
	cmd.Env = append(variables, "SANDBOX="+dir, "TMPDIR="+dir, "PATH="+os.Getenv("PATH"))
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNET | unix.CLONE_NEWNS | unix.CLONE_NEWPID,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		Pdeathsig:   unix.SIGKILL,
	}
	out, err := cmd.CombinedOutput()
	_, hasRun := errors.AsType[*exec.ExitError](err)
	switch {
	case err != nil && !hasRun:
		t.Log(err)
		testbed.Skip(t, "this system allows no user namespaces")
	case strings.Contains(string(out), "--- SKIP"):
		testbed.Skip(t, string(out))
	case err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()):
		t.Errorf("%v\n%s", err, out)
	}
}

// mountSandbox protects the machine's files, and makes room for those of a new server.
func mountSandbox(t *testing.T) {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		t.Log(err)
		testbed.Skip(t, "this system allows no mounts in a user namespace")
	}
	dir := os.Getenv("SANDBOX")
	deploytest.Must(t, unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}))
	for _, path := range []string{dir, "/etc", "/run", "/usr/lib/systemd", "/var/lib"} {
		deploytest.Must(t, unix.Mount("tmpfs", path, "tmpfs", 0, ""))
	}
	for _, path := range []string{"/run/bin", "/run/work", "/run/systemd/system", "/var/lib/root"} {
		deploytest.Must(t, os.MkdirAll(path, 0o755))
	}
	deploytest.Must(t, unix.Mount("overlay", "/usr/bin", "overlay", 0, "lowerdir=/usr/bin,upperdir=/run/bin,workdir=/run/work"))
	// The namespace has only one user, so the service's own is another name for root.
	deploytest.Write(t, "/etc/passwd", "root:x:0:0::/var/lib/root:/bin/sh\nshorten:x:0:0::/var/lib/shorten:/bin/sh\n")
}

func startLoopback(t *testing.T) {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	deploytest.Must(t, err)
	defer unix.Close(socket)
	loopback, err := unix.NewIfreq("lo")
	deploytest.Must(t, err)
	loopback.SetUint16(unix.IFF_UP)
	deploytest.Must(t, unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback))
}
