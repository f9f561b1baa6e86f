// Package deploy_test runs the program as it is deployed: with its own HTTPS,
// behind real proxies, and from the files in this folder.
package deploy_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"shorten/deploy/internal/deploytest"
)

func TestMain(m *testing.M) {
	os.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin")
	m.Run()
}

// adapted returns a file of this folder with each old text replaced by the new one after it.
func adapted(t *testing.T, file string, oldNew ...string) string {
	t.Helper()
	text := deploytest.Read(t, file)
	for i := 0; i < len(oldNew); i += 2 {
		if !strings.Contains(text, oldNew[i]) {
			t.Fatalf("%s lacks %q", file, oldNew[i])
		}
	}
	return strings.NewReplacer(oldNew...).Replace(text)
}

// output runs a command that must succeed, and returns its trimmed output.
func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// expectRefusal runs a command that must fail, and say why.
func expectRefusal(t *testing.T, cmd *exec.Cmd, reason string) {
	t.Helper()
	if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), reason) {
		t.Errorf("%s: got %v, want a failure that says %q:\n%s", cmd, err, reason, out)
	}
}
