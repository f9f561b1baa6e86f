package server_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"shorten/internal/api"
	"shorten/server"
	"shorten/server/servertest"
	"shorten/store"
)

func checkCase(t *testing.T, s *servertest.Server, c reported, body string) {
	t.Helper()
	before := codes(t, s.API("GET", "/links?limit=1000", ""))
	a := s.Do("POST", "/", body)
	if c.Refused {
		expect(t, a, 400)
		equal(t, before, codes(t, s.API("GET", "/links?limit=1000", "")))
		return
	}
	leadsTo(t, s.Visit("/"+codeOf(a)), 301, c.Location)
	if c.Code != "" {
		equal(t, c.Code, codeOf(a))
	}
}

func TestDestinations(t *testing.T) {
	s := start(t)
	for _, c := range readCases(t, "targets.jsonl") {
		t.Run(c.Why, func(t *testing.T) {
			checkCase(t, s, c, toJSON(map[string]string{"url": c.Input}))
			checkCase(t, s, c, "url="+url.QueryEscape(c.Input))
		})
	}
}

func TestCurlBodies(t *testing.T) {
	s := start(t)
	for _, c := range append(readCases(t, "curl-bodies.jsonl"),
		reported{Why: "an ampersand in a path", Body: "url=https://example.com/AT&T/a&b", Location: "https://example.com/AT&T/a&b"},
		reported{Why: "a shop's tag", Body: "url=https://example.com/p?a=1&tag=x", Location: "https://example.com/p?a=1&tag=x"},
		reported{Why: "a fragment", Body: "url=https://example.com/#a&b=c", Location: "https://example.com/#a&b=c"},
		reported{Why: "a file's last line", Body: "url=https://example.com/l&slug=line\r\n", Location: "https://example.com/l", Code: "line"},
		reported{Why: "a field after a fragment", Body: "url=https://example.com/#a&slug=c", Refused: true},
		reported{Why: "two URLs", Body: "url=https://example.com/1&url=https://example.com/2", Refused: true},
		reported{Why: "no field name", Body: "https://example.com/?a=1", Refused: true},
		reported{Why: "a broken escape", Body: "title=100%&url=example.com", Refused: true},
		reported{Why: "no UTF-8", Body: "{\"url\":\"https://example.com/\xe4\"}", Refused: true},
	) {
		t.Run(c.Why, func(t *testing.T) { checkCase(t, s, c, c.Body) })
	}
	expect(t, s.Do("POST", "/", "url=https://example.com/w?a=1&title=Main"), 400, "--data-urlencode", "title")
}

func TestFourRoutesAreOneOperation(t *testing.T) {
	s := servertest.Start(t, servertest.Options{Plain: true})
	equal(t, s.URL+"/1\n", expect(t, s.Do("POST", "/", "url=example.com"), 201).Body)
	equal(t, s.URL+"/1\n", expect(t, s.Do("POST", "/api/short", `{"url":"example.com"}`), 200).Body)
	equal(t, "1", linkOf(t, expect(t, s.Do("POST", "/newurl", "url=example.com"), 200)).Code)
	equal(t, "2", linkOf(t, expect(t, s.Do("POST", "/api/v1/links", "url=example.org"), 201)).Code)
	form := "--b\r\nContent-Disposition: form-data; name=url\r\n\r\nexample.org\r\n--b--\r\n"
	equal(t, "2", codeOf(s.Do("POST", "/", form, "Content-Type", "multipart/form-data; boundary=b")))
	expect(t, s.Do("POST", "/", form[:len(form)-10], "Content-Type", "multipart/form-data; boundary=b"), 400)
}

