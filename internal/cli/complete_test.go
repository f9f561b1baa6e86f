package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"shorten/internal/api"
	"shorten/internal/testbed"
	"shorten/server/servertest"
	"shorten/store/postgres/pgtest"
)

// offers returns the words that a shell gets for the last word of a line, which may be empty.
func offers(t *testing.T, line string, flags ...string) string {
	t.Helper()
	args := slices.Concat([]string{cobra.ShellCompNoDescRequestCmd}, flags, strings.Split(line, " "))
	o := runLine(t.Context(), "", args...)
	words, noFiles := strings.CutSuffix(o.Stdout, fmt.Sprintf(":%d\n", cobra.ShellCompDirectiveNoFileComp))
	if o.Status != 0 || o.Stderr != "" {
		t.Errorf("%q: %+v", line, o)
	}
	if !noFiles {
		return "FILES"
	}
	return strings.ReplaceAll(strings.TrimSpace(words), "\n", "|")
}

// eachWay runs a test with the flags for each way in which a command reaches its data.
func eachWay(t *testing.T, test func(t *testing.T, flags ...string)) {
	t.Run("file", func(t *testing.T) { test(t, "--db="+filepath.Join(t.TempDir(), "shorten.db")) })
	t.Run("PostgreSQL", func(t *testing.T) { test(t, "--db="+pgtest.New(t).Database(t)) })
	t.Run("server", func(t *testing.T) {
		s := servertest.Start(t, servertest.Options{BaseURLs: []string{"http://localhost:{port}"}})
		test(t, "--server="+s.URL, "--key="+s.Admin)
	})
}

func TestCompletionOffersNames(t *testing.T) {
	eachWay(t, func(t *testing.T, flags ...string) {
		for _, line := range []string{
			"add example.com/1 --slug=docs --alias=guide --tag=work,blog", "add example.com/2 --slug=draft --tag=wörter",
			"add example.com/docs --slug=gone", "rm gone", "user add ana", "key add phone", "key add laptop --user=ana",
			"hook add https://example.com/hook --event=link.dead",
		} {
			succeeds(t, append(strings.Fields(line), flags...)...)
		}
		var bulk api.BulkReport
		if err := json.Unmarshal([]byte(succeeds(t, append(flags, "edit", "docs", "draft", "--title=t", "--json")...)), &bulk); err != nil {
			t.Fatal(err)
		}
		for line, want := range map[string]string{
			"edit ": "docs|draft|guide", "edit docs d": "draft", "qr do": "docs", "qr docs ": "", "share x": "",
			"show g": "gone|guide", "undo go": "gone", "rm g": "guide", "rm --purge g": "gone|guide", "stats dr": "draft",
			"add ": "", "add --slug d": "", "add --update --slug d": "docs|draft", "edit docs --remove-alias ": "guide",
			"tag rm w": "work|wörter", "tag rename work ": "blog|wörter", "ls --tag=blog,wo": "blog,work", "edit --where-tag b": "blog",
			"login ": "ana", "user rm ana --to ": "admins|ana", "edit docs --owner an": "ana", "ls --owner k": "key:phone",
			"key rm p": "phone", "key rotate --user ana ": "laptop", "key ls --user ": "ana", "key add k --role a": "admin",
			"hook test ": "1", "hook add --event link.dea": "link.dead", "hook add --format s": "slack",
			"undo --bulk ": bulk.ID, "show --domain ": "localhost", "serve --domain ": "",
			"ls --state a": "active|all", "ls --sort=-cl": "-clicks", "check --only f": "failing", "export --format n": "nginx|netlify",
			"import ": "FILES", "qr docs -o ": "FILES", "serve --backup-dir ": "FILES", "ls --db ": "FILES",
		} {
			if got := offers(t, line, flags...); got != want {
				t.Errorf("%q offers %q, want %q", line, got, want)
			}
		}
	})
}

func TestCompletionOfManyCodesHasBothEnds(t *testing.T) {
	eachWay(t, func(t *testing.T, flags ...string) {
		sheet := "code,url\ndoa,example.com\ndoz,example.com\nzebra,example.com/do\n"
		for n := range 500 {
			sheet += fmt.Sprintf("docs-%d,example.com\nother-%[1]d,example.com/do\n", n)
		}
		if o := runLine(t.Context(), sheet, append(flags, "import", "-")...); o.Status != 0 {
			t.Fatalf("%+v", o)
		}
		codes := strings.Split(offers(t, "show do", flags...), "|")
		got := []any{codes[0], codes[len(codes)-1], slices.Contains(codes, "docs-499"), len(codes) <= 300, offers(t, "show e", flags...)}
		if diff := cmp.Diff([]any{"doa", "doz", true, true, ""}, got); diff != "" {
			t.Error(diff)
		}
	})
}

