package deploy_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"shorten/deploy/internal/deploytest"
	"shorten/internal/testbed"
)

func TestWorkflow(t *testing.T) {
	t.Parallel()
	const file = "../.github/workflows/release.yaml"
	actionlint := testbed.Need(t, "actionlint")
	output(t, exec.Command(actionlint, file))

	broken := exec.Command(actionlint, "-")
	broken.Stdin = strings.NewReader(adapted(t, file, "id: names", "id: other"))
	expectRefusal(t, broken, `"names" is not defined`)

	workflow := deploytest.Read(t, file)
	for _, path := range regexp.MustCompile(`deploy/\S+`).FindAllString(workflow, -1) {
		deploytest.Read(t, filepath.Join("..", path))
	}
	// A release's archives and its image come from the same Go.
	golang := regexp.MustCompile(`golang:(\S+)`).FindStringSubmatch(deploytest.Read(t, "Dockerfile"))[1]
	deploytest.Expect(t, "the workflow uses Go "+golang, strings.Contains(workflow, `go-version: "`+golang+`"`), true)
}

func TestGoReleaser(t *testing.T) {
	t.Parallel()
	config, err := filepath.Abs("goreleaser.yaml")
	deploytest.Must(t, err)
	// GoReleaser takes the repository's name from a remote, which a clone may lack.
	check := exec.Command("sh", "-ec", `git init; git remote add origin git@example.com:owner/shorten.git; "$0" check "$1"`,
		testbed.Need(t, "goreleaser"), config)
	check.Dir = t.TempDir()
	output(t, check)
}

func TestShellScripts(t *testing.T) {
	t.Parallel()
	output(t, exec.Command(testbed.Need(t, "shellcheck"), "install.sh", "setup.sh", "debian/postinst", "debian/prerm", "../.ci/run"))
}

func TestCompose(t *testing.T) {
	t.Parallel()
	config := func(variables string) *exec.Cmd {
		cmd := exec.Command(testbed.Need(t, "docker-compose"), "--file", "compose.yaml",
			"--env-file", deploytest.Write(t, filepath.Join(t.TempDir(), ".env"), variables), "config", "--format", "json")
		cmd.Env = []string{"HOME=" + t.TempDir()}
		return cmd
	}
	expectRefusal(t, config(""), "name your domain")

	var project struct {
		Services map[string]struct {
			Build       struct{ Context, Dockerfile string }
			Environment map[string]string
			Ports       []struct{ Target int }
			Volumes     []struct{ Target string }
		}
	}
	deploytest.Must(t, json.Unmarshal([]byte(output(t, config("SHORTEN_DOMAIN=s.example.com"))), &project))
	service := project.Services["shorten"]
	deploytest.Expect(t, "the domain", service.Environment["SHORTEN_DOMAIN"], "s.example.com")
	deploytest.Expect(t, "the ports", service.Ports, []struct{ Target int }{{80}, {443}})
	dockerfile, err := os.ReadFile(filepath.Join(service.Build.Context, service.Build.Dockerfile))
	deploytest.Must(t, err)
	volume := service.Volumes[0].Target + "/"
	deploytest.Expect(t, "the data is on the volume", strings.Contains(string(dockerfile), "SHORTEN_DB="+volume), true)
	deploytest.Expect(t, "the backups are on the volume", strings.HasPrefix(service.Environment["SHORTEN_BACKUP_DIR"], volume), true)
}
