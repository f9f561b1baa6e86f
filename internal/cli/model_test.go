package cli

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"shorten/internal/api"
	"shorten/store"
	"shorten/store/postgres/pgtest"
)

// A machine runs commands on real data, which each of them opens and closes.
type machine struct {
	model
	db, dir   string
	saved     model
	backup    string
	issued    map[string]bool // generated codes, even those that a restore has undone
	usersMade int
}

func (m *machine) isFile() bool { return filepath.Dir(m.db) == m.dir }

func (m *machine) run(stdin string, args ...string) (string, error) {
	var out strings.Builder
	root := (&app{stdin: strings.NewReader(stdin), stdout: &out, stderr: io.Discard}).root()
	root.SetArgs(append(args, "--db", m.db))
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

func agree[T any](t *rapid.T, what string, want, got T) {
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// decodeLast decodes the last line of a command's output.
func decodeLast[T any](t *rapid.T, out string) (value T) {
	if err := json.Unmarshal([]byte(out[strings.LastIndex(out, "\n")+1:]), &value); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return value
}

// discard makes rapid draw another action. It skips no test.
func discard(t *rapid.T) { t.Skip() }

func drawOneOf(t *rapid.T, choices []string, label string) string {
	if len(choices) == 0 {
		discard(t)
	}
	return rapid.SampledFrom(choices).Draw(t, label)
}

func modelHosts() []string { return []string{"https://old.example", "https://new.example"} }

func drawPage(t *rapid.T) string {
	return fmt.Sprint(drawOneOf(t, modelHosts(), "host"), "/?a=b+c&n=", rapid.IntRange(0, 1).Draw(t, "page"))
}

// drawURL returns one that a template can have too.
func drawURL(t *rapid.T) string  { return drawPage(t) + "&q={1}" }
func drawTag(t *rapid.T) string  { return drawOneOf(t, []string{"work", "blog", "ü"}, "tag") }
func drawCard(t *rapid.T) string { return drawOneOf(t, []string{"", "One", "Two, \"2\""}, "card") }

// drawSlug leaves out the slugs of deleted links, whose taking has tests of its own.
func (m *machine) drawSlug(t *rapid.T) string {
	slug := drawOneOf(t, []string{"a", "A", "docs", "Docs", "ä/b", "abcdef", "007"}, "slug")
	if i := m.holder(slug); i >= 0 && m.links[i].Deleted {
		discard(t)
	}
	return slug
}

func (m *machine) drawLink(t *rapid.T) (int, modelLink, string) {
	i := rapid.IntRange(0, len(m.links)-1).Draw(t, "link")
	return i, m.links[i], drawOneOf(t, m.links[i].Codes, "code")
}

// edit runs a command that makes next of a link, unless that is deleted.
func (m *machine) edit(t *rapid.T, link int, next modelLink, code string, flags ...string) {
	if m.expect(t, !next.Deleted, append([]string{"edit", code}, flags...)...) != "" {
		m.change(link, next, "")
	}
}

func (m *machine) generate(t *rapid.T) {
	url, tag := drawURL(t), drawTag(t)
	code := filepath.Base(m.expect(t, true, "add", url, "--no-reuse", "--tag", tag))
	if m.issued[code] {
		t.Fatalf("%s was given out twice", code)
	}
	m.issued[code], m.links = true, append(m.links, modelLink{Codes: []string{code}, URL: url}.withTags(tag))
}

func (m *machine) actions() map[string]func(*rapid.T) {
	return map[string]func(*rapid.T){
		"":         m.check,
		"generate": m.generate,
		"choose": func(t *rapid.T) {
			slug, url := m.drawSlug(t), drawURL(t)
			if m.expect(t, m.holder(slug) < 0, "add", url, "--slug", slug) != "" {
				m.links = append(m.links, modelLink{Codes: []string{slug}, URL: url})
			}
		},
		"edit": func(t *rapid.T) {
			i, l, code := m.drawLink(t)
			l.URL = drawURL(t)
			m.edit(t, i, l, code, "--url", l.URL)
		},
		"route": func(t *rapid.T) {
			i, l, code := m.drawLink(t)
			l.Split, l.Fallback, l.Card, l.Template = drawPage(t), drawPage(t), drawCard(t), rapid.Bool().Draw(t, "template")
			m.edit(t, i, l, code, "--split", "30 "+l.Split, "--fallback", l.Fallback, "--card-title", l.Card, fmt.Sprint("--template=", l.Template))
		},
		"rename": func(t *rapid.T) {
			i, l, code := m.drawLink(t)
			slug := m.drawSlug(t)
			if m.expect(t, !l.Deleted && (m.holder(slug) < 0 || m.holder(slug) == i), "edit", code, "--slug", slug) != "" {
				others := slices.DeleteFunc(slices.Concat(l.Codes[1:], l.Codes[:1]), func(c string) bool { return c == slug })
				l.Codes = append([]string{slug}, others...)
				m.change(i, l, "")
			}
		},
		"delete": func(t *rapid.T) {
			i, l, code := m.drawLink(t)
			m.expect(t, true, "rm", code)
			l.Deleted = true
			m.change(i, l, "")
		},
		"undo": func(t *rapid.T) {
			i, _, code := m.drawLink(t)
			m.expect(t, m.undo(i), "undo", code)
		},
		"import": func(t *rapid.T) {
			slug, url := m.drawSlug(t), drawURL(t)
			i := m.holder(slug)
			if _, err := m.run(fmt.Sprintf("code,url\n%s,%s\n", slug, url), "import", "-"); (err == nil) != (i < 0 || m.links[i].URL == url) {
				t.Fatalf("importing %s: %v", slug, err)
			}
			if i < 0 {
				m.links = append(m.links, modelLink{Codes: []string{slug}, URL: url})
			}
		},
		"backup": func(t *rapid.T) {
			if !m.isFile() {
				discard(t)
			}
			m.backup, m.saved = filepath.Join(m.dir, "backup.db"), m.clone()
			os.Remove(m.backup)
			m.expect(t, true, "backup", m.backup)
		},
		"restore": func(t *rapid.T) {
			if m.backup == "" {
				discard(t)
			}
			m.expect(t, true, "restore", m.backup)
			m.model = m.saved.clone()
		},
		"replace": m.replace, "edit many": m.editMany, "rename tag": m.renameTag, "import --update": m.importUpdate, "undo many": m.undoMany,
		"give to user": m.giveToUser, "remove user": m.removeUser,
		"filter": m.checkFilters, "move out": m.checkExport, "retire": m.checkStaticExport,
	}
}

func (m *machine) list(t *rapid.T, flags ...string) (links []modelLink) {
	args := append([]string{"ls", "--json", "--state", "all", "--sort", "oldest", "--limit", "1000"}, flags...)
	for _, l := range decodeLast[api.LinkPage](t, m.expect(t, true, args...)).Links {
		link := modelLink{
			Codes: append([]string{l.Code}, l.Aliases...), URL: l.URL, Fallback: l.FallbackURL,
			Owner: l.Owner, Tags: l.Tags, Template: l.Template, Deleted: l.State == store.Deleted,
		}
		for _, split := range l.Split {
			link.Split += split.URL
		}
		if l.Card != nil {
			link.Card = l.Card.Title
		}
		links = append(links, link)
	}
	return links
}

func (m *machine) check(t *rapid.T) {
	agree(t, "the links", m.links, m.list(t))
	if m.isFile() {
		m.expect(t, true, "verify")
	}
}

func (m *machine) checkFilters(t *rapid.T) {
	where := func(keep func(modelLink) bool) []modelLink {
		return slices.DeleteFunc(slices.Clone(m.links), func(l modelLink) bool { return !keep(l) })
	}
	tag := drawTag(t)
	agree(t, "the links tagged "+tag, where(func(l modelLink) bool { return slices.Contains(l.Tags, tag) }), m.list(t, "--tag", tag))
	for _, user := range m.users {
		agree(t, "the links of "+user, where(func(l modelLink) bool { return l.Owner == user }), m.list(t, "--owner", user))
	}
	want, got := map[string]int64{}, map[string]int64{}
	for _, l := range where(func(l modelLink) bool { return !l.Deleted }) {
		for _, tag := range l.Tags {
			want[tag]++
		}
	}
	for _, tag := range decodeLast[api.TagList](t, m.expect(t, true, "tag", "ls", "--json")).Tags {
		got[tag.Name] = tag.Links
	}
	agree(t, "the tags", want, got)
}

// checkExport imports an export into a new file, which must then hold the same links.
func (m *machine) checkExport(t *rapid.T) {
	export := m.expect(t, true, "export", "--format", drawOneOf(t, []string{"jsonl", "csv"}, "format"))
	other := &machine{db: filepath.Join(m.dir, "other.db")}
	defer os.Remove(other.db)
	for _, user := range m.users {
		other.expect(t, true, "user", "add", user)
	}
	if out, err := other.run(export+"\n", "import", "-"); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	agree(t, "the imported links", m.links, other.list(t))
}

func (m *machine) checkStaticExport(t *rapid.T) {
	want, got := map[string]string{}, map[string]string{}
	for _, l := range m.links {
		to := l.URL
		if l.Template {
			to = l.Fallback
		}
		for _, code := range l.Codes {
			if !l.Deleted && to != "" {
				want[(&url.URL{Path: "/" + code}).EscapedPath()] = to
			}
		}
	}
	for line := range strings.Lines(m.expect(t, true, "export", "--format", "netlify")) {
		if words := strings.Fields(line); words[0] != "#" && words[2] != "404" {
			got[strings.TrimSuffix(words[0], "/")] = words[1]
		}
	}
	agree(t, "the redirects", want, got)
}

func TestCommandsAgreeWithAModel(t *testing.T) {
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	check := func(t *testing.T, checks string, newData func(dir string) string) {
		for name, value := range map[string]string{"rapid.checks": checks, "rapid.seed": "1", "rapid.nofailfile": "true"} {
			if given[name] {
				continue
			}
			if err := flag.Set(name, value); err != nil {
				t.Fatal(err)
			}
		}
		rapid.Check(t, func(run *rapid.T) {
			dir := t.TempDir()
			defer os.RemoveAll(dir)
			m := &machine{model: model{heirs: map[string]string{}}, dir: dir, db: newData(dir), issued: map[string]bool{}}
			m.generate(run)
			run.Repeat(m.actions())
		})
	}
	t.Run("file", func(t *testing.T) {
		check(t, "12", func(dir string) string { return filepath.Join(dir, "shorten.db") })
	})
	t.Run("postgres", func(t *testing.T) {
		server := pgtest.New(t)
		check(t, "1", func(string) string { return server.Database(t) })
	})
}