func TestReuse(t *testing.T) {
	s := start(t, func(c *server.Config) { c.Public = true })
	create := func(fields string, headers ...string) string {
		return codeOf(s.Do("POST", "/", fields+"&url=https://example.com/", headers...))
	}
	found := make([]string, 32)
	var callers sync.WaitGroup
	for i := range found {
		callers.Go(func() { found[i] = create("") })
	}
	callers.Wait()
	equal(t, found[:1], slices.Compact(slices.Clone(found)))
	equal(t, found[0], create("", "X-Api-Key", s.Admin))
	equal(t, create("tags=a,b"), create("tags=b,a"))
	equal(t, create("", "X-Forwarded-For", "203.0.113.1"), create("", "X-Forwarded-For", "203.0.113.2"))

	distinct := []string{
		found[0], create("title=t"), create("tags=a"), create("reuse=false"), create("reuse=false"), create("slug=mine"),
		create("max_clicks=5"), create("max_clicks=5"), create("", "X-Forwarded-For", "203.0.113.1"),
		create("", "X-Api-Key", s.Key("a", store.RoleCreate)), create("", "X-Api-Key", s.Key("b", store.RoleCreate)),
	}
	s.API("PATCH", "/links/"+found[0], `{"title":"edited"}`)
	s.API("POST", "/links/"+found[0]+"/undo", "")
	distinct = append(distinct, create(""))
	s.API("DELETE", "/links/"+distinct[len(distinct)-1], "")
	distinct = append(distinct, create(""))
	slices.Sort(distinct)
	equal(t, distinct, slices.Compact(slices.Clone(distinct)))
}

func TestDefaultExpiryIsRenewed(t *testing.T) {
	s := start(t, func(c *server.Config) { c.DefaultTTL = time.Hour })
	first := s.Add(`{"url":"example.com"}`)
	s = servertest.Start(t, servertest.Options{Store: s.Store, Admin: s.Admin, Configure: func(c *server.Config) { c.DefaultTTL = 48 * time.Hour }})
	again := linkOf(t, expect(t, s.Do("POST", "/newurl", "url=example.com"), 200))
	if again.Code != first.Code || again.ExpiresAt.Sub(*first.ExpiresAt) < 47*time.Hour {
		t.Errorf("%s until %v, then %s until %v", first.Code, first.ExpiresAt, again.Code, again.ExpiresAt)
	}
	leadsTo(t, s.Visit("/"+first.Code), 302, "https://example.com")
}

