package testbed

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// An ending notes how a test is ended, and lets it go on.
type ending struct {
	testing.TB
	ways []string
}

func (e *ending) Fatal(...any) { e.ways = append(e.ways, "failed") }
func (e *ending) Skip(...any)  { e.ways = append(e.ways, "skipped") }

func TestASkipFailsUnderCI(t *testing.T) {
	for ci, want := range map[string]string{"true": "failed", "": "skipped"} {
		t.Setenv("CI", ci)
		e := &ending{TB: t}
		Need(e, "no-program-has-this-name")
		if diff := cmp.Diff(want, e.ways[0]); diff != "" {
			t.Errorf("with CI=%s (-want +got):\n%s", ci, diff)
		}
	}
}

// TestNoTestSkipsSilently reads the tests of every module for ways in which CI could pass without them.
func TestNoTestSkipsSilently(t *testing.T) {
	t.Chdir("../..")
	script := readFile(t, ".ci/run")
	if !strings.Contains(script, "export CI=true") {
		t.Error(".ci/run does not set CI=true")
	}
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.Name() == "go.mod" && !strings.Contains(script, filepath.ToSlash(filepath.Dir(path))):
			t.Errorf("%s: .ci/run does not test this module", path)
		case filepath.Ext(path) == ".txtar":
			checkScript(t, path)
		case filepath.Ext(path) == ".go":
			checkConstraints(t, path)
			checkCalls(t, path)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// checkScript refuses the commands and conditions by which a testscript leaves lines out.
func checkScript(t *testing.T, path string) {
	commands, _, _ := strings.Cut(readFile(t, path), "\n-- ")
	if line := regexp.MustCompile(`(?m)^\s*(skip\b|stop\b|\[).*`).FindString(commands); line != "" {
		t.Errorf("%s: %q may leave lines out", path, line)
	}
}

// checkConstraints refuses a test file that CI, which runs on Linux with the race detector, does not build.
func checkConstraints(t *testing.T, path string) {
	ci := build.Default
	ci.GOOS, ci.GOARCH, ci.CgoEnabled, ci.BuildTags = "linux", "amd64", true, []string{"race"}
	built, err := ci.MatchFile(filepath.Split(path))
	if err != nil {
		t.Fatal(err)
	}
	if !built && strings.HasSuffix(path, "_test.go") {
		t.Errorf("%s: CI does not build this file", path)
	}
}

// checkCalls refuses the calls of package testing that skip, and testing.Short.
func checkCalls(t *testing.T, path string) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	importsTesting := slices.ContainsFunc(file.Imports, func(i *ast.ImportSpec) bool { return i.Path.Value == `"testing"` })
	if !importsTesting && !strings.HasSuffix(path, "_test.go") {
		return
	}
	mayCall := []string{"testbed.Skip", "cli.discard"}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			return !slices.Contains(mayCall, file.Name.Name+"."+node.Name.Name)
		case *ast.CallExpr:
			if skips(node) {
				t.Errorf("%s: call testbed.Skip instead, which fails under CI", files.Position(node.Pos()))
			}
		}
		return true
	})
}

func skips(call *ast.CallExpr) bool {
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return false
	}
	owner, _ := method.X.(*ast.Ident)
	switch method.Sel.Name {
	case "Skip", "Skipf", "SkipNow":
		return owner.String() != "testbed"
	case "Short":
		return owner.String() == "testing"
	}
	return false
}
