package cli_test

import (
	"bufio"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"shorten/internal/testbed"
	"shorten/store/postgres/pgtest"
)

// greeting starts a server on a terminal in dir, and returns what it says first. The
// function that it returns types Ctrl-C, and waits for the end.
func greeting(t *testing.T, program testbed.Program, dir, flags string) (text string, stop func()) {
	t.Helper()
	cmd := exec.Command(testbed.Need(t, "script"), "--quiet", "--command", "exec "+string(program)+" serve "+flags, os.DevNull)
	cmd.Dir, cmd.Env = dir, program.Command().Env
	keyboard, _ := cmd.StdinPipe()
	screen, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	stop = func() {
		_, _ = keyboard.Write([]byte{3})
		_ = cmd.Wait()
	}
	t.Cleanup(stop)
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	for lines := bufio.NewScanner(screen); lines.Scan(); {
		text += lines.Text() + "\n"
		if strings.Contains(text, "Sign in") && lines.Text() == "" {
			return text, stop
		}
	}
	t.Fatalf("there is no greeting in:\n%s", text)
	return "", nil
}

// after returns the rest of the line that holds a label.
func after(t *testing.T, text, label string) string {
	t.Helper()
	match := regexp.MustCompile(label + ` +(.*)`).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("%q is not in:\n%s", label, text)
	}
	return match[1]
}

// paste runs lines in a shell in dir, and expects their output to start with want.
func paste(t *testing.T, dir, want string, lines ...string) {
	t.Helper()
	testbed.Need(t, "curl")
	shell := exec.Command("sh", "-ec", strings.Join(lines, "\n"))
	shell.Dir, shell.Env = dir, []string{"PATH=" + os.Getenv("PATH")}
	if out, err := shell.Output(); err != nil || !strings.HasPrefix(string(out), want) {
		t.Errorf("%q printed %q, %v; want %s...", lines, out, err, want)
	}
}

func TestAnnouncement(t *testing.T) {
	t.Parallel()
	program := testbed.Build(t)

	t.Run("a terminal gets lines that work", func(t *testing.T) {
		dir := t.TempDir()
		flags := `--db "it's mine.db" --listen ` + testbed.FreeAddress(t)
		text, stop := greeting(t, program, dir, flags)
		base := after(t, text, "Address")
		if _, err := os.Stat(after(t, text, "Data file")); err != nil || strings.Contains(text, "level=") {
			t.Errorf("%v:\n%s", err, text)
		}
		paste(t, dir, base+"/", after(t, text, "Shorten a link"))
		paste(t, dir, base+"/-/login?ticket=", after(t, text, "For another, run:"))
		page, err := testbed.Client().Get(after(t, text, "Sign in"))
		if err != nil || page.StatusCode != http.StatusOK {
			t.Fatalf("the sign-in link gives %v, %v", page, err)
		}
		page.Body.Close()
		stop()

		text, _ = greeting(t, program, dir, flags)
		if strings.Contains(text, "ticket=") {
			t.Errorf("a later start prints a sign-in link:\n%s", text)
		}
		paste(t, dir, base+"/-/login?ticket=", after(t, text, "this prints:"))
	})

	t.Run("a server that needs a key says how to make one", func(t *testing.T) {
		dir, address := t.TempDir(), testbed.FreeAddress(t)
		text, _ := greeting(t, program, dir, "--base-url http://s.example.com --listen "+address)
		paste(t, dir, "http://s.example.com/", after(t, text, "Make a key"), after(t, text, "Shorten a link")+" --connect-to ::"+address)
	})

	t.Run("a database's address stays off the screen", func(t *testing.T) {
		database := pgtest.New(t).Database(t)
		text, _ := greeting(t, program, t.TempDir(), "--db '"+database+"' --listen "+testbed.FreeAddress(t))
		if after(t, text, "Data") != "PostgreSQL" || strings.Contains(text, database) {
			t.Error(text)
		}
	})

	t.Run("a log gets one line, and systemd a notice", func(t *testing.T) {
		socket := filepath.Join(t.TempDir(), "s")
		systemd, err := net.ListenPacket("unixgram", socket)
		if err != nil {
			t.Fatal(err)
		}
		defer systemd.Close()
		var log strings.Builder
		cmd := program.Command("serve", "--listen", testbed.FreeAddress(t))
		cmd.Dir, cmd.Stderr, cmd.Env = t.TempDir(), &log, append(cmd.Env, "NOTIFY_SOCKET="+socket)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		notice := make([]byte, 64)
		_ = systemd.SetDeadline(time.Now().Add(time.Minute))
		n, _, err := systemd.ReadFrom(notice)
		if string(notice[:n]) != "READY=1" {
			t.Errorf("the notice is %q, %v", notice[:n], err)
		}
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
		if !regexp.MustCompile(`^time=\S+ level=INFO msg=listening address=\S+ url=\S+ version=[\w.-]+\n$`).MatchString(log.String()) {
			t.Errorf("the log is:\n%s", &log)
		}
	})
}
