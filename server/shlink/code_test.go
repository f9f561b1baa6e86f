package shlink_test

import (
	"net/url"
	"strings"
	"testing"

	"shorten/server/servertest"
)

// Most clients put a code into the path as it is, and a few escape it.
func TestCodesWithPunctuation(t *testing.T) {
	b := start(t)
	for _, code := range []string{"a!b", "a$b", "a&b", "@ab", "a+b", "a:b", "a=b", "a,b", "x/a:b+c", "c++"} {
		created := b.call(b.Admin, "POST /short-urls", `{"longUrl": "https://example.com/", "customSlug": "`+code+`"}`)
		shortURL := servertest.JSON[struct{ ShortURL string }](t, created).ShortURL
		equal(t, "a visit to "+code, b.Visit(strings.TrimPrefix(shortURL, b.URL)).Location(), "https://example.com/")
		equal(t, "a search", b.codes(b.Admin, "searchTerm="+url.QueryEscape(code)), code)
		for _, path := range []string{"/short-urls/" + code, "/short-urls/" + url.QueryEscape(code)} {
			equal(t, path, b.link(b.Admin, "GET "+path, "").ShortCode, code)
			equal(t, "an edit of "+path, b.link(b.Admin, "PATCH "+path, `{"title": "T"}`).ShortCode, code)
			equal(t, "the rules of "+path, b.call(b.Admin, "GET "+path+"/redirect-rules", "").Status, 200)
		}
		equal(t, "deleting "+code, b.call(b.Admin, "DELETE /short-urls/"+code, "").Status, 204)
	}
}
