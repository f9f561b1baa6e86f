package server_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/api"
	"shorten/internal/check/checktest"
	"shorten/internal/service"
	"shorten/internal/worker"
	"shorten/server"
	"shorten/server/servertest"
	"shorten/store"
)

// A checked is a server whose destinations are on a small internet of its own.
type checked struct {
	*servertest.Server
	t      *testing.T
	net    *checktest.Internet
	site   string // which answers as its addresses say
	flaky  string // which answers with status
	status atomic.Int32
}

func TestChecks(t *testing.T) {
	tests := map[string]func(*checked){
		"death": (*checked).testDeath, "patience": (*checked).testPatience, "beside": (*checked).testBeside,
		"lists": (*checked).testLists, "spared": (*checked).testSpared, "moves": (*checked).testMoves,
		"race": (*checked).testEditDuringCheck, "outage": (*checked).testOutage, "archive": (*checked).testArchive,
		"background": (*checked).testBackground, "resume": (*checked).testResume,
		"dead site": (*checked).testDeadSite, "expiry": (*checked).testExpiry,
	}
	both := newEngines(t)
	for name, test := range tests {
		both.withStores(t, name, func(t *testing.T, st *store.Store) { test(startChecked(t, name, st)) })
	}
}

func (c *checked) equal(what string, got, want any) {
	c.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		c.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (c *checked) ok(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func startChecked(t *testing.T, test string, st *store.Store) *checked {
	c := &checked{t: t, net: checktest.New(t)}
	c.status.Store(http.StatusOK)
	c.site = c.net.Site("site.test", checktest.Pages)
	c.flaky = c.net.Site("flaky.test", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(int(c.status.Load())) })
	c.Server = servertest.Start(t, servertest.Options{Store: st, Configure: func(config *server.Config) {
		config.CheckNetwork, config.FetchAllow = c.net.Network(), checktest.Loopback()
		config.ArchiveDead = test == "archive"
		if test != "patience" {
			config.DeadAfter = time.Nanosecond
		}
	}})
	return c
}

func (c *checked) add(slug, url string, more ...string) {
	c.Add(fmt.Sprintf(`{"slug": %q, "url": %q%s}`, slug, url, strings.Join(append([]string{""}, more...), ",")))
}

func (c *checked) call(method, path, body string) servertest.Answer {
	c.t.Helper()
	answer := c.API(method, path, body)
	if answer.Status >= http.StatusBadRequest {
		c.t.Fatalf("%s %s: %d %s", method, path, answer.Status, answer.Body)
	}
	return answer
}

func (c *checked) check(times int) (report api.CheckReport) {
	c.t.Helper()
	for range times {
		report = servertest.JSON[api.CheckReport](c.t, c.call("POST", "/checks", ""))
	}
	return report
}

func (c *checked) link(code string) api.Link {
	c.t.Helper()
	return servertest.JSON[api.Link](c.t, c.call("GET", "/links/"+code, ""))
}

func (c *checked) wantState(code string, want store.CheckState) {
	c.t.Helper()
	c.equal("the result of "+code, c.link(code).Check.State, want)
}

func (c *checked) wantVisit(path string, status int, location string, headers ...string) {
	c.t.Helper()
	got := c.Visit(path, headers...)
	c.equal("a visit to "+path, fmt.Sprint(got.Status, " ", got.Location()), fmt.Sprint(status, " ", location))
}

// list returns the codes on all the pages of a list.
func (c *checked) list(query string) string {
	c.t.Helper()
	var codes []string
	for cursor := ""; ; {
		page := servertest.JSON[api.LinkPage](c.t, c.call("GET", "/links?limit=2&"+query+"&cursor="+cursor, ""))
		for _, l := range page.Links {
			codes = append(codes, l.Code)
		}
		if cursor = page.Next; cursor == "" {
			return strings.Join(codes, " ")
		}
	}
}

func (c *checked) testDeath() {
	c.add("a", c.flaky+"/a", `"fallback_url": "https://example.com/sorry"`, `"rules": [{"language": ["de"], "url": "https://example.com/de"}]`)
	c.add("plain", c.flaky+"/plain")
	c.wantState("a", store.CheckUnchecked)
	for _, healing := range []int32{http.StatusOK, http.StatusForbidden} {
		c.status.Store(http.StatusNotFound)
		c.check(2)
		c.wantState("a", store.CheckFailing)
		c.wantVisit("/a", 302, c.flaky+"/a")
		c.equal("states", c.check(1).States, map[store.CheckState]int{store.CheckDead: 2})
		c.wantVisit("/a", 302, "https://example.com/sorry")
		c.wantVisit("/a", 302, "https://example.com/de", "Accept-Language", "de")
		c.wantVisit("/plain", 301, c.flaky+"/plain")
		metrics := c.Do("GET", "/-/metrics", "", "X-Api-Key", c.Admin).Body
		c.equal("the metric", strings.Contains(metrics, `shorten_checked_links{state="dead"} 2`), true)
		c.status.Store(healing)
		c.check(1)
		c.wantVisit("/a", 302, c.flaky+"/a")
	}
	c.status.Store(http.StatusGone)
	c.check(3)
	c.call("PATCH", "/links/a", `{"url": "https://example.com/new"}`)
	c.wantVisit("/a", 302, "https://example.com/new")
}

func (c *checked) testPatience() {
	c.add("a", c.site+"/a?status=404")
	c.check(5)
	c.wantState("a", store.CheckFailing)
}

func (c *checked) testBeside() {
	fields := fmt.Sprintf(`{"url": %q}`, c.site+"/a?title=Hidden")
	code := c.Add(fields).Code
	before := c.call("GET", "/links/"+code, "").Header.Get("ETag") + c.call("GET", "/export?format=jsonl", "").Body + c.call("GET", "/audit", "").Body
	c.check(1)
	after := c.call("GET", "/links/"+code, "").Header.Get("ETag") + c.call("GET", "/export?format=jsonl", "").Body + c.call("GET", "/audit", "").Body
	c.equal("the version, the export and the history", after, before)
	again := c.Add(fields)
	c.equal("a repeated create", []string{again.Code, again.Title, again.Check.Title}, []string{code, "", "Hidden"})
	edited := servertest.JSON[api.Link](c.t, c.call("PATCH", "/links/"+code, `{"tags": ["x"]}`))
	c.equal("after an edit of the tags", edited.Check.State, store.CheckOK)

	for i, change := range [][3]string{
		{"PATCH", "/links/%s", `{"url": "https://example.com/"}`}, {"PATCH", "/links/%s", `{"max_clicks": 5}`},
		{"DELETE", "/links/%s?purge=true", ""}, {"DELETE", "/links/%s", ""},
		{"POST", "/bulk", `{"codes": ["%s"], "patch": {"url": "https://example.com/"}}`},
	} {
		slug := fmt.Sprint("gone", i)
		c.add(slug, c.site+"/b?status=301&Location=/new%3Ftitle=Private")
		c.call("POST", "/checks", fmt.Sprintf(`{"q": %q}`, c.URL+"/"+slug))
		c.wantState(slug, store.CheckMoved)
		c.call(change[0], strings.ReplaceAll(change[1], "%s", slug), strings.ReplaceAll(change[2], "%s", slug))
		c.wantState(slug, store.CheckUnchecked)
	}
	c.equal("moved links", c.list("state=all&check=moved"), "")
	if backups, err := c.Store.Backups(); err == nil {
		c.add("secret", c.site+"/c?title=%53ecret+title")
		c.call("POST", "/checks", `{"q": "secret"}`)
		c.equal("the title", c.link("secret").Check.Title, "Secret title")
		c.call("DELETE", "/links/secret?purge=true", "")
		data, err := os.ReadFile(backups.(store.Local).Path())
		c.ok(err)
		c.equal("the title is in the file", strings.Contains(string(data), "Secret title"), false)
	}
}

func (c *checked) testLists() {
	titled := c.net.Site("titled.test", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, `<title>Annual "Übersicht" &amp; more</title>`)
	})
	c.add("a", titled+"/one")
	c.add("b", c.site+"/annual?status=404")
	c.add("c", titled+"/two", `"title": "Mine"`)
	c.add("d", titled+"/annual", `"tags": ["x"]`)
	c.add("e", c.site+"/e?status=403")
	c.add("f", titled+"/three")
	c.equal("before any check", c.list("check=unchecked")+"|"+c.list("check=ok")+"|"+c.list("check=dead"), "f e d c b a||")
	c.check(1)
	c.add("g", titled+"/four")
	for query, want := range map[string]string{
		"check=ok": "f d c a", "check=failing": "b", "check=unknown": "e", "check=unchecked": "g", "check=dead": "",
		"check=ok&sort=code": "a c d f", "check=ok&sort=clicks": "f d c a", "check=ok&tag=x": "d",
		"q=annual": "f d b a", "q=annual&sort=oldest": "a b d f", "q=annual&sort=url": "b d a f", "q=annual&check=ok": "f d a",
		"q=%C3%BCbersicht+three": "f", "q=%22%C3%9Cbersicht%22+%26": "f d a", "q=annual+nothing": "", "q=mine": "c",
	} {
		c.equal(query, c.list(query), want)
	}
	c.equal("an unknown result", c.API("GET", "/links?check=broken", "").Status, http.StatusBadRequest)
}

