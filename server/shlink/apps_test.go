package shlink_test

import (
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"shorten/server/servertest"
	"shorten/store"
)

// A manager sends requests as the Android app Shlink Manager 1.5.0 does.
type manager struct {
	bed
	key string
}

// send checks the type of each member that the app reads, since a wrong one makes it throw.
func (m manager) send(request, body string, reads map[string]string) any {
	m.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	a := m.Do(method, "/rest/v3"+path, body, "X-Api-Key", m.key, "Content-Type", "text/plain; charset=utf-8")
	if a.Status != http.StatusOK {
		m.t.Fatalf("%s %s: %d %s", request, body, a.Status, a.Body)
	}
	// Dart's HTTP client reads Latin-1 unless it is told otherwise.
	if !strings.Contains(a.Header.Get("Content-Type"), "charset=utf-8") && strings.ContainsFunc(a.Body, func(r rune) bool { return r > '~' }) {
		m.t.Errorf("%s: the app would garble %s", request, a.Body)
	}
	answer := servertest.JSON[any](m.t, a)
	for path, want := range reads {
		equal(m.t, request+": the type of "+path, fmt.Sprintf("%T", member(answer, path)), want)
	}
	return answer
}

// member follows a path such as "data.0.tags" into decoded JSON.
func member(value any, path string) any {
	for name := range strings.SplitSeq(path, ".") {
		switch parent := value.(type) {
		case map[string]any:
			value = parent[name]
		case []any:
			i, err := strconv.Atoi(name)
			if err != nil || i >= len(parent) {
				return nil
			}
			value = parent[i]
		default:
			return nil
		}
	}
	return value
}

// The types of decoded JSON.
const text, number, list = "string", "float64", "[]interface {}"

func summaryAt(path string) map[string]string {
	return map[string]string{path + ".total": number, path + ".nonBots": number, path + ".bots": number}
}

func linkAt(prefix string) map[string]string {
	reads := summaryAt(prefix + "visitsSummary")
	maps.Copy(reads, map[string]string{
		prefix + "shortCode": text, prefix + "shortUrl": text, prefix + "longUrl": text, prefix + "dateCreated": text,
		prefix + "tags": list, prefix + "crawlable": "bool", prefix + "meta": "map[string]interface {}",
	})
	return reads
}

// managerForm is the app's one form, which it sends whole for both a create and an edit.
func managerForm(changes ...string) string {
	return strings.NewReplacer(changes...).Replace(`{"longUrl":"https://example.com/a","validSince":null,"validUntil":null,` +
		`"maxVisits":null,"tags":[],"title":null,"crawlable":true,"forwardQuery":true,"customSlug":null,"findIfExists":true,` +
		`"domain":null,"shortCodeLength":5}`)
}

