package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/api"
	"shorten/internal/testbed"
	"shorten/server/servertest"
	"shorten/store/bolt"
)

// An outcome is what a script sees of a command.
type outcome struct {
	Status         int
	Stdout, Stderr string
}

func runLine(ctx context.Context, stdin string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	status := (&app{stdin: strings.NewReader(stdin), stdout: &stdout, stderr: &stderr}).run(ctx, args)
	return outcome{status, stdout.String(), stderr.String()}
}

func succeeds(t *testing.T, args ...string) string {
	t.Helper()
	o := runLine(t.Context(), "", args...)
	if o.Status != 0 {
		t.Fatalf("%q: %+v", args, o)
	}
	return o.Stdout
}

// failures returns the failures on standard error, whose every other line must be a note.
func (o outcome) failures(t *testing.T) (all []failure) {
	t.Helper()
	for line := range strings.Lines(o.Stderr) {
		var read struct {
			Kind, Note string
			api.Problem
			subject
		}
		if err := json.Unmarshal([]byte(line), &read); err != nil {
			t.Errorf("%q is no JSON", line)
		}
		if read.Note != "" {
			continue
		}
		if read.Title != http.StatusText(read.Status) || read.Title == "" || read.Detail == "" {
			t.Errorf("%q is no problem", line)
		}
		all = append(all, failure{read.Kind, &read.Problem, read.subject})
	}
	return all
}

// failsAs checks that a command prints one failure of a kind, and no result.
func failsAs(ctx context.Context, t *testing.T, kind string, args ...string) {
	t.Helper()
	o := runLine(ctx, "", append(slices.Clone(args), "--json")...)
	failures := o.failures(t)
	if o.Status != 1 || o.Stdout != "" || len(failures) != 1 || failures[0].Kind != kind {
		t.Errorf("%q should fail as %s: %+v", args, kind, o)
	}
}

// clientLines returns a valid command line for every command that is a client of the API.
func clientLines(t *testing.T) (lines [][]string) {
	sheet := filepath.Join(t.TempDir(), "links.csv")
	if err := os.WriteFile(sheet, []byte("code,url\na,example.com\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	special := map[string][]string{
		"edit": {"1", "--title=t"}, "user edit": {"1", "--role=read"}, "import": {sheet}, "backup": {sheet + ".db"},
	}
	for _, cmd := range allCommands(new(app).root()) {
		line := strings.Fields(cmd.CommandPath())[1:]
		if cmd.HasSubCommands() || slices.Contains([]string{"serve", "restore", "version", "completion"}, line[0]) {
			continue
		}
		args, isSpecial := special[strings.Join(line, " ")]
		for _, placeholder := range strings.Fields(cmd.Use)[1:] {
			if !isSpecial && !strings.HasPrefix(placeholder, "[") {
				args = append(args, "1")
			}
		}
		lines = append(lines, append(line, args...))
	}
	return append(lines, []string{"undo", "--bulk=4f0c9a1be273"}, []string{"edit", "a", "b", "--title=t"})
}

func TestEveryCommandSaysWhyItFailed(t *testing.T) {
	answering := func(answer http.HandlerFunc) string {
		s := httptest.NewServer(answer)
		t.Cleanup(s.Close)
		return "--server=" + s.URL
	}
	withBody := func(status int, body string) string {
		return answering(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) })
	}
	brokenOff := answering(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "100") })
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, line := range clientLines(t) {
		// A server of its own for each keeps the wrong keys under the rate limit.
		served := "--server=" + servertest.Start(t, servertest.Options{}).URL
		failsAs(t.Context(), t, "unauthorized", append(line, served, "--key=wrong")...)
		failsAs(ended, t, "interrupted", append(line, served)...)
		for kind, flags := range map[string][]string{
			"unreachable": {"--server=http://" + testbed.FreeAddress(t), brokenOff,
				withBody(502, "<h1>Bad Gateway</h1>"), withBody(404, `{"detail":"Not Found"}`)},
			"unsupported": {withBody(404, `{"title":"Not Found","status":404,"detail":"the API has no route"}`)},
			"invalid":     {"--no-such-flag", "--key=k", "--db=", "--db=mysql://host", "--server=:"},
		} {
			for _, flag := range flags {
				failsAs(t.Context(), t, kind, append(line, flag)...)
			}
		}
		t.Chdir(t.TempDir())
		failsAs(t.Context(), t, "no_data", line...)
	}
}

func TestFailuresOfOneCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	succeeds(t, "add", "example.com", "--slug=a", "--db=shorten.db")
	succeeds(t, "backup", "backup.db")
	s := servertest.Start(t, servertest.Options{})
	reader := strings.TrimSpace(succeeds(t, "key", "add", "reader", "--role=read", "--server", s.URL, "--key", s.Admin))
	for kind, lines := range map[string][]string{
		"not_found": {"show b", "rm b", "undo b", "stats b", "qr b", "share b", "edit b --title=t", "tag rm b", "key rm b",
			"user rm b", "login b", "hook rm 9", "undo --bulk=4f0c9a1be273", "log --bulk=4f0c9a1be273"},
		"invalid": {"nonsense", "key nonsense", "show", "ls --limit=x", "ls --state=x", "edit a", "edit --where= --title=t",
			"user edit b", "qr a --size=9", "check --dry-run", "import missing.csv", "restore missing.db", "version 1",
			"restore backup.db --server=" + s.URL, "add not-a-url", "serve --codes=x", "serve --no-such-flag",
			"serve --listen=127.0.0.1:0 --base-url=:", "serve --server=" + s.URL},
		"conflict":  {"add example.org --slug=a", "backup backup.db"},
		"forbidden": {fmt.Sprintf("add example.org --server=%s --key=%s", s.URL, reader)},
		"failed":    {"backup missing/backup.db"},
	} {
		for _, line := range lines {
			failsAs(t.Context(), t, kind, strings.Fields(line)...)
		}
	}
}

func TestAFileInUseIsItsOwnFailure(t *testing.T) {
	dir := t.TempDir()
	db, backup := filepath.Join(dir, "shorten.db"), filepath.Join(dir, "backup.db")
	succeeds(t, "add", "example.com", "--db", db)
	succeeds(t, "backup", backup, "--db", db)
	held, err := bolt.Open(db, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	// Most of these wait for the file first, so they run side by side.
	var commands sync.WaitGroup
	for _, line := range append(clientLines(t), []string{"restore", backup}, []string{"serve", "--listen=127.0.0.1:0"}) {
		commands.Go(func() { failsAs(t.Context(), t, "in_use", append(line, "--db", db)...) })
	}
	commands.Wait()
}

func TestFailuresBesideResults(t *testing.T) {
	t.Setenv("SHORTEN_DB", filepath.Join(t.TempDir(), "shorten.db"))
	t.Setenv("SHORTEN_JSON", "true")
	succeeds(t, "add", "example.com", "--slug=a")
	for _, c := range []struct {
		line, stdin string
		results     int // lines
		want        []string
	}{
		{"add - --expires=1d", "example.org\nnot a url\nexample.net", 3, []string{"invalid not a url 2"}},
		{"edit a b --title=t", "", 1, []string{"some_failed  0"}},
		{"import -", "code,url\nc,example.com\nd,not a url\n", 1, []string{"some_failed  0"}},
		{"rm x a y", "", 1, []string{"not_found x 0", "not_found y 0"}},
		{"show", "", 0, []string{"invalid  0"}},
	} {
		o := runLine(t.Context(), c.stdin, strings.Fields(c.line)...)
		var got []string
		for _, f := range o.failures(t) {
			got = append(got, fmt.Sprint(f.Kind, " ", f.Input, " ", f.Line))
		}
		if diff := cmp.Diff([]any{1, c.results, c.want}, []any{o.Status, strings.Count(o.Stdout, "\n"), got}); diff != "" {
			t.Errorf("%s: the status, the lines of results and the failures (-want +got):\n%s", c.line, diff)
		}
	}
}
