package static_test

import (
	"archive/zip"
	"html"
	"io/fs"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"shorten/internal/target"
	"shorten/store"
)

// FuzzExport reads a link back from each format, by that format's rules of quoting.
// The tests with the real servers show that those are the rules.
func FuzzExport(f *testing.F) {
	f.Add("docs", "https://example.com/a?b=c#d")
	f.Add("ü/$a!", `https://example.com/$uri/{path}?"\;{$HOME}&amp;`)
	f.Fuzz(func(t *testing.T, slug, typed string) {
		destination, err := target.WebSchemes().Clean(typed)
		link := store.Link{Code: slug, URL: destination}
		if err != nil || slug == "" || link.Validate() != nil || len(slug)+len(destination) > 250 || strings.Contains(destination, "blocked") {
			return
		}
		site := generated(1, func(_ int, l *store.Link) error { *l = link; return nil })
		for format, read := range map[string]func(text, path string) string{
			"nginx": readNginx, "caddy": readCaddy, "netlify": readNetlify, "html": readPages,
		} {
			var text, report strings.Builder
			if named(format).Write(&text, site) != nil || named(format).Report(&report, site) != nil {
				t.Fatalf("%s fails", format)
			}
			want := destination
			if strings.Contains(report.String(), ": left out, since") {
				want = ""
			}
			if got := read(text.String(), "/"+slug); withLowerScheme(got) != withLowerScheme(want) {
				t.Errorf("%s leads to %q, want %q:\n%s", format, got, want, &text)
			}
		}
	})
}

func withLowerScheme(url string) string {
	scheme, rest, _ := strings.Cut(url, ":")
	return strings.ToLower(scheme) + rest
}

const quoted = `"((?:[^"\\]|\\.)*)"`

var (
	nginxLocation = regexp.MustCompile(`(?m)^location = ` + quoted + ` \{\n(?:\tfastcgi_index .*\n)?\treturn 301 ` + quoted + `;\n\}$`)
	caddyEntry    = regexp.MustCompile(`(?m)^\t\t` + quoted + ` 301 ` + quoted + `$`)
	pageLink      = regexp.MustCompile(`<a href="([^"<>]*)">`)
)

func readNginx(text, path string) string {
	unquote := strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace
	expand := strings.NewReplacer("${shorten_d}", "$", "$", "(a variable)").Replace
	for _, match := range nginxLocation.FindAllStringSubmatch(text, -1) {
		if unquote(match[1]) == path {
			return expand(unquote(match[2]))
		}
	}
	return ""
}

func readCaddy(text, path string) string {
	unquote := strings.NewReplacer(`\"`, `"`).Replace
	expand := strings.NewReplacer("{shorten open}", "{", "{shorten close}", "}", "{shorten backslash}", `\`, "{", "(a placeholder)").Replace
	for _, match := range caddyEntry.FindAllStringSubmatch(text, -1) {
		if unquote(match[1]) == path {
			return expand(unquote(match[2]))
		}
	}
	return ""
}

func readNetlify(text, path string) string {
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		if from, _ := url.PathUnescape(words[0]); from == path && len(words) == 3 && words[2] == "301" {
			return words[1]
		}
	}
	return ""
}

func readPages(text, path string) string {
	archive, err := zip.NewReader(strings.NewReader(text), int64(len(text)))
	if err != nil {
		return err.Error()
	}
	page, _ := fs.ReadFile(archive, path[1:]+"/index.html")
	if match := pageLink.FindSubmatch(page); match != nil {
		return html.UnescapeString(string(match[1]))
	}
	return ""
}
