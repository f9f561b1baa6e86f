//go:build linux

package cli

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"
)

// openTerminal returns both ends of a new pseudo-terminal.
func openTerminal(t *testing.T) (screen, terminal *os.File) {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { screen.Close() })
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	if err == nil {
		err = unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0)
	}
	if err == nil {
		terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	return screen, terminal
}

// visible returns what a terminal shows after some output, whose characters each take one column.
func visible(output string) string {
	var lines []string
	for line := range strings.SplitSeq(output, "\n") {
		var shown []rune
		for part := range strings.SplitSeq(line, "\r") {
			over := []rune(part)
			shown = append(over, shown[min(len(over), len(shown)):]...)
		}
		lines = append(lines, strings.TrimRight(string(shown), " "))
	}
	return strings.Join(lines, "\n")
}

// stalling returns a server that starts its first answer, or gives all of it, and then sends no more.
func stalling(t *testing.T, first string, whole bool) string {
	var once sync.Once
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		done := false
		once.Do(func() {
			fmt.Fprint(w, first)
			done = whole
			_ = http.NewResponseController(w).Flush()
		})
		if !done {
			<-r.Context().Done()
		}
	}))
	t.Cleanup(s.Close)
	return "--server=" + s.URL
}

func TestLongCommandsShowProgressOnlyOnATerminal(t *testing.T) {
	const step = `{"id":"4f0c9a1be273","changed":7}`
	megabytes := strings.Repeat("x", 2e6)
	var commands sync.WaitGroup
	for _, c := range []struct {
		line, answer string
		whole        bool
		want         string
	}{
		{"import -", `{"created":5,"failed":2}`, false, "Importing: 7 rows"},
		{"export", megabytes, false, "Writing: 2.0 MB"},
		{"backup " + filepath.Join(t.TempDir(), "backup.db"), megabytes, false, "Copying: 2.0 MB"},
		{"verify", "", false, "Verifying the data"},
		{"add -", `{"outcomes":[{"link":{}}]}`, true, "Adding: 1 line"},
		{"rm a b", "{}", true, "Deleting: 1 of 2 links"},
		{"ls --all", `{"links":[{},{}],"next":"n"}` + "\n", false, "Listed 2 links"},
		{"log --all", `{"changes":[{}],"next":"n"}`, true, "Listing: page 2"},
		{"replace a b", step, false, "7 so far"},
		{"edit a b --title=t", step, false, "7 so far"},
		{"tag rm t", step, false, "7 so far"},
		{"undo --bulk=1", step, false, "7 so far"},
		{"check", `{"checked":3,"states":{"ok":3}}`, false, "Checked 3: 3 ok"},
		{"stats", "", false, "Working"},
	} {
		screen, terminal := openTerminal(t)
		ctx, interrupt := context.WithTimeout(t.Context(), time.Minute)
		var piped strings.Builder
		var runs sync.WaitGroup
		for _, stderr := range []io.Writer{terminal, &piped} {
			// An import needs the end of its input, and add must still be waiting for more.
			var stdin io.Reader = strings.NewReader("example.com\n")
			if c.line == "add -" {
				more, writer := io.Pipe()
				defer writer.Close()
				stdin = io.MultiReader(stdin, more)
			}
			args := append(strings.Fields(c.line), stalling(t, c.answer, c.whole))
			runs.Go(func() { (&app{stdin: stdin, stdout: io.Discard, stderr: stderr}).run(ctx, args) })
		}
		commands.Go(func() {
			runs.Wait()
			terminal.Close()
		})
		commands.Go(func() {
			defer interrupt()
			output := ""
			for buffer := make([]byte, 1024); ; {
				n, err := screen.Read(buffer)
				if output += string(buffer[:max(n, 0)]); err != nil {
					break
				}
				if strings.Contains(output, c.want) {
					interrupt()
				}
			}
			runs.Wait()
			// The line has been erased, and only the one about the interruption is left.
			got := []any{strings.Contains(output, c.want), strings.Count(visible(output), "\n"), strings.Contains(visible(output), c.want),
				strings.Count(piped.String(), "\n"), strings.Contains(piped.String(), "\r")}
			if diff := cmp.Diff([]any{true, 1, false, 1, false}, got); diff != "" {
				t.Errorf("%s prints %q on a terminal, and %q into a pipe:\n%s", c.line, output, &piped, diff)
			}
		})
	}
	commands.Wait()
}

func TestProgressMakesWayForOutput(t *testing.T) {
	screen, terminal := openTerminal(t)
	p := &progress{terminal: terminal, started: time.Now()}
	stdout := p.beside(terminal)
	later := time.Now().Add(time.Hour)
	p.set("A long line about %s", "\x1b[2J")
	p.draw(later)
	fmt.Fprint(stdout, "one")
	p.draw(later)
	fmt.Fprintln(stdout, " line")
	p.set("%s", strings.Repeat("x", 200))
	p.draw(later)
	p.clear()
	terminal.Close()
	output, _ := io.ReadAll(screen) // It ends with an error, since the other end is closed.
	got := []any{visible(string(output)), strings.Contains(string(output), `about \x1b[2J`), strings.Count(string(output), "x") <= 80}
	if diff := cmp.Diff([]any{"one line\n", true, true}, got); diff != "" {
		t.Errorf("%q:\n%s", output, diff)
	}
}
