package store

import (
	"net/url"
	"testing"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/text/unicode/norm"
)

// FuzzSlug checks that a slug which is accepted survives the way through a browser.
func FuzzSlug(f *testing.F) {
	for _, seed := range []string{"docs", "a/b", "käthe", "👩‍👩‍👧", "a/../b", "-/x", "ǅ", "ß.", "a!$&@+:=,", "http:/x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, slug string) {
		if slugFault(slug) != "" {
			return
		}
		parsed := must(whatwg.Parse(Domain{BaseURL: "https://s.example.com"}.ShortURL(slug)))
		equal(t, "/"+slug, must(url.PathUnescape(parsed.Pathname())))
		equal(t, []bool{true, true, false}, []bool{canBeCode(slug), resembles(norm.NFD.String(slug), slug), OwnPath(slug)})
		var back Link
		l := Link{ID: 1, Code: slug}
		must(0, back.ReadRecord(1, l.AppendRecord(nil)))
		equal(t, slug, back.Code)
	})
}