func TestShlinkManager(t *testing.T) {
	b := start(t)
	m := manager{b, b.Key("phone", store.RoleCreate)}
	m.send("GET /short-urls", "", map[string]string{"shortUrls.pagination.totalItems": number, "shortUrls.data": list})
	m.send("GET /health", "", map[string]string{"status": text, "version": text})

	code := member(m.send("POST /short-urls", managerForm(), linkAt("")), "shortCode").(string)
	equal(t, "a repeat", member(m.send("POST /short-urls", managerForm(), nil), "shortCode"), any(code))
	const since, until = "2020-01-01T00:00:00+00:00", "2999-01-01T12:30:00+00:00"
	edited := m.send("PATCH /short-urls/"+code, managerForm(
		`/a"`, `/b"`, `"customSlug":null`, `"customSlug":"`+code+`"`, `"shortCodeLength":5`, `"shortCodeLength":null`,
		`"title":null`, `"title":"Café ☕"`, `[]`, `["work"]`, `"maxVisits":null`, `"maxVisits":7`,
		`"validSince":null`, `"validSince":"`+since+`"`, `"validUntil":null`, `"validUntil":"`+until+`"`,
	), linkAt(""))
	equal(t, "the title", member(edited, "title"), any("Café ☕"))
	equal(t, "the limits", member(edited, "meta"), any(map[string]any{"validSince": since, "validUntil": until, "maxVisits": 7.0}))
	equal(t, "where it leads", b.Visit("/"+code).Location(), "https://example.com/b")

	m.send("GET /visits", "", summaryAt("visits.nonOrphanVisits"))
	m.send("GET /visits", "", summaryAt("visits.orphanVisits"))
	m.send("GET /tags", "", map[string]string{"tags.pagination.totalItems": number})
	tags := m.send("GET /tags/stats?page=1", "", summaryAt("tags.data.0.visitsSummary"))
	equal(t, "tags", []any{member(tags, "tags.data.0.tag"), member(tags, "tags.data.0.shortUrlsCount"), member(tags, "tags.pagination.pagesCount")},
		[]any{"work", 1.0, 1.0})
	m.send("GET /short-urls?itemsPerPage=5&orderBy=dateCreated-DESC", "", linkAt("shortUrls.data.0."))
	equal(t, "pages", member(m.send("GET /short-urls?page=1", "", linkAt("shortUrls.data.0.")), "shortUrls.pagination.pagesCount"), any(1.0))

	rules := "/short-urls/" + code + "/redirect-rules"
	m.send("GET "+rules, "", map[string]string{"redirectRules": list})
	m.send("POST "+rules, `{"redirectRules":[{"longUrl":"https://example.com/de","conditions":[{"type":"language","matchValue":"de","matchKey":null}]}]}`, nil)
	m.send("GET "+rules, "", map[string]string{
		"redirectRules.0.longUrl": text, "redirectRules.0.priority": number,
		"redirectRules.0.conditions.0.type": text, "redirectRules.0.conditions.0.matchValue": text,
	})
	equal(t, "where the rule leads", b.Visit("/"+code, "Accept-Language", "de-AT").Location(), "https://example.com/de")
	equal(t, "deleting", b.call(m.key, "DELETE /short-urls/"+code, "").Status, 204)
}

// The apps send every field with each edit, so a date that has passed comes back too.
func TestAnExpiredLinkCanBeEdited(t *testing.T) {
	b := start(t)
	expiry := *b.Add(`{"url": "https://example.com/", "slug": "a", "expires_at": "1s"}`).ExpiresAt
	time.Sleep(time.Until(expiry.Add(time.Millisecond)))
	form := managerForm(`"validUntil":null`, `"validUntil":"`+expiry.Format("2006-01-02T15:04:05-07:00")+`"`, `"title":null`, `"title":"Over"`)
	equal(t, "the title", b.link(b.Admin, "PATCH /short-urls/a", form).Title, "Over")
}

// Shlink's web client builds addresses from a domain's name, and matches it against each link's.
func TestDomainsAreNamedWithTheirPorts(t *testing.T) {
	b := start(t, "http://a.example:8080", "http://B.example:8443", "http://c.example")
	domains := servertest.JSON[any](t, b.call(b.Admin, "GET /domains", ""))
	for i, name := range []string{"a.example:8080", "b.example:8443", "c.example"} {
		equal(t, "the domain", member(domains, fmt.Sprintf("domains.data.%d.domain", i)), any(name))
		slug := fmt.Sprint("link", i)
		created := b.call(b.Admin, "POST /short-urls", `{"longUrl": "https://example.com/", "customSlug": "`+slug+`", "domain": "`+name+`"}`)
		var want any
		if i > 0 {
			want = name
		}
		equal(t, "the link's domain", member(servertest.JSON[any](t, created), "domain"), want)
		equal(t, "an edit", b.link(b.Admin, "PATCH /short-urls/"+slug+"?domain="+name, `{"title": "T", "domain": "`+name+`"}`).Title, "T")
		equal(t, "a filter", b.codes(b.Admin, "domain="+name), slug)
	}
}