func (c *checked) addStrangers(url string) {
	var f api.Fields
	c.ok(json.Unmarshal(fmt.Appendf(nil, `{"url": %q}`, url), &f))
	_, _, err := c.Create(c.t.Context(), service.Caller{Actor: store.Stranger()}, f)
	c.ok(err)
}

func (c *checked) testSpared() {
	for i, option := range []string{`"password": "sesame"`, `"max_clicks": 1`, `"starts_at": "2099-01-01"`} {
		c.add(fmt.Sprint("spared", i), c.site+"/spared", option)
	}
	c.add("template", c.site+"/{1}", `"template": true`)
	c.add("docs", c.site+"/docs?status=404", `"forward_path": true`)
	c.addStrangers(c.site + "/strangers")
	key := c.Key("app", store.RoleCreate)
	c.Do("POST", "/api/v1/links", "url="+c.site+"/own", "X-Api-Key", key)
	for key, want := range map[string]int{"": 401, c.Key("reader", store.RoleRead): 403, key: 200} {
		c.equal("the status", c.Do("POST", "/api/v1/checks", "", "X-Api-Key", key).Status, want)
	}
	c.equal("what a create key requests", c.net.Paths(), []string{"/own"})
	c.equal("a key that names private addresses", c.API("POST", "/checks", `{"fetch_allow": ["127.0.0.0/8"]}`).Status, 403)
	c.equal("an empty tag", c.API("POST", "/checks/moves", `{"tag": ""}`).Status, 400)
	c.equal("skipped", c.check(1).Skipped, 4)
	c.equal("what an admin requests", c.net.Paths()[1:], []string{"/docs", "/strangers", "/own"})
	c.wantState("docs", store.CheckUnknown)

	c.add("detour", c.site+"/detour?status=302&Location="+c.URL+"/spared1")
	c.call("POST", "/checks", `{"q": "detour"}`)
	c.equal("a limited link that a destination leads to", c.link("spared1").State, store.Active)
	c.equal("its destination is requested", slices.Contains(c.net.Paths(), "/spared"), false)
}

