package testbed

import (
	"os"
	"os/exec"
	"testing"
)

// InstallNPM returns a copy of a folder in which the packages of its package-lock.json are installed.
func InstallNPM(t testing.TB, folder string) string {
	t.Helper()
	npm, dir := Need(t, "npm"), t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(folder)); err != nil {
		t.Fatal(err)
	}
	install := exec.CommandContext(t.Context(), npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline")
	install.Dir = dir
	if out, err := install.CombinedOutput(); err != nil {
		t.Fatalf("npm ci: %v\n%s", err, out)
	}
	return dir
}
