package server

import (
	"net/url"
	"strings"
	"testing"

	"shorten/internal/api"
)

// FuzzCreateBody checks that a URL is never bent: encoded, it comes back, and as
// typed, it comes back whole or up to a field.
func FuzzCreateBody(f *testing.F) {
	for _, seed := range []string{"https://example.com/?a=1&b=2", "a/b&slug=x", "x:y#&title=", `{"url":"a","rules":[{}]}`, "rules=os%3Dios+deny&tags=a,b", "%"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_ = api.DecodeJSON([]byte(text), new(api.Fields))
		_ = parseForm(text, new(api.Fields))
		var encoded, typed api.Fields
		if parseForm("url="+url.QueryEscape(text), &encoded) == nil && encoded.URL.Value != text {
			t.Fatalf("encoded, %q became %q", text, encoded.URL.Value)
		}
		if text = "https://" + text; parseForm("url="+text, &typed) != nil {
			return
		}
		rest, whole := strings.CutPrefix(text, typed.URL.Value)
		if !whole || rest != "" && (!nextField.MatchString(rest) || strings.ContainsAny(typed.URL.Value, "?#")) {
			t.Fatalf("as typed, %q became %q", text, typed.URL.Value)
		}
	})
}