func TestCompletionKeepsTextAsText(t *testing.T) {
	t.Setenv("SHORTEN_DB", filepath.Join(t.TempDir(), "shorten.db"))
	for _, tag := range []string{"$(date)", "`date`", "a;b", "a|b", "a>b", "a'b", "*", "!!", "--dry-run", "a --json", "a\u202eb", "spring sale"} {
		succeeds(t, "add", "example.com", "--no-reuse", "--tag="+tag)
	}
	succeeds(t, "add", "example.com/a$(date)", "--slug=the-link")
	got := []string{offers(t, "tag rm "), succeeds(t, cobra.ShellCompRequestCmd, "show", "the-"),
		succeeds(t, cobra.ShellCompRequestCmd, "ls", "--tag=a,s")}
	if diff := cmp.Diff([]string{"spring sale", "the-link\thttps://example.com/a…\n:4\n", "a,spring sale\n:4\n"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestCompletionLeavesDataAlone(t *testing.T) {
	old, err := os.ReadFile("../../store/testdata/format-1.db")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	contents := map[string][]byte{"old.db": old, "cut.db": old[:len(old)/4], "empty.db": {}}
	for name, content := range contents {
		if err := os.WriteFile(name, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	database := pgtest.New(t).Database(t)
	for _, line := range []string{"show ", "add --tag ", "key add k --user ", "hook rm ", "log --bulk ", "stats --country "} {
		offers(t, line, "--db=old.db")
		for _, flag := range []string{"--db=missing.db", "--db=cut.db", "--db=empty.db", "--db=" + database, "--server=http://" + testbed.FreeAddress(t)} {
			if got := offers(t, line, flag); got != "" {
				t.Errorf("%q with %s offers %q", line, flag, got)
			}
		}
	}
	if got := offers(t, "show gui", "--db=old.db"); got != "guide" {
		t.Errorf("format 1 offers %q", got)
	}
	entries, _ := os.ReadDir(".")
	for _, entry := range entries {
		want, existed := contents[entry.Name()]
		if got, _ := os.ReadFile(entry.Name()); !existed || !bytes.Equal(want, got) {
			t.Errorf("%s is new or changed", entry.Name())
		}
	}
	if err := pgtest.Exec(database, "CREATE TABLE shorten_migrations ()"); err != nil {
		t.Errorf("the database is no longer empty: %v", err)
	}
}

// A new argument or flag fails here until it has a completion, or its kind is listed as free text.
func TestEverythingThatTakesANameCompletes(t *testing.T) {
	freeText := strings.Fields(`URL URL... [QUERY] FROM TO text time number query cursor pixels span length address addresses range
		secret ID GROUP=ROLE Header=field header scheme encoding zone rule share key bool`)
	newNames := []string{"key add NAME", "user add NAME", "user edit --name", "edit --slug", "add --alias", "edit --alias", "serve --domain"}
	a := new(app)
	root := a.root()
	a.addCompletions(root)
	var places []string
	for _, cmd := range allCommands(root) {
		path := strings.TrimPrefix(cmd.CommandPath(), "shorten ")
		places = append(places, path)
		check := func(place, kind string, completes bool) {
			if !completes && kind != "" && !slices.Contains(freeText, kind) && !slices.Contains(newNames, path+" "+place) {
				t.Errorf("%s %s takes a %s, and has no completion", path, place, kind)
			}
		}
		for _, placeholder := range strings.Fields(cmd.Use)[1:] {
			check(placeholder, placeholder, cmd.ValidArgsFunction != nil)
		}
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			kind, _ := pflag.UnquoteUsage(flag)
			_, completes := cmd.GetFlagCompletionFunc(flag.Name)
			check("--"+flag.Name, kind, completes)
			places = append(places, "--"+flag.Name, path+" --"+flag.Name)
		})
	}
	for place := range a.completions() {
		if !slices.Contains(places, place) {
			t.Errorf("there is no %s to complete", place)
		}
	}
}
