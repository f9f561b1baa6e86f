package yourls_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

func TestCodesWithPunctuation(t *testing.T) {
	b := start(t)
	for _, code := range []string{"a!b", "a$b", "a&b", "@ab", "a+b", "a:b", "a=b", "a,b", "x/a:b+c", "c++"} {
		shortURL := fmt.Sprint(b.json(b.Admin, "action=shorturl&url=https://example.com/&keyword="+url.QueryEscape(code))["shorturl"])
		b.check("a visit to "+code, b.Visit(strings.TrimPrefix(shortURL, b.URL)).Location(), "https://example.com/")
		for _, name := range []string{code, shortURL} {
			b.check("expanding "+name, b.json(b.Admin, "action=expand&shorturl="+url.QueryEscape(name))["keyword"], code)
			b.check("the stats of "+name, b.get(b.Admin, "action=url-stats&shorturl="+url.QueryEscape(name)).Status, 200)
		}
		b.check("deleting "+code, b.get(b.Admin, "action=delete&shorturl="+url.QueryEscape(shortURL)).Status, 200)
	}
}
