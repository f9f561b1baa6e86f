package guides_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"shorten/deploy/internal/deploytest"
	"shorten/internal/testbed"
)

// A reader follows a recipe in one shell, which keeps its folder and variables between steps.
type reader struct {
	t *testing.T
	deploytest.Visitor
	home  string
	steps []step // those that are still to come

	keyboard io.Writer
	prompt   *bufio.Reader
}

// newReader prepares the sandbox, and opens a shell in a clone.
func newReader(t *testing.T) *reader {
	bash := testbed.Need(t, "bash")
	testbed.Need(t, "curl")
	testbed.Need(t, "git")
	testbed.Need(t, "systemctl") // The sandbox mounts over its folder.
	mountSandbox(t)
	here, err := os.Getwd()
	deploytest.Must(t, err)
	r := &reader{t: t, home: os.Getenv("SANDBOX"), Visitor: deploytest.NewVisitor(t, startInternet(t))}

	shell := exec.Command(bash)
	shell.Dir = r.home
	path := filepath.Join(here, "testdata") + ":/usr/bin:" + os.Getenv("PATH")
	shell.Env = append(os.Environ(), "HOME="+r.home, "PATH="+path, "SERVER_PATH="+path,
		"SSL_CERT_FILE="+certificateFile, "CURL_CA_BUNDLE="+certificateFile)
	r.keyboard, err = shell.StdinPipe()
	deploytest.Must(t, err)
	prompt, err := shell.StdoutPipe()
	deploytest.Must(t, err)
	r.prompt = bufio.NewReader(prompt)
	deploytest.Must(t, shell.Start())
	t.Cleanup(func() {
		if log, err := os.ReadFile("/var/lib/log"); err == nil && t.Failed() {
			t.Logf("the servers wrote:\n%s", log)
		}
	})

	deploytest.Must(t, os.CopyFS(filepath.Join(r.home, "origin/deploy"), os.DirFS("..")))
	r.run(`git config --global user.name reader
		git config --global user.email reader@example.com
		cd origin && touch go.mod && git init -q && git add . && git commit -qm first
		git clone -q ~/origin ~/clone && cd ~/clone`)
	return r
}

// try runs commands, and returns all that they print and those of them that have failed.
func (r *reader) try(commands string) (output, failed string) {
	r.t.Helper()
	script := "set -o pipefail; trap 'echo \"$BASH_COMMAND\" >>~/.failed' ERR\n" + commands + "\ntrue\n"
	deploytest.Write(r.t, filepath.Join(r.home, ".step"), script)
	failures := deploytest.Write(r.t, filepath.Join(r.home, ".failed"), "")
	fmt.Fprintln(r.keyboard, "source ~/.step </dev/null &>~/.output; echo")
	_, err := r.prompt.ReadString('\n')
	deploytest.Must(r.t, err)
	output = deploytest.Read(r.t, filepath.Join(r.home, ".output"))
	r.t.Logf("$ %s\n%s", commands, output)
	return output, strings.TrimSpace(deploytest.Read(r.t, failures))
}

// run runs the test's own commands, which must all succeed, and returns what they print.
func (r *reader) run(commands string) string {
	r.t.Helper()
	output, failed := r.try(commands)
	if failed != "" {
		r.t.Fatalf("failed: %s", failed)
	}
	return strings.TrimSpace(output)
}

// next runs the recipe's next step, whose commands must all succeed, and returns what it prints.
func (r *reader) next() string {
	r.t.Helper()
	return r.nextFailing("")
}

// nextFailing is next for a step in which one command is meant to exit with an error.
func (r *reader) nextFailing(command string) string {
	r.t.Helper()
	if len(r.steps) == 0 {
		r.t.Fatal("the recipe has no more steps")
	}
	current := r.steps[0]
	r.steps = r.steps[1:]
	output, failed := r.try(current.commands)
	if failed != command {
		r.t.Fatalf("failed: %q, want %q", failed, command)
	}
	// The order of a table's rows and the width of its columns may vary.
	for line := range strings.Lines(current.output) {
		r.expectText(squeeze(output), squeeze(line))
	}
	return output
}

// squeeze turns each run of spaces into one.
func squeeze(text string) string { return regexp.MustCompile(` +`).ReplaceAllString(text, " ") }

// fillIn puts the reader's own value in place of an example in the next step.
func (r *reader) fillIn(example, value string) {
	r.t.Helper()
	r.expectText(r.steps[0].commands, example)
	r.steps[0].commands = strings.ReplaceAll(r.steps[0].commands, example, value)
}

// follow gives a recipe's steps to its test, which must run them all.
func (r *reader) follow(steps []step, test func(*reader)) {
	r.steps = steps
	test(r)
	for _, left := range r.steps {
		r.t.Errorf("the test does not run:\n%s", left.commands)
	}
}

func (r *reader) expectText(text string, parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.t.Errorf("want\n%s\nin\n%s", part, text)
		}
	}
}

// expectRedirect visits a code as a browser does.
func (r *reader) expectRedirect(code, destination string) {
	r.t.Helper()
	deploytest.Expect(r.t, "the destination of "+code, r.Get(site+"/"+code).Location, destination)
}

func (r *reader) expectStatus(code string, status int) {
	r.t.Helper()
	deploytest.Expect(r.t, "the status of "+code, r.Get(site+"/"+code).Status, status)
}
