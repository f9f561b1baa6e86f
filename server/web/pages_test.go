package web_test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"shorten/server"
	"shorten/server/servertest"
)

// crawl follows every address on this server that the pages hold. All must work.
func (u *user) crawl(first string) map[string]*document {
	u.t.Helper()
	seen := map[string]*document{}
	for queue := []string{first}; len(queue) > 0; queue = queue[1:] {
		path := queue[0]
		path, _, _ = strings.Cut(path, "#")
		if seen[path] != nil || !strings.HasPrefix(path, "/") || strings.HasSuffix(path, "/-/logout") || strings.HasSuffix(path, "/-/link") {
			continue
		}
		page := u.get(path)
		if page.Status == http.StatusSeeOther {
			page = page.follow()
		}
		seen[path] = page.want(http.StatusOK)
		if strings.HasPrefix(page.Header.Get("Content-Type"), "text/html") {
			queue = append(queue, page.addresses()...)
		}
	}
	return seen
}

func TestEveryAddressWorksBelowASubPath(t *testing.T) {
	s := start(t, hosted("https://example.com/s", "https://example.org/s"))
	s.Add(`{"slug": "文書/ü", "url": "https://example.net/first", "tags": ["a&b c"]}`)
	s.Add(`{"slug": "文書/ü", "url": "https://example.net/second", "domain": "example.org"}`)
	pages := s.signIn(s.Admin).crawl("/s/")
	for domain, destination := range map[string]string{"example.com": "example.net/first", "example.org": "example.net/second"} {
		pages["/s/-/link?code="+url.QueryEscape("文書/ü")+"&domain="+domain].want(http.StatusOK, destination)
	}

	address := value(pages["/s/"].one("rel", "manifest"), "href")
	var manifest struct {
		Start       string `json:"start_url"`
		Icons       []struct{ Src string }
		ShareTarget struct{ Action string } `json:"share_target"`
	}
	must(t, json.Unmarshal([]byte(pages[address].Body), &manifest))
	for _, relative := range []string{manifest.Start, manifest.ShareTarget.Action, manifest.Icons[0].Src, manifest.Icons[1].Src} {
		resolved, err := (&url.URL{Path: address}).Parse(relative)
		must(t, err)
		s.visitor().get(resolved.Path).want(http.StatusOK)
	}
	if bookmarklet := value(pages["/s/-/settings"].one("id", "bookmarklet"), "href"); !strings.Contains(bookmarklet, "https://example.com/s/-/new?url=") {
		t.Errorf("the bookmarklet is %s", bookmarklet)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const markup = `"'></textarea><i id=injected>`
	s := start(t, servertest.Options{Configure: func(c *server.Config) { c.AllowSchemes = []string{"app"} }})
	s.Add(fmt.Sprintf(`{"slug": "x", "title": %[1]q, "tags": [%[1]q], "url": %[2]q, "rules": [{"os": ["ios"], "url": %[2]q}]}`,
		markup, "https://example.com/?"+strings.ReplaceAll(markup, " ", "/")))
	s.Add(`{"slug": "y", "url": "app://open"}`)
	s.Visit("/x", "Referer", "https://example.org/"+markup)
	admin := s.signIn(s.Admin)
	pages := admin.crawl("/")
	escaped := url.QueryEscape(markup)
	for _, path := range []string{
		"/x+", "/y+", "/" + url.PathEscape(markup), "/-/links?q=" + escaped, "/-/new?title=" + escaped + "&url=" + escaped,
		"/-/login?ticket=" + escaped, "/-/overview?from=" + escaped, "/-/link?code=" + escaped,
	} {
		pages[path] = admin.get(path)
	}
	pages["refused"] = pages["/"].submit("Shorten", "url", markup, "rule.1.url", markup, "rule.1.country", markup).want(http.StatusBadRequest)
	pages["/-/link?code=x"].want(http.StatusOK, markup)
	for path, page := range pages {
		if !strings.HasPrefix(page.Header.Get("Content-Type"), "text/html") {
			continue
		}
		for n := range page.root.Descendants() {
			if n.Data == "i" || strings.HasPrefix(n.Data, "i/") || n.Data == "style" || value(n, "style") != "" || n.Data == "script" && value(n, "src") == "" {
				t.Errorf("%s holds <%s %v>", path, n.Data, n.Attr)
			}
		}
		policy := page.Header.Get("Content-Security-Policy")
		if strings.Contains(page.Body, "ZgotmplZ") || strings.Contains(policy, "unsafe") ||
			!strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") {
			t.Errorf("%s has a filtered value, or the weak policy %q", path, policy)
		}
	}
}

