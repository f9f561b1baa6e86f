package cli

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"shorten/internal/api"
)

// A modelLink is what the commands should have made of a link.
type modelLink struct {
	Codes   []string // the code, then the aliases
	URL     string
	Deleted bool
}

// A model holds each link's states that undo can go back to, the present one last.
type model [][]modelLink

func last(states []modelLink) modelLink { return states[len(states)-1] }

func (m model) holder(code string) int {
	return slices.IndexFunc(m, func(states []modelLink) bool { return slices.Contains(last(states).Codes, code) })
}

// A machine runs commands on a real file, which each of them opens and closes.
type machine struct {
	dir    string
	links  model
	saved  model
	backup string
	issued map[string]bool // generated codes, even those that a restore has undone
}

func (m *machine) run(stdin string, args ...string) (string, error) {
	var out strings.Builder
	root := (&app{stdin: strings.NewReader(stdin), stdout: &out, stderr: io.Discard}).root()
	root.SetArgs(append(args, "--db", filepath.Join(m.dir, "shorten.db")))
	err := root.ExecuteContext(context.Background())
	return strings.TrimSpace(out.String()), err
}

func (m *machine) expect(t *rapid.T, succeeds bool, args ...string) string {
	out, err := m.run("", args...)
	if (err == nil) != succeeds {
		t.Fatalf("%v: %v; success expected: %t", args, err, succeeds)
	}
	return out
}

// discard makes rapid draw another action. It skips no test.
func discard(t *rapid.T) { t.Skip() }

func drawURL(t *rapid.T) string {
	return fmt.Sprint("https://example.com/?a=b+c&n=", rapid.IntRange(0, 3).Draw(t, "url"))
}

// drawSlug leaves out the slugs of deleted links, whose taking has tests of its own.
func (m *machine) drawSlug(t *rapid.T) string {
	slug := rapid.SampledFrom([]string{"a", "A", "docs", "Docs", "ä/b", "abcdef", "007"}).Draw(t, "slug")
	if i := m.links.holder(slug); i >= 0 && last(m.links[i]).Deleted {
		discard(t)
	}
	return slug
}

func (m *machine) drawLink(t *rapid.T) (int, modelLink, string) {
	i := rapid.IntRange(0, len(m.links)-1).Draw(t, "link")
	return i, last(m.links[i]), rapid.SampledFrom(last(m.links[i]).Codes).Draw(t, "code")
}

func (m *machine) change(i int, next modelLink) {
	if !cmp.Equal(next, last(m.links[i])) {
		m.links[i] = append(slices.Clone(m.links[i]), next)
	}
}

func (m *machine) generate(t *rapid.T) {
	url := drawURL(t)
	code := filepath.Base(m.expect(t, true, "add", url, "--no-reuse"))
	if m.issued[code] {
		t.Fatalf("%s was given out twice", code)
	}
	m.issued[code], m.links = true, append(m.links, []modelLink{{Codes: []string{code}, URL: url}})
}

func (m *machine) actions() map[string]func(*rapid.T) {
	return map[string]func(*rapid.T){
		"":         m.check,
		"generate": m.generate,
		"choose": func(t *rapid.T) {
			slug, url := m.drawSlug(t), drawURL(t)
			if m.expect(t, m.links.holder(slug) < 0, "add", url, "--slug", slug) != "" {
				m.links = append(m.links, []modelLink{{Codes: []string{slug}, URL: url}})
			}
		},
		"edit": func(t *rapid.T) {
			i, l, code := m.drawLink(t)
			if l.URL = drawURL(t); m.expect(t, !l.Deleted, "edit", code, "--url", l.URL) != "" {
				m.change(i, l)
			}
		},
		"rename": func(t *rapid.T) {
			i, l, code := m.drawLink(t)
			slug := m.drawSlug(t)
			if m.expect(t, !l.Deleted && (m.links.holder(slug) < 0 || m.links.holder(slug) == i), "edit", code, "--slug", slug) != "" {
				others := slices.DeleteFunc(slices.Concat(l.Codes[1:], l.Codes[:1]), func(c string) bool { return c == slug })
				l.Codes = append([]string{slug}, others...)
				m.change(i, l)
			}
		},
		"delete": func(t *rapid.T) {
			i, l, code := m.drawLink(t)
			m.expect(t, true, "rm", code)
			l.Deleted = true
			m.change(i, l)
		},
		"undo": func(t *rapid.T) {
			i, _, code := m.drawLink(t)
			if m.expect(t, len(m.links[i]) > 1, "undo", code) != "" {
				m.links[i] = m.links[i][:len(m.links[i])-1]
			}
		},
		"import": func(t *rapid.T) {
			slug, url := m.drawSlug(t), drawURL(t)
			i := m.links.holder(slug)
			if _, err := m.run(fmt.Sprintf("code,url\n%s,%s\n", slug, url), "import", "-"); (err == nil) != (i < 0 || last(m.links[i]).URL == url) {
				t.Fatalf("importing %s: %v", slug, err)
			}
			if i < 0 {
				m.links = append(m.links, []modelLink{{Codes: []string{slug}, URL: url}})
			}
		},
		"backup": func(t *rapid.T) {
			m.backup, m.saved = filepath.Join(m.dir, "backup.db"), slices.Clone(m.links)
			os.Remove(m.backup)
			m.expect(t, true, "backup", m.backup)
		},
		"restore": func(t *rapid.T) {
			if m.backup == "" {
				discard(t)
			}
			m.expect(t, true, "restore", m.backup)
			m.links = slices.Clone(m.saved)
		},
	}
}

func (m *machine) check(t *rapid.T) {
	var page api.LinkPage
	if err := json.Unmarshal([]byte(m.expect(t, true, "ls", "--json", "--state", "all", "--sort", "oldest", "--limit", "1000")), &page); err != nil {
		t.Fatal(err)
	}
	var want, got []modelLink
	for _, states := range m.links {
		want = append(want, last(states))
	}
	for _, l := range page.Links {
		got = append(got, modelLink{append([]string{l.Code}, l.Aliases...), l.URL, l.State == "deleted"})
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
	m.expect(t, true, "verify")
}

func TestCommandsAgreeWithAModel(t *testing.T) {
	defaults := map[string]string{"rapid.checks": "12", "rapid.seed": "1", "rapid.nofailfile": "true"}
	flag.Visit(func(given *flag.Flag) { delete(defaults, given.Name) })
	for _, name := range slices.Sorted(maps.Keys(defaults)) {
		if err := flag.Set(name, defaults[name]); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, func(run *rapid.T) {
		m := &machine{dir: t.TempDir(), issued: map[string]bool{}}
		defer os.RemoveAll(m.dir)
		m.generate(run)
		run.Repeat(m.actions())
	})
}
