package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"shorten/server/servertest"
)

// TestBrowser is one sitting, since Chromium is slow to start. It runs below a sub-path.
func TestBrowser(t *testing.T) {
	elsewhere := startElsewhere(t)
	s := start(t, servertest.Options{BaseURLs: []string{"http://127.0.0.1:{port}/s"}})
	base := s.URL + "/s"
	b := openTab(t)
	_, err := chromedp.Call(b.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Kolkata"})
	must(t, err)
	for _, name := range []string{"clipboard-read", "clipboard-write"} {
		_, err = chromedp.CallBrowser(b.ctx, browser.SetPermission, browser.SetPermissionParams{
			Permission: &browser.PermissionDescriptor{Name: name}, Setting: browser.PermissionSettingGranted,
		})
		must(t, err)
	}
	step := func(name string, run func(*testing.T)) {
		if !t.Run(name, func(t *testing.T) {
			b.t, s.t = t, t
			run(t)
			equal(t, "console", b.complaints(), nil)
		}) {
			t.FailNow()
		}
	}

	step("sign in", func(t *testing.T) {
		b.open(s.ticket())
		b.leave(click("#sign-in"))
		equal(t, "page", b.eval("location.href"), base+"/-/new")
		equal(t, "referrer", b.eval("document.referrer"), s.URL+"/")
		equal(t, "cookies that a script sees", b.eval("document.cookie"), "shorten_zone="+b.eval("zone"))
	})
	var code string
	step("create and copy by keyboard", func(t *testing.T) {
		b.await("document.activeElement.id == 'url'")
		b.leave(chromedp.KeyEvent(elsewhere + "/first" + kb.Enter))
		b.await(element(".made img") + ".naturalWidth && document.activeElement.dataset.copy")
		b.do(chromedp.KeyEvent(kb.Enter))
		b.await(element(".copied"))
		code = s.codes()[0]
		equal(t, "clipboard", b.eval("navigator.clipboard.readText()"), base+"/"+code)
	})
	step("a browser that followed a 301 sees an edit and its undoing", func(t *testing.T) {
		equal(t, "status", s.Visit("/s/"+code).Status, http.StatusMovedPermanently)
		leadsTo := func(path string) {
			t.Helper()
			b.open(base + "/" + code)
			equal(t, "destination", b.eval("location.href"), elsewhere+path)
		}
		leadsTo("/first")
		b.open(base + "/-/link?code=" + code)
		b.leave(click("#edit"))
		b.fill("#url", elsewhere+"/second")
		b.leave(click("#save"))
		leadsTo("/second")
		b.open(base + "/-/link?code=" + code)
		b.do(click("#undo summary"))
		b.leave(click("#undo button"))
		leadsTo("/first")
	})
	step("the bookmarklet's form takes times in the browser's zone", func(t *testing.T) {
		b.open(base + "/-/new?title=Timed&url=" + elsewhere + "/locked")
		b.fill("#expires_at", "2099-06-01T12:00")
		b.fill("#password", "sesame")
		b.leave(keys("#slug", "timed"+kb.Enter))
		equal(t, "expiry", *s.link("timed").ExpiresAt, time.Date(2099, 6, 1, 6, 30, 0, 0, time.UTC))
		b.open(base + "/-/edit?code=timed")
		equal(t, "shown expiry", b.eval(element("#expires_at")+".value"), "2099-06-01T12:00")
	})
	step("a chart follows the browser to another zone", func(t *testing.T) {
		b.eval("document.cookie = 'shorten_zone=UTC; path=/s'")
		b.open(base + "/-/overview")
		b.await(element(".dates span") + "?.textContent.includes('Asia/')")
	})
	step("the preview passes a fragment on", func(t *testing.T) {
		s.Add(`{"slug": "previewed", "url": "` + elsewhere + `/page", "forward_query": true}`)
		b.open(base + "/previewed+?a=1#part")
		b.leave(click("button"))
		equal(t, "destination", b.eval("location.href"), elsewhere+"/page?a=1#part")
		s.API("DELETE", "/links/previewed", "")
	})
	step("password", func(t *testing.T) {
		b.open(base + "/timed")
		b.leave(keys("#password", "barley"+kb.Enter))
		equal(t, "error", b.text(".error"), "That is not the password.")
		if complaints := b.complaints(); len(complaints) != 1 || !strings.Contains(complaints[0], "403") {
			t.Errorf("the console has %q, not just the refusal", complaints)
		}
		b.leave(keys("#password", "sesame"+kb.Enter))
		equal(t, "destination", b.eval("location.href"), elsewhere+"/locked")
		equal(t, "request", b.text("p"), `GET from ""`)
	})
	step("search as typed, and tag several", func(t *testing.T) {
		b.open(base + "/-/links")
		b.do(keys("#q", "timed"))
		b.await("location.search == '?q=timed' && document.querySelectorAll('.rows li').length == 1")
		b.open(base + "/-/links")
		b.do(click("[name=link]"), click("#all"))
		equal(t, "count", b.text("#ticked"), "2 selected")
		b.leave(keys("[name=tags]", "both"+kb.Enter))
		b.leave(keys("#confirm", kb.Enter))
		equal(t, "tags", append(s.link(code).Tags, s.link("timed").Tags...), []string{"both", "both"})
	})
	step("tag fields suggest the tags in use", func(t *testing.T) {
		b.open(base + "/-/edit?code=timed")
		b.fill("#tags", "")
		b.do(keys("#tags", "new, b"))
		b.await(element("#tags") + ".list?.options[0]?.value == 'new, both'")
	})
	step("half a date is pointed out, though it is folded away", func(t *testing.T) {
		for _, scripts := range []bool{false, true} {
			b.allowScripts(scripts)
			b.open(base + "/-/new?url=example.com")
			b.do(click("#create summary"), keys("#expires_at", "12"), click("#create summary"), click(".paste button"))
			b.await("document.activeElement.id == 'expires_at'")
		}
	})
	step("Enter saves, and presses no button of a rule", func(t *testing.T) {
		s.API(http.MethodPatch, "/links/timed", `{"rules": [{"os": ["ios"], "deny": true}]}`)
		b.open(base + "/-/edit?code=timed")
		b.leave(keys("#max_clicks", "9"+kb.Enter))
		equal(t, "limit and rules", []int{int(*s.link("timed").MaxClicks), len(s.link("timed").Rules)}, []int{9, 1})
	})
	step("a chart's values can be reached by keyboard", func(t *testing.T) {
		b.open(base + "/-/link?code=timed")
		b.do(keys(".ranges a:last-child", kb.Tab), chromedp.KeyEvent(kb.Enter), chromedp.KeyEvent(kb.Tab))
		b.await("/\\t1$/m.test(document.activeElement.querySelector('table')?.innerText)")
	})
	step("import", func(t *testing.T) {
		b.open(base + "/-/import")
		b.choose("#file", "code,url\nmoved,"+elsewhere+"/moved\n")
		b.do(click(".foot button"))
		b.await(element("#report"))
		equal(t, "report", b.text("#report h2"), "Imported")
		equal(t, "destination", s.link("moved").URL, elsewhere+"/moved")
	})
	step("sign out", func(t *testing.T) {
		b.open(base + "/-/links")
		b.leave(click("#sign-out"))
		b.open(base + "/-/links")
		equal(t, "heading", b.text("h1"), "Sign in")
	})
}
