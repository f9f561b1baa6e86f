package web_test

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"shorten/internal/api"
	"shorten/internal/sso"
	"shorten/internal/testbed"
)

var screenshots = flag.String("screenshots", "", "a folder for a picture of each page that TestAccessibility checks")

// faults lists what axe-core finds, and a page that is wider than its window.
const faults = `axe.run().then(({ violations }) => [
	...violations.flatMap((rule) => rule.nodes.map((node) => rule.id + ": " + node.html + " " + node.failureSummary)),
	...(document.documentElement.scrollWidth > document.documentElement.clientWidth ? ["too wide"] : []),
].join("\n"))`

func TestAccessibility(t *testing.T) {
	axe, err := os.ReadFile(filepath.Join(testbed.InstallNPM(t, "testdata"), "node_modules", "axe-core", "axe.min.js"))
	must(t, err)
	options, destinations := withDestinations(t, hosted("http://127.0.0.1:{port}"))
	s, b := start(t, options), openLocalhostTab(t)
	check := func(name string) {
		t.Helper()
		b.eval("document.querySelectorAll('.fold').forEach((fold) => (fold.open = true))")
		_, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](string(axe)+"\n;axe.version"))
		must(t, err)
		for scheme, width := range map[string]int64{"light": 1280, "dark": 360} {
			b.do(chromedp.EmulateViewport(width, 800))
			_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
			})
			must(t, err)
			equal(t, fmt.Sprintf("faults of %s, %s and %d wide", name, scheme, width), b.eval(faults), "")
			if *screenshots != "" {
				picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
				must(t, err)
				must(t, os.WriteFile(filepath.Join(*screenshots, name+"-"+scheme+".png"), picture, 0o600))
			}
		}
	}
	visit := func(name, path string) {
		t.Helper()
		b.open(s.URL + path)
		check(name)
	}

	visit("login", "/-/login")
	visit("ticket", strings.TrimPrefix(s.ticket(), s.URL))
	b.leave(click("#sign-in"))
	visit("empty", "/-/links")

	long := strings.Repeat("w", 100)
	for i := range 30 {
		s.Add(fmt.Sprintf(`{"url": "https://example.com/%d", "tags": ["news"]}`, i))
	}
	s.Add(fmt.Sprintf(`{"slug": %[1]q, "title": %[1]q, "tags": [%[1]q], "url": "https://example.com/%[1]s"}`, long))
	s.Add(`{"slug": "once", "url": "https://example.com/", "max_clicks": 1}`)
	s.Add(`{"slug": "locked", "url": "https://example.com/", "password": "sesame",
		"rules": [{"os": ["ios"], "url": "https://example.com/app"}, {"device": ["tv"], "deny": true}]}`)
	s.Visit("/" + long)

	b.open(s.URL + "/-/new?url=example.com")
	b.fill("#expires_at", "2099-01-01T00:00")
	b.leave(click(".paste button"))
	check("made")
	b.leave(keys("#url", "not a url"+kb.Enter))
	check("refused")

	b.open(s.URL + "/-/links")
	b.leave(click("[rel=next]"))
	b.do(click("[name=link]"))
	check("list")
	b.do(click("[name=matching]"))
	b.leave(keys("[name=tags]", "all"+kb.Enter))
	check("dry run")
	b.leave(keys("#confirm", kb.Enter))
	check("list after a bulk change")
	b.leave(click("#last-bulk"))
	check("bulk")
	visit("replace", "/-/replace")
	visit("long", "/-/link?code="+long)

	b.open(s.URL + "/-/edit?code=locked")
	s.API(http.MethodPatch, "/links/locked", `{"title": "Theirs", "url": "https://example.com/theirs"}`)
	b.fill("#slug", "renamed")
	b.leave(keys("#title", "Mine"+kb.Enter))
	check("conflict")
	b.leave(keys("#title", kb.Enter))
	b.do(click("#undo summary"))
	check("undo")
	b.leave(keys("[value=delete]", kb.Enter))
	check("deleted")
	b.leave(keys("[value=restore]", kb.Enter))

	b.open(s.URL + "/-/settings")
	b.leave(keys("#name", "phone"+kb.Enter))
	check("settings")
	b.open(s.URL + "/-/sessions")
	b.leave(click("#another"))
	check("sessions")
	b.open(s.URL + "/-/users")
	b.leave(keys("#name", "ana"+kb.Enter))
	s.API(http.MethodPost, "/keys", `{"name": "laptop", "user": "ana"}`)
	b.leave(click("[value=invite]"))
	check("user")
	visit("users", "/-/users?q=a")
	s.API(http.MethodPatch, "/links/once", `{"owner": "ana"}`)
	visit("owners", "/-/links")
	b.open(s.URL + "/-/link?code=once")
	b.do(click("#give summary"))
	check("give")
	b.open(s.URL + "/-/hooks")
	b.leave(keys("#url", "http://"+testbed.FreeAddress(t)+kb.Enter))
	check("new-hook")
	b.leave(click("[name=test]"))
	check("hooks")
	b.open(s.URL + "/-/import")
	b.choose("#file", "code,url,clicks,colour\na,https://example.com/a,7,red\nb,not a url,0,\nc,https://example.com/c,many,\n")
	b.do(click("#dry_run"), keys("#import .foot button", kb.Enter))
	b.await(element("#again"))
	check("import")
	b.do(keys("#again button", kb.Enter))
	b.await(element("#report h2") + ".textContent == 'Imported'")
	s.addChecked(destinations)
	s.API(http.MethodPost, "/checks", `{"tag": "checked"}`)
	visit("checks", "/-/checks?moves")
	visit("checked-list", "/-/links?tag=checked")
	visit("checked-link", "/-/link?code=gone")
	visit("overview", "/-/overview")
	visit("problem", "/-/link?code=none")

	visit("unknown", "/none")
	visit("preview", "/"+long+"+")
	visit("once", "/once")
	b.open(s.URL + "/locked")
	b.leave(keys("#password", "barley"+kb.Enter))
	check("password")

	shared, err := s.Share(t.Context(), s.Owner, api.Ref{Code: long})
	must(t, err)
	visit("sharing", "/-/link?code="+long)
	b.open(shared.URL)
	check("shared")

	named, base := startBehindBalancer(t, sso.Config{Issuer: "http://" + testbed.FreeAddress(t), ClientID: "unused"})
	b.open(base + "/-/login")
	check("login-every-way")
	b.addAuthenticator()
	b.signIn(named)
	b.open(base + "/-/passkeys")
	b.leave(keys("#name", "laptop"+kb.Enter))
	check("passkeys")
}
