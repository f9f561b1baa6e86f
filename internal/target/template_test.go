package target

import (
	"net/url"
	"strings"
	"testing"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

func TestFill(t *testing.T) {
	const e = "https://example.com"
	for _, c := range []struct{ template, path, want string }{
		{e + "/issues/{1}", "123", e + "/issues/123"},
		{e + "/issues/{1}", "123/", e + "/issues/123"},
		{e + "/{2}/{1}/{rest}", "a/b/c/d%2Fe", e + "/b/a/c/d%2Fe"},
		{e + "/{1}", "a%3Fb%23c%5Cd;e", e + "/a%3Fb%23c%5Cd%3Be"},
		{e + "?q={rest}&x={}{0}", "two%20words&c++/%C3%BC", e + "?q=two%20words%26c%2B%2B%2F%C3%BC&x={}{0}"},
		{e + "/?q={1}", "..", e + "/?q=.."},
		{e + "/#/find/{rest}", "a/b=c", e + "/#/find/a/b%3Dc"},
		{e + "/{1}", "%7B1%7D", e + "/%7B1%7D"},
		{"mailto:a@example.com?subject={rest}", "a%20b&bcc=c", "mailto:a@example.com?subject=a%20b%26bcc%3Dc"},
		{e + "/fixed", "anything", e + "/fixed"},
		{e + "/{1}/{2}?{rest}", "a", "value for {2} and {rest}"},
		{e + "/{1}/{2}", "/b", "value for {1};"},
		{e + "/{1}", "a/b", `no place for "b"`},
		{e + "/a/{1}", "%2e%2E", "upwards"},
		{e + "/a/{1}/b", ".", "upwards"},
		{e + "/a/.{1}", ".", "upwards"},
		{e + "/a/{1}{2}", "./.", "upwards"},
		{e + "/a/{1}", "..%2Fb", "upwards"},
		{e + "/a/{rest}", "b/..;x/c", "upwards"},
		{e + "/" + strings.Repeat("{1}", 1000), strings.Repeat("x", 1000), "longer than"},
	} {
		got, err := Fill(c.template, c.path)
		if CheckTemplate(c.template) != nil || err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80s with %.80s: %q, %v; want %s", c.template, c.path, got, err, c.want)
		}
	}
}

func TestUnsafeTemplatesAreRefused(t *testing.T) {
	for _, typed := range []string{
		"https://{1}.example.com/", "https://example.com{1}", "https://example.com:{1}/", "https://a:{1}@example.com/", "https:///{rest}", "{1}://example.com",
		"https://ä:{1}@example.com/", "mailto:{1}@example.com", "tel:{1}", "https://example.com/%{1}", "https://example.com/%2{1}", "https://example.com/{1}/../a",
	} {
		schemes, _ := AllowSchemes(nil)
		if template, err := schemes.Clean(typed); err == nil && CheckTemplate(template) == nil {
			t.Errorf("%s passes as %s", typed, template)
		}
	}
}

func TestCleaningKeepsPlaceholders(t *testing.T) {
	got, err := WebSchemes().Clean("https://bücher.example/{1}/{rest}/{x}?q={2}")
	if want := "https://xn--bcher-kva.example/{1}/{rest}/%7Bx%7D?q={2}"; got != want {
		t.Errorf("%s, %v", got, err)
	}
}

// FuzzFill asks a browser's parser where the filled template leads.
func FuzzFill(f *testing.F) {
	f.Add("https://example.com/a/{1}/{rest}?q={2}#{1}", "x/../\\y")
	f.Add("https://example.com/a/%2e{1}", ".")
	f.Add("https://example.com?{1}", "@b.example")
	f.Fuzz(func(t *testing.T, typed, path string) {
		template, err := WebSchemes().Clean(typed)
		first, found := nextPlaceholder(template, 0)
		if err != nil || !found || CheckTemplate(template) != nil {
			return
		}
		filled, err := Fill(template, (&url.URL{Path: path}).EscapedPath())
		if err != nil {
			return
		}
		fixed, err := whatwg.Parse(template[:first.start] + "x")
		if err != nil {
			t.Fatal(err)
		}
		folder := fixed.Pathname()[:strings.LastIndexByte(fixed.Pathname(), '/')+1]
		got, err := whatwg.Parse(filled)
		if err != nil || got.Scheme() != fixed.Scheme() || got.Host() != fixed.Host() || !strings.HasPrefix(got.Pathname(), folder) {
			t.Errorf("%q became %q: %v", template, filled, err)
		}
	})
}
