package server_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shorten/internal/api"
	"shorten/internal/testbed"
	"shorten/server"
	"shorten/server/servertest"
	"shorten/store"
)

const (
	site    = "https://example.com/"
	chatBot = "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)"
)

// withSite lets a test write SITE/ for a destination.
func withSite(text string) string { return strings.ReplaceAll(text, "SITE/", site) }

func TestSplit(t *testing.T) {
	s := start(t)
	s.Add(withSite(`{"slug":"ab","url":"SITE/a","split":[{"url":"SITE/b","percent":30},{"url":"SITE/c","percent":10}],"forward_query":true,
		"rules":[{"os":["ios"],"url":"SITE/app"}]}`))
	const visitors = 1000
	shares := map[string]int{}
	for n := range visitors {
		from := fmt.Sprintf("203.0.%d.%d", n/250, n%250)
		a := s.Visit("/ab?q", "X-Forwarded-For", from)
		shares[a.Location()]++
		if n < 30 {
			equal(t, "no-store", a.Header.Get("Cache-Control"))
			leadsTo(t, s.Visit("/ab?q", "X-Forwarded-For", from), http.StatusFound, a.Location())
			leadsTo(t, s.Visit("/ab", "X-Forwarded-For", from, "User-Agent", iPhone), http.StatusFound, site+"app")
		}
	}
	// The key is random, so the margin is more than six standard deviations.
	for page, want := range map[string]int{"a?q": 600, "b?q": 300, "c?q": 100} {
		if got := shares[site+page]; got < want-95 || got > want+95 {
			t.Errorf("%s got %d of %d visitors", page, got, visitors)
		}
	}
}

func TestTemplate(t *testing.T) { onEachEngine(t, testTemplate) }

func testTemplate(t *testing.T, s *servertest.Server) {
	s.Add(withSite(`{"slug":"bug","url":"SITE/issues/{1}","template":true,"forward_query":true}`))
	s.Add(withSite(`{"slug":"g","url":"SITE/?q={rest}","template":true,"fallback_url":"SITE/"}`))
	s.Add(withSite(`{"slug":"literal","url":"SITE/{1}"}`))
	s.Add(withSite(`{"slug":"bug/new","url":"SITE/new"}`))
	for path, want := range map[string]string{
		"/bug/123?x=1": site + "issues/123?x=1", "/bug/Ab": site + "issues/Ab", "/bug/new": site + "new", "/bug/%2e%2e": "400", "/bug/1/2": "400",
		"/g/two%20words": site + "?q=two%20words", "/g/c++": site + "?q=c%2B%2B", "/g": site, "/g/": site,
		"/literal": site + "{1}", "/literal/a": "404",
	} {
		equal(t, path+" "+want, path+" "+arrival(s, path, testbed.BrowserAgent))
	}
	expect(t, s.Visit("/bug"), 400, "value for {1}")
	expect(t, s.Do("GET", "/bug+", ""), 200, site+"issues/{1}")
	expect(t, s.API("PATCH", "/links/bug", `{"url":"https://{1}.example.com/"}`), 400, "host")
	expect(t, s.API("PATCH", "/links/bug", `{"forward_path":true}`), 400, "{rest}")
	expect(t, s.API("PATCH", "/links/bug%2Fnew", `{"template":true}`), 400, "needs {1}")
}

func TestATemplateCannotLeadBackBelowASubPath(t *testing.T) {
	s := servertest.Start(t, servertest.Options{BaseURLs: []string{site + "s"}})
	for page, status := range map[string]int{"{1}/x": 400, "s{rest}": 400, "s/{1}": 400, "shop/{1}": 201, "?q={1}": 201} {
		expect(t, s.API("POST", "/links", toJSON(map[string]any{"url": site + page, "template": true})), status)
	}
}

func TestATemplateIsNoTakeover(t *testing.T) { onEachEngine(t, testATemplateIsNoTakeover) }

func testATemplateIsNoTakeover(t *testing.T, s *servertest.Server) {
	key := s.Key("other", store.RoleCreate)
	as := func(method, path, body string) servertest.Answer {
		return s.Do(method, "/api/v1/links"+path, withSite(body), "X-Api-Key", key)
	}
	s.Add(withSite(`{"slug":"bug","url":"SITE/{1}","template":true}`))
	expect(t, as("POST", "", `{"slug":"bug/1","url":"SITE/"}`), 409)

	expect(t, as("POST", "", `{"slug":"team","url":"SITE/{rest}","template":true}`), 201)
	expect(t, as("PATCH", "/team", `{"template":false}`), 200)
	s.Add(withSite(`{"slug":"team/plan","url":"SITE/plan"}`))
	expect(t, as("PATCH", "/team", `{"template":true}`), 409, `"field":"template"`)
	expect(t, as("POST", "/team/undo", ""), 200, `"lost_codes":["team/*"]`, `"template":false`)
	equal(t, site+"plan", arrival(s, "/team/PLAN", testbed.BrowserAgent))
}