func (c *checked) testMoves() {
	old := c.site + "/old?status=301&Location=/new"
	c.add("a", old)
	c.add("front", c.site+"/old?status=301&Location=/")
	c.add("temporary", c.site+"/old?status=302&Location=/new")
	c.check(1)
	follow := func(body string) api.BulkReport {
		return servertest.JSON[api.BulkReport](c.t, c.call("POST", "/checks/moves", body))
	}
	c.equal("a dry run", []any{follow(`{"dry_run": true}`).Changed, c.link("a").URL}, []any{int64(1), old})
	c.equal("another tag", follow(`{"tag": "other"}`).Changed, int64(0))
	report := follow("")
	c.equal("the change", []any{report.Changed, c.link("a").URL}, []any{int64(1), c.site + "/new"})
	c.wantState("a", store.CheckUnchecked)
	c.check(1)
	c.call("POST", "/bulk/"+report.ID+"/undo", "")
	c.equal("after the undo", c.link("a").URL, old)
	c.wantState("a", store.CheckUnchecked)
}

// A result must not land on a link that has changed since its request began, and
// a link that is locked while it waits for its turn must not be requested.
func (c *checked) testEditDuringCheck() {
	site := c.net.Site("slow.test", func(w http.ResponseWriter, _ *http.Request) {
		c.API("PATCH", "/links/a", `{"url": "https://example.com/"}`)
		c.API("PATCH", "/links/b", `{"max_clicks": 1}`)
		w.WriteHeader(http.StatusNotFound)
	})
	c.add("a", site+"/a")
	c.add("b", site+"/b")
	c.equal("checked", c.check(1).Checked, 0)
	c.wantState("a", store.CheckUnchecked)
	c.equal("requests", c.net.Paths(), []string{"/a"})
}

func (c *checked) testOutage() {
	for i := range 6 {
		c.add(fmt.Sprint("l", i), c.net.Site(fmt.Sprintf("site%d.test", i), checktest.Pages))
	}
	c.check(1)
	c.net.SetDown(true)
	c.equal("the network is down", c.check(3).NetworkDown, true)
	c.call("POST", "/checks", `{"q": "l3"}`)
	c.equal("links that are ok", c.list("check=ok"), "l5 l4 l3 l2 l1 l0")
}

