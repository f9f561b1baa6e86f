//go:build unix

package durability

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"shorten/internal/api"
	"shorten/internal/testbed"
	"shorten/store"
)

// A story uses every feature on new data, and ends with kill -9. A feature that
// stores something new needs a step here.
type story struct {
	*site
	transcript
	visits []exchange
}

const heldHook = "/held"

func (s *site) playStory() transcript {
	p := &story{site: s}
	p.checkDestinations()
	p.importAndRestore()
	p.addPeople()
	p.addLinks()
	p.changeLinks()
	p.visitLinks("news.example")
	p.Stop()
	// A server would wait ten minutes. The second round of clicks stays as it was logged.
	withStore(p.t, p.DB, func(_ *store.Store, engine store.Engine) {
		must(0, engine.(interface{ Compact(context.Context) error }).Compact(p.t.Context()))
	})
	p.Start()
	p.addHooks()
	p.visitLinks("blog.example")
	p.recordAnswers()
	p.Kill()
	return p.transcript
}

// run runs a command line, in which no argument has a space unless it is among more.
func (p *story) run(line string, more ...string) string {
	p.t.Helper()
	return p.Run(append(strings.Fields(line), more...)...)
}

// startWith starts the server with more flags, for this once.
func (p *story) startWith(flags ...string) {
	usual := p.Flags
	p.Flags = slices.Concat(usual, flags)
	p.Start()
	p.Flags = usual
}

func (p *story) call(status int, method, path, body string) string {
	p.t.Helper()
	return p.expect(status, apiRequest(p.AdminKey, method, path, body)).Body
}

// checkDestinations comes first, since checks in the background would request the other links' hosts.
func (p *story) checkDestinations() {
	pages := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/sound":
			fmt.Fprint(w, "<!doctype html><title>A sound page</title>")
		case "/moved":
			http.Redirect(w, r, "/sound", http.StatusMovedPermanently)
		default:
			http.NotFound(w, r)
		}
	}))
	defer pages.Close()
	p.startWith("--check-every", "7d", "--dead-after", "1s", "--fetch-allow", "127.0.0.1/32")
	p.AdminKey = p.run("key add laptop --role admin")
	for _, slug := range []string{"sound", "moved", "dead"} {
		p.run("add --fallback example.com/spare --tag checked --slug", slug, pages.URL+"/"+slug)
	}
	testbed.Eventually(p.t, "a link is dead", func() bool {
		return decode[api.CheckReport](p.call(200, "POST", "/checks", "{}")).States[store.CheckDead] == 1
	})
	p.Stop()
}

func (p *story) importAndRestore() {
	dir, sheet := p.t.TempDir(), "code,url,title,tags,clicks,created_at\n"
	for n := range 40 {
		sheet += fmt.Sprintf("page-%d,https://old.example.com/%[1]d,Page %[1]d,%s,%d,2021-03-04\n", n, []string{"blog", "shop"}[n%2], 10*n)
	}
	for _, file := range []struct{ text, command string }{
		{sheet, "import"},
		{"url,title\nhttps://example.com/no-code,Known by its origin\n", "import"},
		{"code,title\npage-1,Käthe’s page\n", "import --update"},
	} {
		must(0, os.WriteFile(filepath.Join(dir, "links.csv"), []byte(file.text), 0o600))
		p.run(file.command, filepath.Join(dir, "links.csv"))
	}
	if !isPostgres(p.DB) { // The sequence jumps, which closes a block of links and gives it indexes.
		p.run("backup", filepath.Join(dir, "backup.db"))
		p.run("restore", filepath.Join(dir, "backup.db"))
	}
}

func (p *story) addPeople() {
	p.startWith("--oidc-issuer", newProvider(p.t, "ben@example.com"), "--oidc-client-id", "shorten")
	p.run("user add ana")
	p.run("user add ben --role edit --email ben@example.com")
	p.run("user add leaver")
	p.signOn()
	session := sessionOf(p.expect(303, request{Method: http.MethodPost, Path: pathOf(p.run("login ana"))}))
	p.Session, p.Passkey = session.Value, p.addPasskey(session)
	p.run("login ben")
	p.run("key add blog --yourls")
	lost, old := p.run("key add lost --role admin"), p.run("key add phone --user ana")
	p.run("key rm lost")
	rotated := p.run("key rotate phone")
	p.expect(201, apiRequest(rotated, "POST", "/links", `{"url": "example.com/ana", "slug": "ana"}`))
	p.Exchanges = []exchange{
		{request: apiRequest(lost, "GET", "/links/ana", ""), Status: 401},
		{request: apiRequest(old, "GET", "/links/ana", ""), Status: 401},
		{request: apiRequest(rotated, "GET", "/links/ana", ""), Status: 200},
		{request: apiRequest(rotated, "GET", "/hooks", ""), Status: 403},
	}
}

func (p *story) addLinks() {
	p.run("add example.com/manual --slug docs --alias guide --tag work --starts 2020-01-01 --expires 2126-01-01 --status 307 --forward-query --forward-path",
		"--title", "The manual", "--rule", "country=AT url=https://example.com/at", "--rule", "country=FR deny")
	p.run("add example.org/other --slug docs --domain", secondHost)
	p.run("add example.com/a --slug all-b --split", "100 example.com/b")
	p.run("add example.com/a --slug three-ways --split", "30 example.com/b", "--split", "20 example.com/c")
	p.run("add example.com/issues/{1}?q={rest} --slug issue --template --fallback example.com/issues")
	p.run("add example.com/party --slug party --card-title Party --card-description Tonight --card-image example.com/party.png")
	p.run("add example.com/once --slug once --max-clicks 1 --fallback example.com/too-late")
	p.run("add example.com/later --slug later --starts 2126-01-01 --fallback example.com/too-early")
	p.run("add example.com/secret --slug locked --password sesame")
	p.run("add example.com/left --slug ü/🎉 --owner leaver")
	p.run("add example.com/gone --slug gone")
	p.run("add example.com/erased --slug erased")
	p.expect(303, request{Method: http.MethodPost, Path: "/once"})
}

