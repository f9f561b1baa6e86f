package server_test

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"shorten/internal/testbed"
)

// A proxy that speaks HTTP/1.1 and adds no header looks just like curl.
func TestServicesDoNotCreateWithoutAKey(t *testing.T) {
	testbed.NeedRoot(t)
	s := start(t)
	for user, want := range map[uint32]string{0: "201", 1234: "201", 33: "401", 65534: "401"} {
		curl := exec.Command(testbed.Need(t, "curl"), "-q", "--noproxy", "*", "-so", os.DevNull, "-w", "%{http_code}", "--data", "reuse=false&url=example.com", s.URL)
		curl.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: user, Gid: user}}
		status, err := curl.Output()
		equal(t, nil, err)
		equal(t, want, string(status))
	}
}