func (c *checked) testDeadSite() {
	c.add("alive", c.site+"/")
	for i := range 6 {
		c.add(fmt.Sprint("l", i), fmt.Sprint("http://gone.test/", i))
	}
	c.check(1)
	for range 2 {
		c.call("POST", "/checks", `{"check": "failing"}`)
	}
	c.equal("dead links", c.list("check=dead"), "l5 l4 l3 l2 l1 l0")
}

func (c *checked) testExpiry() {
	c.add("expires", c.site+"/a?status=404")
	c.add("waits", c.site+"/b?status=404")
	c.add("stays", c.site+"/c?status=404")
	c.check(3)
	c.call("PATCH", "/links/waits", `{"starts_at": "2099-01-01"}`)
	c.call("PATCH", "/links/expires", fmt.Sprintf(`{"expires_at": %q}`, time.Now().Add(2*time.Second).Format(time.RFC3339Nano)))
	c.await("the expiry", func() bool { return c.link("expires").State == store.Expired })
	c.equal("skipped", c.check(1).Skipped, 2)
	c.equal("dead and unchecked links", c.list("check=dead")+"|"+c.list("check=unchecked"), "stays|waits expires")
	metrics := c.Do("GET", "/-/metrics", "", "X-Api-Key", c.Admin).Body
	c.equal("the metric", strings.Contains(metrics, `shorten_checked_links{state="dead"} 1`), true)
}

func (c *checked) testArchive() {
	missing := c.site + "/page?status=404"
	rows := fmt.Sprintf("code,url,created_at\nold,%[1]s,2015-03-04\nedited,%[2]s,2015-03-04\nundone,%[1]s,2015-03-04\n", missing, c.site)
	c.call("POST", "/import", rows)
	edited := servertest.JSON[api.Link](c.t, c.call("PATCH", "/links/edited", fmt.Sprintf(`{"url": %q}`, missing)))
	c.call("PATCH", "/links/undone", `{"url": "https://example.com/"}`)
	c.call("POST", "/links/undone/undo", "")
	c.add("own", missing, `"fallback_url": "https://example.com/sorry"`)
	c.add("alive", c.site+"/")
	c.check(3)
	const archive = "https://web.archive.org/web/"
	c.wantVisit("/old", 302, archive+"20150304/"+missing)
	c.wantVisit("/undone", 302, archive+"20150304/"+missing)
	c.wantVisit("/edited", 302, archive+edited.UpdatedAt.UTC().Format("20060102")+"/"+missing)
	c.wantVisit("/own", 302, "https://example.com/sorry")
	c.wantVisit("/alive", 301, c.site+"/")
}

func (c *checked) watch(every time.Duration) (stop func()) {
	jobs := worker.New(worker.Options{Log: slog.New(slog.NewTextHandler(c.t.Output(), nil)), Leases: c.Store.Leases()})
	jobs.Start(c.t.Context(), c.Jobs(service.JobOptions{CheckEvery: every})...)
	c.t.Cleanup(jobs.Stop)
	return jobs.Stop
}

func (c *checked) await(what string, done func() bool) {
	c.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Fatal("waited in vain for " + what)
		}
	}
}

func (c *checked) cursor(name string) store.CheckCursor {
	cursor, err := c.Store.CheckCursor(c.t.Context(), name)
	c.ok(err)
	return cursor
}

func (c *checked) testBackground() {
	c.add("old", c.site+"/old")
	c.addStrangers(c.site + "/strangers")
	c.watch(time.Hour)
	c.await("the pass", func() bool { return c.cursor("pass").Done && !c.cursor("new links").StartedAt.IsZero() })
	c.wantState("old", store.CheckOK)
	c.addStrangers(c.site + "/strangers/2")
	c.add("new", c.site+"/new?status=404")
	c.await("a new link's death", func() bool { return c.link("new").Check.State == store.CheckDead })
	c.equal("requests", slices.Compact(c.net.Paths()), []string{"/old", "/new"})
}

func (c *checked) testResume() {
	var open atomic.Bool
	stuck := c.net.Site("stuck.test", func(_ http.ResponseWriter, r *http.Request) {
		if !open.Load() {
			<-r.Context().Done()
		}
	})
	c.add("first", c.site+"/first")
	c.add("second", stuck+"/second")
	stop := c.watch(time.Hour)
	c.await("the first link", func() bool { return c.link("first").Check.State == store.CheckOK })
	stop()
	c.wantState("second", store.CheckUnchecked)
	open.Store(true)
	before := len(c.net.Paths())
	c.watch(time.Hour)
	c.await("the pass", func() bool { return c.cursor("pass").Done })
	c.equal("requests after the restart", c.net.Paths()[before:], []string{"/second"})
}
