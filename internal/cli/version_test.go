package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/testbed"
)

// TestVersion builds a copy of the source in each way that users do.
func TestVersion(t *testing.T) {
	t.Parallel()
	testbed.Need(t, "git")
	clone := t.TempDir()
	program := filepath.Join(t.TempDir(), "shorten")
	run := func(command ...string) string {
		t.Helper()
		var stderr strings.Builder
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Dir, cmd.Stderr = clone, &stderr
		cmd.Env = append(os.Environ(), "GOFLAGS=-buildvcs=auto", "GOBIN="+filepath.Dir(program), "GIT_CONFIG_GLOBAL="+os.DevNull)
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%v: %v\n%s", command, err, &stderr)
		}
		return strings.TrimSpace(string(out))
	}
	expect := func(what, want string, command ...string) {
		t.Helper()
		got, _, _ := strings.Cut(run(append(command, "version")...), ", data format")
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", what, diff)
		}
	}
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"go.mod", "go.sum", "main.go", "encode", "internal", "server", "store"} {
		run("cp", "-R", filepath.Join(root, name), ".")
	}
	expect("go run without a clone", "shorten (commit unknown)", "go", "run", ".")

	run("git", "init")
	run("git", "add", ".")
	run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message", "Start")
	hash := run("git", "rev-parse", "HEAD")
	commit := "(commit " + hash[:12]
	expect("go run from the cache", "shorten "+commit+")", "go", "run", ".")
	expect("go run from its work folder", "shorten "+commit+")", "go", "run", "-ldflags=-s", ".")
	run("go", "install", ".")
	expect("go install", "shorten "+commit+")", program)
	run("go", "install", "-buildvcs=false", ".")
	expect("an executable that may be older than the clone", "shorten (commit unknown)", program)
	run("go", "install", "-buildvcs=false", "-ldflags",
		"-X shorten/internal/cli.linkedRelease=2.0.0 -X shorten/internal/cli.linkedCommit="+hash, ".")
	expect("an image", "shorten 2.0.0 "+commit+")", program)

	run("git", "tag", "v1.2.0")
	run("go", "build", "-o", program, ".")
	expect("go build at a tag", "shorten 1.2.0 "+commit+")", program)

	run("git", "rm", "internal/cli/version_test.go")
	run("go", "build", "-o", program, ".")
	expect("go build with changes", "shorten "+commit+"-dirty)", program)
	expect("go run with changes", "shorten "+commit+"-dirty)", "go", "run", ".")
}
