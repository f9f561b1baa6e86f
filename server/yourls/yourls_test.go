package yourls_test

import (
	"encoding/xml"
	"fmt"
	"mime/multipart"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"shorten/server"
	"shorten/server/servertest"
	"shorten/server/yourls"
	"shorten/store"
)

const path = "/yourls-api.php"

type object = map[string]any

type bed struct {
	*servertest.Server
	t *testing.T
}

func start(t *testing.T) bed {
	return bed{servertest.Start(t, servertest.Options{
		Configure: func(c *server.Config) { c.Public = true },
		Parts:     func(s *server.Server) server.Parts { return server.Parts{YOURLS: yourls.New(s)} },
	}), t}
}

func (b bed) get(key, query string) servertest.Answer {
	return b.Do("GET", path+"?signature="+key+"&"+query, "")
}

func (b bed) json(key, query string) object {
	b.t.Helper()
	return servertest.JSON[object](b.t, b.get(key, "format=json&"+query))
}

func (b bed) check(what string, got, want any) {
	b.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		b.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (b bed) refused(key, query string, status int, reason string) {
	b.t.Helper()
	a := b.get(key, "format=json&"+query)
	got := servertest.JSON[object](b.t, a)
	if a.Status != status || got["errorCode"] != fmt.Sprint(status) || !strings.Contains(a.Body, reason) || key != "" && strings.Contains(a.Body, key) {
		b.t.Errorf("%s: got %d %s, want %d %q", query, a.Status, a.Body, status, reason)
	}
}

func (b bed) links(key string) any {
	return b.json(key, "action=db-stats")["db-stats"].(object)["total_links"]
}

// The request is that of ShareX's YOURLS destination, set as docs/clients.md says.
func TestShareXAndTheOtherWaysToAsk(t *testing.T) {
	b := start(t)
	const destination = "https://example.com/a;b?c=d+e&f=%20#g"
	form := url.Values{"signature": {b.Key("sharex", store.RoleCreate)}, "action": {"shorturl"}, "format": {"simple"}, "url": {destination}}
	var body strings.Builder
	parts := multipart.NewWriter(&body)
	for name := range form {
		b.check("writing", parts.WriteField(name, form.Get(name)), nil)
	}
	b.check("closing", parts.Close(), nil)
	first := b.Do("POST", path, body.String(), "Content-Type", parts.FormDataContentType())
	b.check("where it leads", b.Visit(strings.TrimPrefix(first.Body, b.URL)).Location(), destination)
	for what, a := range map[string]servertest.Answer{
		"query": b.Do("GET", path+"?"+form.Encode(), ""), "form": b.Do("POST", path, form.Encode()),
		"both": b.Do("POST", path+"?action=shorturl", form.Encode()), "semicolon": b.Do("POST", path, strings.ReplaceAll(form.Encode(), "%3B", ";")),
	} {
		b.check(what, []any{a.Status, a.Body}, []any{200, first.Body})
	}
	cut := body.String()[:body.Len()-len(parts.Boundary())-10]
	b.check("a form cut short", b.Do("POST", path, cut, "Content-Type", parts.FormDataContentType()).Status, 400)
}

func TestAnswers(t *testing.T) {
	b := start(t)
	const title, long = `</title><b a="1">&amp; é`, "https://example.com/?a=1&b=2"
	create, short := "action=shorturl&keyword=k&title="+url.QueryEscape(title)+"&url="+url.QueryEscape(long), b.URL+"/k"
	got := b.json(b.Admin, create)
	date := got["url"].(object)["date"].(string)
	if _, err := time.Parse(time.DateTime, date); err != nil {
		t.Error(err)
	}
	b.check("shorturl", got, object{
		"status": "success", "code": "", "message": "the link was created", "errorCode": "", "statusCode": "200", "title": title,
		"shorturl": short, "url": object{"keyword": "k", "url": long, "title": title, "date": date, "ip": ""},
	})
	b.Visit("/k")
	b.check("expand", b.json(b.Admin, "action=expand&shorturl="+short),
		object{"keyword": "k", "shorturl": short, "longurl": long, "title": title, "message": "success", "statusCode": "200"})
	b.check("url-stats", b.json(b.Admin, "action=url-stats&shorturl=k")["link"],
		object{"shorturl": short, "url": long, "title": title, "timestamp": date, "ip": "", "clicks": 1.0})
	b.check("stats", b.json(b.Admin, "action=stats"),
		object{"stats": object{"total_links": 1.0, "total_clicks": 1.0}, "message": "success", "statusCode": "200"})
	b.check("simple", b.get(b.Admin, "action=expand&shorturl=k&format=simple").Body, long)
	b.check("version", b.json(b.Admin, "action=version"), object{"version": "1.10.0"})
	b.check("version with db", b.json(b.Admin, "action=version&db=1"), object{"version": "1.10.0", "db_version": "506"})

	var repeat struct {
		XMLName xml.Name `xml:"root"`
		Status  string   `xml:"status"`
		Title   string   `xml:"title"`
		URL     string   `xml:"url>url"`
	}
	b.check("parsing XML", xml.Unmarshal([]byte(b.get(b.Admin, create).Body), &repeat), nil)
	b.check("a repeat in XML", []string{repeat.Status, repeat.Title, repeat.URL}, []string{"success", title, long})

	b.API("DELETE", "/links/k", "")
	b.refused(b.Admin, "action=expand&shorturl=k", 404, "no link")
	b.refused(b.Admin, "action=url-stats&shorturl=k", 404, "no link")
}

func TestStatsKeepTheirOrder(t *testing.T) {
	b := start(t)
	for i := range 12 {
		code := string(rune('a' + i))
		b.Add(`{"url": "https://example.com/", "slug": "` + code + `"}`)
		for range (i + 6) % 12 {
			b.Visit("/" + code)
		}
	}
	shortURL := regexp.MustCompile(regexp.QuoteMeta(b.URL) + `/(\w)`)
	codes := func(query string) (all string) {
		for _, m := range shortURL.FindAllStringSubmatch(b.get(b.Admin, "action=stats&"+query).Body, -1) {
			all += m[1]
		}
		return all
	}
	for query, want := range map[string]string{"limit=99": "fedcbalkjihg", "filter=bottom&limit=2": "gh", "filter=last&limit=3&start=1": "kji"} {
		b.check(query, codes(query), want)
		b.check(query+" in JSON", codes(query+"&format=json"), want)
	}
	b.check("rand", string(slices.Sorted(slices.Values([]byte(codes("filter=rand&limit=99"))))), "abcdefghijkl")
}

func TestRolesAndRefusals(t *testing.T) {
	b := start(t) // It is both local and public.
	b.Add(`{"url": "https://example.com/", "slug": "theirs"}`)
	mine, reader := b.Key("mine", store.RoleCreate), b.Key("reader", store.RoleRead)
	const create = "action=shorturl&url=https://example.com/"
	b.refused("", create, 403, "needs a key")
	b.refused("", "action=version&username=u&password=p", 403, "needs a key")
	b.refused("not-a-key", create, 403, "unknown or revoked")
	b.refused(reader, "action=delete&shorturl=theirs", 403, "role read")
	b.refused(mine, "action=delete&shorturl=theirs", 404, "no link")
	b.refused(reader, create, 403, "role read")
	b.refused(mine, "action=expand&shorturl=theirs", 404, "no link")
	b.refused(mine, create+"&keyword=theirs", 400, "error:keyword")
	b.refused(mine, "action=shorturl&url="+b.URL+"/theirs", 400, "error:noloop")
	b.refused(b.Admin, create+"other&keyword=theirs", 400, "error:keyword")
	for query, reason := range map[string]string{
		"action=shorturl": "error:nourl", create + "100%": "no escape", create + "?a=1&b=2": "not supported",
		create + "&url=https://example.com/b": "two values", create + "%FF": "UTF-8", create + "&callback=f": "not supported",
		"action=update": "action must be", "action=stats&limit=-1": "whole numbers", "action=stats&filter=best": "filter must be",
	} {
		b.refused(mine, query, 400, reason)
	}
	for _, query := range []string{create + "&format=jsonp&callback=alert(1)", "action=db-stats&format=simple"} {
		a := b.get(mine, query)
		b.check(query, []any{a.Status, a.Header.Get("Content-Type"), strings.Contains(a.Body, "alert")}, []any{400, "text/plain; charset=utf-8", false})
	}
	signed := path + "?signature=" + mine + "&" + create
	b.check("HEAD", b.Do("HEAD", signed, "").Status, 405)
	b.check("JSON", b.Do("POST", signed, `{"keyword": "k"}`, "Content-Type", "application/json").Status, 400)
	b.check("a large body", b.Do("POST", signed, "title="+strings.Repeat("a", server.MaxBody)).Status, 413)
	b.check("links that each key sees", []any{b.links(mine), b.links(reader)}, []any{0.0, 1.0})
}
