package static_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"shorten/internal/api"
	"shorten/internal/testbed"
	"shorten/server"
	"shorten/server/servertest"
	"shorten/store"
)

// secret is in the destination of every link that must stay closed.
const secret = "https://secret.example.com/"

// A site is a real server with awkward links. Its own answers are what an export must give.
type site struct {
	*servertest.Server
	t         *testing.T
	blocklist string
	open      []api.Link
	closed    map[string]int // the status for each code
}

type fields map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func newSite(t *testing.T) *site {
	s := &site{t: t, blocklist: filepath.Join(t.TempDir(), "blocked")}
	writeFile(t, s.blocklist, "other.example.net\n")
	s.Server = servertest.Start(t, servertest.Options{
		BaseURLs:  []string{"http://127.0.0.1:{port}/s", "http://two.example/s"},
		Configure: func(c *server.Config) { c.Blocklist = s.blocklist },
	})
	s.addOpenLinks()
	s.addClosedLinks()
	return s
}

func (s *site) add(f fields) api.Link { return s.Add(string(must(json.Marshal(f)))) }

func (s *site) addOpenLinks() {
	add := func(f fields) { s.open = append(s.open, s.add(f)) }
	for i, slug := range []string{
		"Ab", "ab", "AB", "Docs", "docs", "文档", "Привет", "привет", "🎉", "مرحبا", "thé", "c++", "a!b", "$uri", "a&b", "@me", "12:30", "k=v", "a,b",
		"~x", "-", "default", "a.b", "aXb", "deep/er/still", "shorten.to", strings.Repeat("n", 200), strings.Repeat("長", 80),
	} {
		add(fields{"slug": slug, "url": fmt.Sprintf("https://example.com/%d", i)})
	}
	for _, destination := range []string{
		"https://example.com/?$filter=a&b=${host}$1$", "https://example.com/{path}/{$HOME}/{env.HOME}/{args.0}?{query.a}={{}#}",
		`https://example.com/?a="b";c='d'&e=\n\\&f=\{g\}\"#\`, "https://example.com/?`a`=<<B&copy=</script><b>&amp;", "https://example.com/%2F%25%20?%s#%d",
		"https://example.com:8443/a:b/:c", "https://example.com", "https://example.com/文档 x",
	} {
		add(fields{"url": destination})
		add(fields{"url": destination, "forward_query": true, "forward_path": true})
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 40 {
		text := []byte("https://example.com/?")
		for range 30 {
			const alphabet = `${}\"';#&?%~^|*()[]a1` + "`"
			text = append(text, alphabet[random.IntN(len(alphabet))])
		}
		add(fields{"url": string(text), "forward_query": i%2 == 0, "forward_path": i%3 == 0})
	}
	add(fields{"slug": "long", "url": "https://example.com/?" + strings.Repeat(`0123456789$"`, 2500)})
	add(fields{"slug": "main", "aliases": []string{"second", "третий"}, "url": "https://example.com/aliased", "redirect_status": 302})
	add(fields{"slug": "started", "url": "https://example.com/started", "starts_at": "2020-01-01", "redirect_status": 302})
	add(fields{"slug": "gh", "aliases": []string{"g.h+$", "Гит"}, "url": "https://example.com/gh/", "forward_path": true})
	add(fields{"slug": "GH", "url": "https://example.com/GH?", "forward_path": true, "forward_query": true})
	add(fields{"slug": "gh/inner", "url": "https://example.com/inner", "forward_path": true})
	add(fields{"slug": "gh/exact", "url": "https://example.com/exact"})
	add(fields{"slug": "query", "url": "https://example.com/q?a=1#end", "forward_query": true})
	add(fields{"slug": "keeps-method", "url": "https://example.com/308", "redirect_status": 308})
	add(fields{"slug": "mail", "url": "mailto:a@example.com?subject=x"})
	add(fields{"slug": ":colon", "url": "https://example.com/colon"})
	add(fields{"slug": "ab/index.html", "url": "https://example.com/index"})
}

func (s *site) addClosedLinks() {
	s.closed = map[string]int{}
	add := func(slug string, status int, f fields) {
		f["slug"], f["url"] = slug, secret+slug
		s.add(f)
		s.closed[slug] = status
	}
	add("locked", 403, fields{"password": "open sesame", "aliases": []string{"locked-too"}, "forward_path": true})
	s.closed["locked-too"] = 403
	add("gh/lock", 403, fields{"password": "open sesame", "forward_path": true})
	add("limited", 403, fields{"max_clicks": 5})
	add("expiring", 403, fields{"expires_at": "1y"})
	add("denying", 403, fields{"rules": []store.Rule{{OS: []string{"ios"}, Deny: true}}})
	add("scheduled", 404, fields{"starts_at": "1y"})
	add("deleted", 410, fields{})
	s.API("DELETE", "/links/deleted", "")
	add("used-up", 410, fields{"max_clicks": 1})
	s.Do("POST", "/s/used-up", "", "User-Agent", testbed.BrowserAgent)
	s.API("POST", "/import", fmt.Sprintf("code,url,expires_at\nexpired,%s,%s\n", secret, time.Now().Add(-time.Hour).UTC().Format(time.RFC3339)))
	s.closed["expired"] = 410

	s.add(fields{"slug": "blocked", "url": "https://blocked.secret.example.com/"})
	s.closed["blocked"] = 410
	writeFile(s.t, s.blocklist, "blocked.secret.example.com\n")
	if err := s.ReadBlocklist(); err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) export(query string) string {
	s.t.Helper()
	a := s.API("GET", "/export?"+query, "")
	if a.Status != http.StatusOK {
		s.t.Fatalf("export?%s: %d %s", query, a.Status, a.Body)
	}
	if strings.Contains(a.Body, "secret.example.com") {
		s.t.Errorf("export?%s holds the destination of a closed link", query)
	}
	return a.Body
}

type answer struct {
	Status   int
	Location string
}

func pathOf(code string) string { return (&url.URL{Path: "/s/" + code}).EscapedPath() }

// wanted returns the server's answers to the visits that the open links are for.
func (s *site) wanted() map[string]answer {
	want := map[string]answer{}
	for _, link := range s.open {
		for _, code := range append(link.Aliases, link.Code) {
			tails := []string{"", "?x=$1&y={z}%20"}
			if link.ForwardPath {
				tails = append(tails, "/", "/a%20b%2Fc/%E6%96%87$1", "/a/?b=c")
			}
			if strings.Contains(code, "/") {
				tails = append(tails, "/")
			}
			for _, tail := range tails {
				for _, path := range []string{pathOf(code) + tail, strings.ReplaceAll(pathOf(code), "%21", "!") + tail} {
					a := s.Visit(path)
					want[path] = answer{a.Status, a.Location()}
				}
			}
		}
	}
	want["/s/gh/exact/x"] = answer{http.StatusMovedPermanently, s.Visit("/s/gh/exact/x").Location()}
	// No format may answer these, as it would if it ignored case, took a code for a pattern,
	// or forwarded the paths of a closed link.
	for _, path := range []string{"/s/aB", "/s/aYb", "/s/gH/x", "/s/gXh+$/x", "/s/ghost", "/s/Ab/x", "/Ab", "/s/nothing", "/s/gh/lock/x"} {
		want[path] = answer{Status: http.StatusNotFound}
	}
	return want
}
