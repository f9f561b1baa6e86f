package cli

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"shorten/store/bolt"
)

// The linker sets these where Go cannot know them, as in the build of an image.
var linkedRelease, linkedCommit string

// A build says what the program was made from. Either field may be empty.
type build struct {
	release string // such as 1.2.0
	commit  string // abbreviated, and followed by -dirty if files were changed
}

// commitLength is how much of a commit's hash is shown. Go's own versions hold as much.
const commitLength = 12

func thisBuild() build {
	var b build
	if info, ok := debug.ReadBuildInfo(); ok {
		b = stampedBuild(info)
	}
	b.release = cmp.Or(linkedRelease, b.release)
	b.commit = cmp.Or(b.commit, abbreviate(linkedCommit))
	if b.commit == "" && underGoRun() {
		b.commit = sourceCommit()
	}
	return b
}

// stampedBuild reads what `go build` and `go install` record in a clone.
func stampedBuild(info *debug.BuildInfo) build {
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	commit := abbreviate(settings["vcs.revision"])
	if settings["vcs.modified"] == "true" {
		return build{commit: commit + "-dirty"}
	}
	// For a commit with no tag, Go makes up a version that ends in the hash.
	release, isVersion := strings.CutPrefix(info.Main.Version, "v")
	if !isVersion || strings.HasSuffix(release, commit) {
		return build{commit: commit}
	}
	return build{release: release, commit: commit}
}

func abbreviate(hash string) string { return hash[:min(len(hash), commitLength)] }

// underGoRun reports whether the executable lies where `go run` puts one: in its work
// folder the first time, and in the build cache after that.
func underGoRun() bool {
	path, _ := os.Executable()
	return regexp.MustCompile(`/(go-build\d+/b\d+/exe|[0-9a-f]{64}-d)/[^/]+$`).MatchString(filepath.ToSlash(path))
}

// sourceCommit asks git about the clone that holds this file, since `go run` records no
// commit. Any other executable may be older than what the clone holds now.
func sourceCommit() string {
	_, file, _, _ := runtime.Caller(0)
	git := exec.Command("git", "--git-dir=.git", "describe", "--always", "--dirty", "--exclude=*", fmt.Sprint("--abbrev=", commitLength))
	git.Dir = filepath.Join(filepath.Dir(file), "..", "..")
	out, _ := git.Output() // Without git or a clone, the commit stays unknown.
	return strings.TrimSpace(string(out))
}

// version returns one word, which also suits a log, a metric and a User-Agent.
func (b build) version() string { return cmp.Or(b.release, b.commit, "unknown") }

func (b build) String() string {
	name := strings.TrimSpace("shorten " + b.release)
	return fmt.Sprintf("%s (commit %s)", name, cmp.Or(b.commit, "unknown"))
}

func version() string { return thisBuild().version() }

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version and the commit",
		Example: "  shorten version",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			b := thisBuild()
			return a.result(map[string]any{"version": b.version(), "commit": b.commit, "format": bolt.FormatVersion},
				fmt.Sprintf("%s, data format %d", b, bolt.FormatVersion))
		},
	}
}