func (p *story) changeLinks() {
	p.run("edit docs --slug manual")
	p.run("edit party --url example.com/mistake")
	p.run("undo party")
	p.run("rm gone")
	p.run("rm erased --purge")
	p.run("user rm leaver --to ben")
	p.run("tag rename shop store")
	p.run("undo --bulk", decode[api.BulkReport](p.run("edit --where-tag blog --owner ana --json")).ID)
	p.Bulk = decode[api.BulkReport](p.run("replace old.example.com example.com/new --json")).ID
}

// addHooks leaves one hook with deliveries, and one with a queue.
func (p *story) addHooks() {
	p.holdHooks(heldHook)
	p.run("hook add --event link.created --format slack", hookOrigin+"/chat")
	p.HookSecret = p.run("hook add", hookOrigin+heldHook)
	p.run("add example.com/news --slug news --expires 2126-01-01")
	p.run("edit news --title News")
	p.run("edit news ana --add-tag work")
	p.Queued = []api.EventType{api.LinkCreated, api.LinkChanged, api.BulkChanged}
	testbed.Eventually(p.t, "the first hook has a delivery", func() bool { return strings.Contains(p.call(200, "GET", "/hooks", ""), "event_id") })
}

func (p *story) visitLinks(referrer string) {
	from := func(country string) map[string]string {
		return map[string]string{"Country": country, "Referer": "https://" + referrer + "/"}
	}
	const site = "https://example.com"
	p.visits = []exchange{
		{request: request{Path: "/guide/intro?utm_source=flyer", Header: from("DE")}, Status: 307, Location: site + "/manual/intro?utm_source=flyer"},
		{request: request{Path: "/docs", Header: from("AT")}, Status: 307, Location: site + "/at"},
		{request: request{Path: "/manual", Header: from("FR")}, Status: 403},
		{request: request{Path: "/docs", Host: secondHost}, Status: 301, Location: "https://example.org/other"},
		{request: request{Path: pathOf(p.run("add example.com/generated"))}, Status: 301, Location: site + "/generated"},
		{request: request{Path: "/all-b", Header: from("DE")}, Status: 302, Location: site + "/b"},
		{request: request{Path: "/issue/7/open"}, Status: 301, Location: site + "/issues/7?q=open"},
		{request: request{Path: "/party"}, Status: 301, Location: site + "/party"},
		{request: request{Path: "/party", Header: map[string]string{"User-Agent": "Slackbot-LinkExpanding 1.0"}}, Status: 200, Phrase: "Tonight"},
		{request: request{Path: "/once"}, Status: 302, Location: site + "/too-late"},
		{request: request{Path: "/later"}, Status: 302, Location: site + "/too-early"},
		{request: request{Path: "/dead"}, Status: 302, Location: site + "/spare"},
		{request: request{Path: "/locked", Method: http.MethodPost, Body: "password=sesame"}, Status: 303, Location: site + "/secret"},
		{request: request{Path: "/ü/🎉"}, Status: 301, Location: site + "/left"},
		{request: request{Path: "/PAGE-7"}, Status: 301, Location: site + "/new/7"},
		{request: request{Path: "/gone"}, Status: 410},
		{request: request{Path: "/erased"}, Status: 410},
		{request: request{Path: pathOf(p.run("share manual"))}, Status: 200, Phrase: "/manual"},
	}
	for _, visit := range p.visits {
		if difference := visit.difference(p.send(visit.request)); difference != "" {
			p.t.Errorf("%s: %s", visit.Path, difference)
		}
	}
}

func (p *story) recordAnswers() {
	day := func(offset int) string { return time.Now().UTC().AddDate(0, 0, offset).Format(time.DateOnly) }
	period := "?interval=day&tz=UTC&from=" + day(-1) + "&to=" + day(1)
	for _, path := range []string{
		"/hooks",          // It comes first, since the request that is held will time out.
		"/stats" + period, // This one stores the clicks that are still in memory.
		"/stats" + period + "&tag=work&source=flyer", "/links/manual/stats" + period + "&country=AT", "/links/all-b/stats" + period,
		"/links?state=all&sort=oldest&limit=100", "/links?q=k%C3%A4the", "/links?q=sound+page", "/links?owner=ana", "/links?owner=ben",
		"/links?tag=work", "/links?check=dead", "/links?check=moved", "/tags",
		"/links?sort=clicks&limit=2", "/links?sort=title&limit=2", "/links?sort=-url&tag=blog&limit=2",
		"/links/manual/history", "/links/party/history", "/links/page-2/history", "/links/erased/history", "/links/manual/share",
		"/audit?limit=100", "/bulk/" + p.Bulk, "/users", "/keys",
	} {
		answered := decode[any](p.call(200, "GET", path, ""))
		// To ask uses a key, and a cursor need not outlast its version.
		dropField(answered, "last_used_at")
		dropField(answered, "next")
		p.Exchanges = append(p.Exchanges, exchange{request: apiRequest(p.AdminKey, "GET", path, ""), Status: 200, JSON: answered})
	}
	p.Exchanges = append(p.Exchanges, p.visits...)
}