func TestSlugs(t *testing.T) {
	s := start(t)
	for i, slug := range []string{
		"admin", "login", "api", "newurl", "rest", "-", "a/b/c", "v1.2_x~y", "käthe", "ka\u0308the", "日本語", "हिन्दी", "🎉", "👩‍👩‍👧", "❤️",
		"Ab", "ab", "007", "...", "c+", "c++", strings.Repeat("ä", 200),
	} {
		destination := fmt.Sprint("https://example.com/", i)
		link := s.Add(toJSON(map[string]string{"slug": slug, "url": destination}))
		leadsTo(t, s.Visit(strings.TrimPrefix(link.ShortURL, s.URL)), 301, destination)
		equal(t, slug, linkOf(t, s.API("GET", "/links/"+api.Segment(slug), "")).Code)
		equal(t, slug, linkOf(t, s.API("GET", "/links/"+api.Segment(link.ShortURL), "")).Code)
		expect(t, s.Do("POST", "/", toJSON(map[string]string{"slug": slug, "url": "example.org"})), 409, "taken")
	}
	for slug, reason := range map[string]string{
		"a b": "' '", "a*": "'*'", "a?b": "'?'", "a#b": "'#'", "a%20b": "'%'", "/a": "slash", "a/": "slash", "a//b": "slash",
		"a/../b": "..", ".": "..", "-/x": "own", "api/x": "own", "robots.txt": "own", ".well-known/x": "own",
		"a\u202eb": `\u202e`, "\u0301a": "holds", "a\nb": `\n`, strings.Repeat("a", 201): "200",
	} {
		expect(t, s.Do("POST", "/", toJSON(map[string]string{"slug": slug, "url": "example.org"})), 400, reason)
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	s := start(t)
	for fields, word := range map[string]string{
		`"slgu":"x"`: "slgu", `"Title":"x"`: "Title", `"title":5`: "title must be a string", `"tags":"a"`: "tags must be a list",
		`"tags":["a,b"]`: "comma", `"title":"a\u001b[2J"`: "control", `"max_clicks":0`: "at least 1", `"max_clicks":1.5`: "whole number",
		`"redirect_status":200`: "301, 302", `"expires_at":"03/04/2027"`: "ambiguous", `"expires_at":"2099-01-01T10:00"`: "offset",
		`"expires_at":"2001-01-01"`: "past", `"expires_at":"1d","starts_at":"2d"`: "after starts_at", `"starts_at":"soon"`: "starts_at",
		`"domain":"other.example"`: "no domain of this server", `"aliases":[""]`: "empty", `"rules":[{"url":"example.com"}]`: "condition",
		`"rules":[{"os":["ios"]}]`: "url or deny", `"rules":[{"os":["beos"],"deny":true}]`: "beos", `"rules":[{"oss":[]}]`: "oss",
		`"rules":[{"country":["DE"],"deny":true}]`: "--geoip", `"rules":[{"os":["ios"],"url":"javascript:x"}]`: "javascript",
		`"password":"` + strings.Repeat("x", 73) + `"`: "72 bytes", `"slug":"api","forward_path":true`: "own",
		`"url":"mailto:a@example.com","forward_path":true`: "forward_path", `"url":"` + s.URL + `/abc"`: "short link",
		`"url":"https://example.com/` + strings.Repeat("x", 32<<10) + `"`: "32 KiB", `"url":"https://example.com/` + strings.Repeat("ä", 6000) + `"`: "32 KiB",
		`"url":"` + strings.Replace(s.URL, "127.0.0.1", "x.localhost", 1) + `/abc"`: "short link",
		`"url":null`: "missing", `"title":"a"}{`: "goes on", `"title":`: "JSON",
	} {
		a := expect(t, s.Do("POST", "/newurl", `{"url":"example.com",`+fields+`}`), 400, word)
		equal(t, "application/problem+json", a.Header.Get("Content-Type"))
	}
	equal(t, []string{}, codes(t, s.API("GET", "/links?state=all", "")))
}

func TestOwnShortLinksAreRefusedInAnySpelling(t *testing.T) {
	s := servertest.Start(t, servertest.Options{BaseURLs: []string{"https://example.com/s"}})
	for destination, status := range map[string]int{
		"https://example.com/s/abc": 400, "http://EXAMPLE.com.:80/s/abc": 400, "example.com/x/../s/%61bc": 400,
		"https://example.com/blog": 201, "https://example.com/s/-/links": 201, "https://example.com:8443/s/abc": 201,
	} {
		expect(t, s.API("POST", "/links", toJSON(map[string]string{"url": destination})), status)
	}
}

// raw sends bytes that no client library would, and returns the status.
func raw(t *testing.T, s *servertest.Server, request string) int {
	t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	go fmt.Fprint(conn, request)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode
}

func TestLargeBodiesAreRefusedUnread(t *testing.T) {
	s := start(t)
	s.Add(`{"url":"example.com","slug":"x"}`)
	for route, length := range map[string]int64{
		"POST /": 256<<10 + 1, "PATCH /api/v1/links/x": 256<<10 + 1, "POST /api/v1/keys": 1 << 30,
		"POST /api/v1/batch": 4<<20 + 1, "POST /api/v1/import": 16<<30 + 1,
	} {
		equal(t, 413, raw(t, s, fmt.Sprintf("%s HTTP/1.1\r\nHost: localhost\r\nX-Api-Key: %s\r\nContent-Length: %d\r\n\r\n", route, s.Admin, length)))
	}
	equal(t, 413, raw(t, s, "POST / HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n41000\r\n"+strings.Repeat("x", 0x41000)+"\r\n0\r\n\r\n"))
	equal(t, 431, raw(t, s, "GET /"+strings.Repeat("x", 140<<10)+" HTTP/1.1\r\nHost: localhost\r\n\r\n"))
}

func TestBatchKeepsOrderAndFailsSingly(t *testing.T) {
	s := servertest.Start(t, servertest.Options{Plain: true})
	a := s.API("POST", "/batch", `{"links":[{"url":"example.com"},{"url":"no"},{"url":"example.org","slug":"a b"},{"url":"example.com"},{"url":"example.net"}]}`)
	var got []string
	for _, o := range servertest.JSON[api.BatchOutcomes](t, a).Outcomes {
		if o.Link != nil {
			got = append(got, fmt.Sprint(o.Link.Code, " ", o.Created))
		} else {
			got = append(got, o.Problem.Field)
		}
	}
	equal(t, []string{"1 true", "url", "slug", "1 false", "2 true"}, got)
	expect(t, s.API("POST", "/batch", `{"links":[{}`+strings.Repeat(",{}", 1000)+`]}`), 400, "1000")
}
