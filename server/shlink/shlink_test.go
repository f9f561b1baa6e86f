package shlink_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"shorten/server"
	"shorten/server/servertest"
	"shorten/server/shlink"
	"shorten/store"
)

type bed struct {
	*servertest.Server
	t *testing.T
}

func start(t *testing.T, baseURLs ...string) bed {
	return bed{servertest.Start(t, servertest.Options{
		BaseURLs:  baseURLs,
		Configure: func(c *server.Config) { c.Public = true },
		Parts:     func(s *server.Server) server.Parts { return server.Parts{Shlink: shlink.New(s)} },
	}), t}
}

// call sends a request such as "GET /tags".
func (b bed) call(key, request, body string) servertest.Answer {
	b.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	return b.Do(method, "/rest/v3"+path, body, "X-Api-Key", key)
}

type link struct {
	ShortCode, LongURL, Title string
	Tags                      []string
	ForwardQuery              bool
}

func (b bed) link(key, request, body string) link {
	b.t.Helper()
	a := b.call(key, request, body)
	if a.Status != http.StatusOK {
		b.t.Fatalf("%s %s: %d %s", request, body, a.Status, a.Body)
	}
	return servertest.JSON[link](b.t, a)
}

func (b bed) codes(key, query string) string {
	b.t.Helper()
	a := b.call(key, "GET /short-urls?"+query, "")
	if a.Status != http.StatusOK {
		b.t.Fatalf("%s: %d %s", query, a.Status, a.Body)
	}
	var codes []string
	for _, l := range servertest.JSON[struct{ ShortURLs struct{ Data []link } }](b.t, a).ShortURLs.Data {
		codes = append(codes, l.ShortCode)
	}
	return strings.Join(codes, " ")
}

