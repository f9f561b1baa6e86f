//go:build linux

package cli

import (
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWhatOnlyATerminalIsTold(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct{ line, terminal, pipe string }{
		{"add example.com --slug=a", "Created the data file seen.db.\nhttp://localhost:8080/a\n", "http://localhost:8080/a\n"},
		{"add example.com --slug=b", "http://localhost:8080/b\n", "http://localhost:8080/b\n"},
		{"rm --purge a", "http://localhost:8080/a (erased)\n", "http://localhost:8080/a (deleted)\n"},
	} {
		screen, terminal := openTerminal(t)
		(&app{stdout: terminal, stderr: terminal}).run(t.Context(), strings.Fields(c.line+" --db=seen.db"))
		terminal.Close()
		shown, _ := io.ReadAll(screen) // It ends with an error, since the other end is closed.
		piped := runLine(t.Context(), "", strings.Fields(c.line+" --db=piped.db")...)
		if diff := cmp.Diff([]string{c.terminal, c.pipe}, []string{visible(string(shown)), piped.Stderr + piped.Stdout}); diff != "" {
			t.Errorf("%s, on a terminal and in a pipe (-want +got):\n%s", c.line, diff)
		}
	}
}