func TestCard(t *testing.T) {
	s := start(t)
	const card = `"card":{"title":"<b>\"Sale\"","description":"Today","image":"example.com/a b.png"}`
	s.Add(withSite(`{"slug":"open","url":"SITE/secret",` + card + `}`))
	s.Add(withSite(`{"slug":"locked","url":"SITE/secret","password":"x",` + card + `}`))
	s.Add(withSite(`{"slug":"twice","url":"SITE/secret","max_clicks":2,` + card + `}`))
	s.Add(withSite(`{"slug":"later","url":"SITE/secret","starts_at":"1d",` + card + `}`))
	for _, agent := range []string{
		chatBot, "WhatsApp/2.23.20.0 A", "TelegramBot (like TwitterBot)", "Mozilla/5.0 (compatible; Discordbot/2.0; +https://discordapp.com)",
		"facebookexternalhit/1.1 Facebot Twitterbot/1.0", "Mozilla/5.0 (compatible; Bluesky Cardyb/1.1; +mailto:support@bsky.app)",
	} {
		for _, code := range []string{"open", "locked", "twice"} {
			a := expect(t, s.Do("GET", "/"+code, "", "User-Agent", agent), 200, `"og:title" content="&lt;b&gt;&#34;Sale&#34;"`,
				`"og:description" content="Today"`, `"og:image" content="`+site+`a%20b.png"`, `"og:url" content="`+s.URL+"/"+code+`"`)
			equal(t, code == "open", strings.Contains(a.Body+fmt.Sprint(a.Header), "secret"))
		}
	}
	equal(t, "404", arrival(s, "/later", chatBot))
	for _, agent := range []string{
		testbed.BrowserAgent, "curl/8.5.0", "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)", iPhone + " [Pinterest/iOS]",
	} {
		a := s.Do("GET", "/open", "", "User-Agent", agent)
		leadsTo(t, a, http.StatusMovedPermanently, site+"secret")
		equal(t, "User-Agent", a.Header.Get("Vary"))
	}
	equal(t, 0, linkOf(t, s.API("GET", "/links/twice", "")).Clicks)

	equal(t, &store.Card{Title: "New", Image: site + "a%20b.png"}, linkOf(t, s.API("PATCH", "/links/open", `{"card_title":"New","card_description":null}`)).Card)
	equal(t, &store.Card{Title: "Only"}, linkOf(t, s.API("PATCH", "/links/open", `{"card":{"title":"Only"}}`)).Card)
	equal(t, nil, linkOf(t, s.API("PATCH", "/links/open", "card_title=")).Card)
}

func TestFallback(t *testing.T) { onEachEngine(t, testFallback) }

func testFallback(t *testing.T, s *servertest.Server) {
	for _, fields := range []string{`"slug":"later","starts_at":"1d"`, `"slug":"over"`, `"slug":"once","max_clicks":1`, `"slug":"deleted"`} {
		s.Add(withSite(`{"url":"SITE/main","fallback_url":"SITE/else","forward_path":true,` + fields + `}`))
	}
	leadsTo(t, s.Visit("/over"), http.StatusMovedPermanently, site+"main")
	expect(t, s.API("PATCH", "/links/over", `{"expires_at":"2020-01-01"}`), 200)
	leadsTo(t, s.Do("POST", "/once", ""), http.StatusSeeOther, site+"main")
	for _, path := range []string{"/later", "/over", "/over/below", "/once"} {
		a := s.Visit(path)
		leadsTo(t, a, http.StatusFound, site+"else")
		equal(t, "no-store", a.Header.Get("Cache-Control"))
		leadsTo(t, s.Do("POST", path, "password=x"), http.StatusSeeOther, site+"else")
	}
	expect(t, s.Do("GET", "/later+", ""), 200, site+"else")
	equal(t, 1, linkOf(t, s.API("GET", "/links/once", "")).Clicks)
	s.API("DELETE", "/links/deleted", "")
	expect(t, s.Visit("/deleted"), 410)
}

func TestEveryDestinationIsChecked(t *testing.T) {
	blocklist := filepath.Join(t.TempDir(), "blocklist")
	if err := os.WriteFile(blocklist, []byte("bad.example\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s := start(t, func(c *server.Config) { c.Blocklist, c.Public = blocklist, true })
	s.Add(withSite(`{"slug":"link","url":"SITE/"}`))
	for field, shape := range map[string]string{"split": `[{"url":%q,"percent":5}]`, "fallback_url": "%q", "card_image": "%q"} {
		bad := []string{"javascript:alert(1)", "https://bad.example/", s.URL + "/nowhere"}
		if field == "card_image" {
			bad[2] = "mailto:a@example.com"
		}
		for _, url := range bad {
			body := fmt.Sprintf(`{"url":%q,%q:`+shape+`}`, site, field, url)
			for _, a := range []servertest.Answer{s.API("POST", "/links", body), s.API("PATCH", "/links/link", body)} {
				equal(t, field, servertest.JSON[api.Problem](t, expect(t, a, 400)).Field)
			}
		}
		for url, status := range map[string]int{site: 201, "ftp://example.com/": 400, site + strings.Repeat("x", 30_000): 413} {
			body := fmt.Sprintf(`{"url":%q,%q:`+shape+`}`, strings.Replace(url, "ftp:", "https:", 1), field, url)
			expect(t, s.Do("POST", "/api/v1/links", body, "X-Forwarded-For", "203.0.113.7"), status)
		}
	}
	for split, words := range map[string]string{
		"60 a.example%0A41%25 b.example": "101 percent", "0 a.example": "from 1 to 100", "a.example": "whole percent", "1.5 a.example": "whole percent",
		strings.Repeat("1 a.example%0A", 11): "at most 10", `[{"percent":5}]`: "needs a url", `{"weight":5}`: "unknown field",
	} {
		expect(t, s.API("PATCH", "/links/link", "split="+split), 400, words)
	}
}