func TestHomeIsSmallAndItsFilesAreCached(t *testing.T) {
	s := start(t, servertest.Options{})
	for i := range 10 {
		s.Add(fmt.Sprintf(`{"url": "https://example.com/%d/%s"}`, i, strings.Repeat("x", 20_000)))
	}
	admin := s.signIn(s.Admin)
	home := admin.get("/")
	size := len(home.Body)
	for _, path := range home.addresses() {
		if !strings.HasPrefix(path, "/-/static/") {
			continue
		}
		file := admin.do(http.MethodGet, path, "", "Accept-Encoding", "gzip, br").want(http.StatusOK)
		size += len(file.Body)
		equal(t, path, file.Header.Get("Cache-Control"), "public, max-age=31536000, immutable")
		equal(t, "another version of "+path, admin.get(path+"0").Header.Get("Cache-Control"), "no-cache")
		admin.do(http.MethodGet, path, "", "If-None-Match", file.Header.Get("ETag")).want(http.StatusNotModified)
		if !strings.Contains(path, ".png") {
			zipped, err := gzip.NewReader(strings.NewReader(file.Body))
			must(t, err)
			plain, err := io.ReadAll(zipped)
			must(t, err)
			equal(t, path, string(plain), admin.do(http.MethodGet, path, "", "Accept-Encoding", "gzip;q=0").Body)
		}
	}
	if t.Logf("%d bytes", size); size > 60_000 {
		t.Errorf("the home page and its files are %d bytes", size)
	}
	admin.get("/favicon.ico").want(http.StatusOK)
	admin.get("/-/static/none.css").want(http.StatusNotFound)
}

func TestVisitorsPagesGiveNothingAway(t *testing.T) {
	s := start(t, servertest.Options{})
	for slug, option := range map[string]string{
		"locked": `"password": "sesame"`, "once": `"max_clicks": 1`, "limited": `"max_clicks": 5`, "later": `"starts_at": "7d"`,
		"deleted": `"tags": []`, "expired": `"tags": []`, "denied": `"rules": [{"os": ["windows"], "deny": true}]`,
	} {
		s.Add(fmt.Sprintf(`{"slug": %q, "url": "https://secret.example.com/", "title": "secret", %s}`, slug, option))
	}
	s.API(http.MethodDelete, "/links/deleted", "")
	s.API(http.MethodPatch, "/links/expired", `{"expires_at": "2020-01-01"}`)
	u := s.visitor()
	for _, page := range []*document{
		u.get("/locked").want(200, "needs a password"), u.get("/locked").submit("Continue", "password", "x").want(403, "not the password"),
		u.get("/once").want(200, "only once"), u.do(http.MethodGet, "/limited", "", "User-Agent", "curl/8").want(200, "limited number"),
		u.get("/locked+").want(200, "private"), u.get("/once+").want(200, "private"), u.get("/limited+").want(200, "private"),
		u.get("/later").want(404, "Nothing here"), u.get("/later+").want(404), u.get("/deleted").want(410, "deleted"), u.get("/deleted+").want(410),
		u.get("/expired").want(410, "has expired"), u.get("/expired+").want(410), u.get("/denied").want(403, "Access denied"), u.get("/denied+").want(403),
	} {
		if strings.Contains(fmt.Sprint(page.Answer), "secret") || page.Header.Get("Set-Cookie") != "" || strings.Contains(page.Body, "<script") {
			t.Errorf("%s answers %v", page.path, page.Answer)
		}
		equal(t, page.path, page.Header.Get("Referrer-Policy"), "no-referrer")
	}
	equal(t, "after the gate", u.get("/once").submit("Continue").Location(), "https://secret.example.com/")
	s.Add(`{"slug": "open", "url": "https://example.com/open", "title": "secret"}`)
	if preview := u.get("/open+").want(200, "leads to example.com", "https://example.com/open"); strings.Contains(preview.Body, "secret") {
		t.Error("the preview shows the owner's title")
	}
}

func TestAVisitorCanGoOn(t *testing.T) {
	s := start(t, servertest.Options{})
	s.Add(`{"slug": "open", "url": "https://example.com/", "forward_query": true}`)
	s.Add(`{"slug": "locked", "url": "https://example.com/", "password": "sesame"}`)
	u := s.visitor()
	equal(t, "Continue", u.get("/open+?a=1&b=%20").submit("Continue").want(http.StatusSeeOther).Location(), s.URL+"/open?a=1&b=%20")
	page := u.get("/locked")
	for tries := 0; page.Status != http.StatusTooManyRequests && tries < 100; tries++ {
		page = page.submit("Continue", "password", strings.Repeat("x", 73)) // It is too long to need a slow hash.
	}
	page.want(http.StatusTooManyRequests, "Too many wrong passwords; try again in", "Continue").one("name", "password")
}
