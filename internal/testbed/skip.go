package testbed

import (
	"os"
	"os/exec"
	"testing"
)

// Skip skips a test that this machine cannot run, or under CI fails it. No test
// skips in any other way, which TestNoTestSkipsSilently checks.
func Skip(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal("CI must run every test, but " + reason)
	}
	t.Skip(reason)
}

// Missing calls Skip for want of a program.
func Missing(t testing.TB, program string) {
	t.Helper()
	Skip(t, program+" is not installed")
}

// Need returns the path of a program, or calls Missing.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program)
	}
	return path
}

// NeedRoot calls Skip unless the test runs as root.
func NeedRoot(t testing.TB) {
	t.Helper()
	if os.Geteuid() != 0 {
		Skip(t, "this test needs root")
	}
}
