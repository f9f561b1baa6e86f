package deploy_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"shorten/deploy/internal/deploytest"
	"shorten/internal/testbed"
)

func TestService(t *testing.T) {
	t.Parallel()
	program := testbed.Build(t)

	t.Run("systemd accepts the unit", func(t *testing.T) {
		analyze := testbed.Need(t, "systemd-analyze")
		unit := deploytest.Write(t, filepath.Join(t.TempDir(), "shorten.service"), adapted(t, "shorten.service", "/usr/bin/shorten", string(program)))
		// A mistyped directive is only a warning.
		if out, err := exec.Command(analyze, "verify", unit).CombinedOutput(); err != nil || strings.Contains(string(out), "shorten.service") {
			t.Errorf("verify: %v\n%s", err, out)
		}
		if out, err := exec.Command(analyze, "security", "--offline=true", "--threshold=20", unit).CombinedOutput(); err != nil {
			t.Errorf("security: %v\n%s", err, out)
		}
	})

	// The program ignores a variable that it does not know.
	t.Run("every variable is a flag", func(t *testing.T) {
		help := program.Run(t, "serve", "--help")
		for _, file := range []string{"shorten.service", "shorten.env", "Dockerfile", "compose.yaml", "setup.sh", "../docs/self-hosting.md"} {
			for _, match := range regexp.MustCompile(`SHORTEN_(\w+)`).FindAllStringSubmatch(deploytest.Read(t, file), -1) {
				if flag := "--" + strings.ReplaceAll(strings.ToLower(match[1]), "_", "-"); !strings.Contains(help, flag+" ") {
					t.Errorf("%s names %s, but serve has no %s", file, match[0], flag)
				}
			}
		}
	})

	t.Run("the unit's settings keep backups and take commands", func(t *testing.T) {
		state, address := t.TempDir(), testbed.FreeAddress(t)
		cmd := program.Command("serve", "--listen", address)
		cmd.Dir = t.TempDir()
		for line := range strings.Lines(adapted(t, "shorten.service", "/var/lib/shorten", state)) {
			if variable, ok := strings.CutPrefix(strings.TrimSpace(line), "Environment="); ok {
				cmd.Env = append(cmd.Env, variable)
			}
		}
		server := deploytest.Start(t, cmd, "listening")
		server.Await("backup written")
		server.Signal(syscall.SIGHUP)
		short := program.Run(t, "--db", filepath.Join(state, "shorten.db"), "add", "https://example.com/page")
		deploytest.Expect(t, "redirect", deploytest.NewVisitor(t, nil).Get(short).Location, "https://example.com/page")
		server.Stop()
		backups, err := os.ReadDir(filepath.Join(state, "backups"))
		deploytest.Must(t, err)
		deploytest.Expect(t, "backups", len(backups), 1)
	})
}