// refused checks the status, and the type followed by any invalid elements.
func (b bed) refused(key, request, body string, status int, want string) {
	b.t.Helper()
	a := b.call(key, request, body)
	p := servertest.JSON[struct {
		Type, Title, Detail string
		Status              int
		InvalidElements     []string
	}](b.t, a)
	got := strings.Join(append([]string{strings.TrimPrefix(p.Type, "https://shlink.io/api/error/")}, p.InvalidElements...), " ")
	if got != want || a.Status != status || p.Status != status || p.Title == "" || p.Detail == "" ||
		a.Header.Get("Content-Type") != "application/problem+json" || key != "" && strings.Contains(a.Body, key) {
		b.t.Errorf("%s %.80s: got %d %s, want %d %s", request, body, a.Status, a.Body, status, want)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestEveryRouteButHealthNeedsAKey(t *testing.T) {
	b := start(t) // It is both local and public.
	b.Add(`{"url": "https://example.com/", "slug": "a"}`)
	for _, request := range []string{
		"GET /short-urls", "POST /short-urls", "GET /short-urls/shorten?longUrl=https://example.com/b", "GET /short-urls/a",
		"PATCH /short-urls/a", "DELETE /short-urls/a", "GET /short-urls/a/visits", "GET /tags", "PUT /tags", "DELETE /tags?tags[]=a",
		"GET /tags/stats", "GET /domains", "GET /visits", "GET /mercure-info", "GET /tags?apiKey=" + b.Admin,
	} {
		b.refused("", request, `{"longUrl": "https://example.com/b"}`, 401, "missing-authentication")
	}
	b.refused("not-a-key", "GET /domains", "", 401, "invalid-api-key")
	equal(t, "links", b.codes(b.Admin, ""), "a")
	for _, path := range []string{"/rest/health", "/rest/v1/health", "/rest/v2/health", "/rest/v3/health"} {
		equal(t, path, servertest.JSON[struct{ Status string }](t, b.Do("GET", path, "")).Status, "pass")
	}
	preflight := b.Do("OPTIONS", "/rest/v3/tags", "", "Origin", "https://app.example")
	equal(t, "allowed origin", preflight.Header.Get("Access-Control-Allow-Origin"), "*")
}

func TestRoles(t *testing.T) {
	b := start(t)
	mine, reader := b.Key("mine", store.RoleCreate), b.Key("reader", store.RoleRead)
	b.Add(`{"url": "https://example.com/", "slug": "theirs", "tags": ["both", "secret"]}`)
	b.Visit("/theirs")
	b.link(mine, "POST /short-urls", `{"longUrl": "https://example.com/", "customSlug": "mine", "tags": ["both"]}`)

	equal(t, "a create key's list", b.codes(mine, ""), "mine")
	equal(t, "a read key's list", b.codes(reader, ""), "mine theirs")
	for _, method := range []string{"GET", "PATCH", "DELETE"} {
		b.refused(mine, method+" /short-urls/theirs", `{"title": "x"}`, 404, "short-url-not-found")
	}
	for key, want := range map[string]int{mine: 0, reader: 1} {
		totals := servertest.JSON[struct{ Visits struct{ VisitsCount int } }](t, b.call(key, "GET /visits", ""))
		equal(t, "visits", totals.Visits.VisitsCount, want)
		equal(t, "sees the other's tag", strings.Contains(b.call(key, "GET /tags", "").Body, "secret"), key == reader)
	}
	b.refused(reader, "POST /short-urls", `{"longUrl": "https://example.com/", "findIfExists": true}`, 403, "forbidden")
	b.refused(reader, "GET /short-urls/shorten?longUrl=https://example.com/", "", 403, "forbidden")
	b.refused(reader, "PATCH /short-urls/mine", `{"title": "x"}`, 403, "forbidden")
	b.refused(reader, "DELETE /short-urls/mine", "", 403, "forbidden")
	b.refused(reader, "PUT /tags", `{"oldName": "both", "newName": "x"}`, 403, "forbidden-tag-operation")
	b.refused(reader, "DELETE /tags?tags[]=both", "", 403, "forbidden-tag-operation")

	equal(t, "deleting tags", b.call(mine, "DELETE /tags?tags[]=both&tags[]=secret", "").Status, 204)
	equal(t, "still tagged", b.codes(reader, "tags[]=both&tags[]=secret"), "theirs")
	// The other key could later send its link elsewhere.
	equal(t, "found for an admin", b.link(b.Admin, "POST /short-urls", `{"longUrl": "https://example.com/", "findIfExists": true}`).ShortCode, "theirs")
}

func TestWhatCannotBeHonouredIsRefused(t *testing.T) {
	b := start(t)
	b.Add(`{"url": "https://example.com/", "slug": "a", "tags": ["t"]}`)
	for member, element := range map[string]string{
		`"forward_path": true`: "forward_path", `"deviceLongUrls": {"ios": "https://example.com/i"}`: "deviceLongUrls",
		`"password": "x"`: "password", `"maxVisits": 0`: "maxVisits", `"maxVisits": 1.5`: "maxVisits", `"tags": [{}]`: "tags",
		`"tags": "t"`: "tags", `"validUntil": "soon"`: "validUntil", `"validUntil": "2001-01-01"`: "validUntil",
		`"customSlug": "a b"`: "customSlug", `"domain": "c.example"`: "domain", `"forwardQuery": "maybe"`: "forwardQuery",
	} {
		b.refused(b.Admin, "POST /short-urls", `{"longUrl": "https://example.com/", "findIfExists": true, `+member+`}`, 400, "invalid-data "+element)
	}
	for _, query := range []string{"page=0", "page=x", "itemsPerPage=0", "orderBy=size-ASC", "orderBy=title-UP", "tagsMode=some", "startDate=x", "colour=red"} {
		name, _, _ := strings.Cut(query, "=")
		b.refused(b.Admin, "GET /short-urls?"+query, "", 400, "invalid-data "+name)
	}
	for _, body := range []string{`{`, `{} {}`, "{\"longUrl\": \"https://example.com/\xff\"}", "longUrl=https://example.com/100%"} {
		b.refused(b.Admin, "POST /short-urls", body, 400, "invalid-data")
	}
	b.refused(b.Admin, "POST /short-urls", strings.Repeat(" ", server.MaxBody+1), 413, "content-too-large")
	b.refused(b.Admin, "GET /short-urls/shorten?longUrl=https://example.com/?a=1&b=2", "", 400, "invalid-data b")
	b.refused(b.Admin, "GET /short-urls/shorten?longUrl=https://example.com/100%", "", 400, "invalid-data")
	b.refused(b.Admin, "PATCH /short-urls/a", `{"password": "x"}`, 400, "invalid-data password")
	b.refused(b.Admin, "POST /short-urls", "longUrl=https://example.com/?a=1&b=2", 400, "invalid-data b")
	b.refused(b.Admin, "PUT /tags", `{"oldName": "t", "newName": ""}`, 400, "invalid-data newName")
	b.refused(b.Admin, "DELETE /tags", "", 400, "invalid-data tags")
	b.refused(b.Admin, "GET /short-urls/a?domain=c.example", "", 404, "short-url-not-found")
	b.refused(b.Admin, "PUT /short-urls/a", "", 405, "method-not-allowed")
	b.refused(b.Admin, "GET /nothing", "", 404, "not-found")
	equal(t, "HEAD", b.call(b.Admin, "HEAD /short-urls/shorten?longUrl=https://example.com/", "").Status, 405)
	equal(t, "links", b.codes(b.Admin, ""), "a")
	equal(t, "tagged links", b.codes(b.Admin, "tags[]=t"), "a")
}

func TestBodiesAsClientsSendThem(t *testing.T) {
	b := start(t)
	equal(t, "a form", b.link(b.Admin, "POST /short-urls", "longUrl=https%3A%2F%2Fexample.com%2Fa;b&customSlug=visits&pathPrefix=a/&tags[]=x&forwardQuery=0"),
		link{ShortCode: "a/visits", LongURL: "https://example.com/a;b", Tags: []string{"x"}})
	equal(t, "an escaped code", b.link(b.Admin, "GET /short-urls/a%2Fvisits", "").ShortCode, "a/visits")
	want := link{ShortCode: "b", LongURL: "https://example.com/", Title: `<b>"&`, Tags: []string{"x"}, ForwardQuery: true}
	equal(t, "JSON with idle members", b.link(b.Admin, "POST /short-urls", `{"longUrl": "https://example.com/", "customSlug": "b",
		"title": "<b>\"&", "tags": ["x"], "domain": "", "maxVisits": null, "validSince": "", "shortCodeLength": 5, "forwardQuery": null,
		"validateUrl": false, "crawlable": false, "deviceLongUrls": {"ios": null}}`), want)
	equal(t, "nulls that clear nothing", b.link(b.Admin, "PATCH /short-urls/b", `{"longUrl": null, "tags": null, "forwardQuery": null}`), want)
	equal(t, "tags", b.link(b.Admin, "PATCH /short-urls/b?domain=DEFAULT", `{"tags": []}`).Tags, []string{})
}

func TestMembersThatChangeNoDestinationAreIgnored(t *testing.T) {
	b := start(t)
	want := b.link(b.Admin, "POST /short-urls", `{"longUrl": "https://example.com/", "customSlug": "a", "tags": ["t"]}`)
	for _, member := range []string{
		`"crawlable": true`, `"validateUrl": true`, `"shortCodeLength": 4`, `"shortCodeLength": 50`, `"source": {"app": ["x"]}`,
	} {
		created := b.link(b.Admin, "POST /short-urls", `{"longUrl": "https://example.com/new", `+member+`}`)
		equal(t, member, b.Visit("/"+created.ShortCode).Location(), "https://example.com/new")
		equal(t, "an edit with "+member, b.link(b.Admin, "PATCH /short-urls/a", "{"+member+"}"), want)
	}
	equal(t, "a form", b.link(b.Admin, "PATCH /short-urls/a", "crawlable=1&validateUrl=true&shortCodeLength=4"), want)
	equal(t, "the members of a create", b.link(b.Admin, "PATCH /short-urls/a", `{"customSlug": "b", "pathPrefix": "p", "findIfExists": true}`), want)
	equal(t, "an answer sent back", b.link(b.Admin, "PATCH /short-urls/a", b.call(b.Admin, "GET /short-urls/a", "").Body), want)
}

func TestAPathPrefixNeedsNoSlug(t *testing.T) {
	b := start(t)
	const body = `{"longUrl": "https://example.com/", "pathPrefix": "news/"}`
	first, second := b.link(b.Admin, "POST /short-urls", body), b.link(b.Admin, "POST /short-urls", body)
	if !strings.HasPrefix(first.ShortCode, "news/") || first.ShortCode == second.ShortCode {
		t.Errorf("the codes are %q and %q", first.ShortCode, second.ShortCode)
	}
	equal(t, "where it leads", b.Visit("/"+first.ShortCode).Location(), "https://example.com/")
}

func TestFindIfExists(t *testing.T) {
	b := start(t, "http://a.example", "http://b.example")
	b.Add(`{"url": "https://example.com/", "password": "locked"}`)
	b.Add(`{"url": "https://example.com/longer"}`)
	equal(t, "deleting", b.API("DELETE", "/links/"+b.Add(`{"url": "https://example.com/"}`).Code, "").Status, 200)
	for _, members := range []string{
		`"title": "t"`, `"customSlug": "s"`, `"tags": ["b", "a"]`, `"tags": ["a"]`, `"maxVisits": 3`, `"domain": "b.example"`,
		`"validSince": "2998-01-01T00:00:00+02:00"`, `"validUntil": "2999-01-01T00:00:00Z"`, `"forwardQuery": false`, `"pathPrefix": "p/"`,
	} {
		before := b.codes(b.Admin, "itemsPerPage=-1")
		body := `{"longUrl": " https://example.com/", "findIfExists": true, ` + members + `}`
		first := b.link(b.Admin, "POST /short-urls", body)
		equal(t, members, b.link(b.Admin, "POST /short-urls", body), first)
		equal(t, "links after "+members, b.codes(b.Admin, "itemsPerPage=-1"), first.ShortCode+" "+before)
	}
	b.refused(b.Admin, "POST /short-urls", `{"longUrl": "https://example.com/x", "findIfExists": true, "customSlug": "s"}`, 400, "non-unique-slug")
}

func TestOneStepBelowASubPath(t *testing.T) {
	b := start(t, "http://127.0.0.1:{port}/s")
	const destination = "https://example.com/a;b?c=d+e&f=%20"
	path := "/s/rest/v2/short-urls/shorten?apiKey=" + b.Admin + "&longUrl="
	for _, a := range []servertest.Answer{
		b.Do("GET", path+url.QueryEscape(destination)+"&format=txt", ""),
		b.Do("GET", path+url.QueryEscape(destination), "", "Accept", "text/plain"),
	} {
		equal(t, "where it leads", b.Visit(strings.TrimPrefix(a.Body, b.URL)).Location(), destination)
	}
	equal(t, "JSON", servertest.JSON[link](t, b.Do("GET", path+url.QueryEscape(destination), "")).LongURL, destination)
	a := b.Do("GET", path+"%3Cb%3E%&format=txt", "")
	equal(t, "an error", []any{a.Status, a.Header.Get("Content-Type"), a.Header.Get("X-Content-Type-Options"), strings.Contains(a.Body, b.Admin)},
		[]any{400, "text/plain; charset=utf-8", "nosniff", false})
}
