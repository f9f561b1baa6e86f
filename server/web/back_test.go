package web_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"shorten/server/servertest"
	"shorten/store"
)

func TestBack(t *testing.T) {
	for name, option := range map[string]chromedp.ExecAllocatorOption{
		"with the cache":    chromedp.Flag("enable-features", "BackForwardCache,CacheControlNoStoreEnterBackForwardCache:level/restore-unless-cookie-change"),
		"without the cache": chromedp.Flag("disable-features", "BackForwardCache"),
	} {
		t.Run(name, func(t *testing.T) {
			b := openTab(t, option)
			for _, scripts := range []bool{true, false} {
				t.Run(fmt.Sprint("scripts ", scripts), func(t *testing.T) {
					b.t = t
					b.allowScripts(scripts)
					testBack(t, b, name == "with the cache", scripts)
					testBackToANewLink(t, b, name == "with the cache", scripts)
				})
			}
		})
	}
}

func testBack(t *testing.T, b *tab, cached, scripts bool) {
	s, elsewhere := start(t, servertest.Options{}), startElsewhere(t)
	for _, slug := range []string{"a", "b", "c", "d"} {
		s.Add(fmt.Sprintf(`{"slug": %q, "url": "https://example.com/right"}`, slug))
	}
	b.signIn(s)
	// Only the cache brings a marked page back, and app.js then loads it anew.
	sendAndGoBack := func(button string, meanwhile func()) {
		t.Helper()
		b.eval("window.marked = true")
		b.press(button)
		meanwhile()
		b.back()
		b.await(fmt.Sprintf("!!window.marked == %v", cached && !scripts))
	}

	b.open(s.URL + "/-/edit?code=a")
	b.fill("#url", "https://example.com/wrong")
	sendAndGoBack("#save", func() {})
	b.fill("#url", "https://example.com/right")
	b.press("#save")
	if cached && !scripts {
		equal(t, "conflict", b.text(".conflicts td"), "https://example.com/wrong")
		b.press("#save")
	}
	equal(t, "corrected destination", s.link("a").URL, "https://example.com/right")

	b.open(s.URL + "/-/edit?code=a")
	b.fill("#tags", "x")
	sendAndGoBack("#save", func() {
		s.API(http.MethodPatch, "/links/a", `{"password": "sesame", "forward_query": true, "redirect_status": 307, "rules": [{"os": ["ios"], "deny": true}]}`)
	})
	want := s.link("a")
	b.fill("#title", "New")
	b.press("#save")
	got := s.link("a")
	want.Title, want.UpdatedAt, want.Version = "New", got.UpdatedAt, got.Version
	equal(t, "link after the other tab's change", got, want)

	b.open(s.URL + "/-/links")
	b.do(click("[aria-label='Select d']"), click("[aria-label='Select c']"))
	b.press("[value=delete]")
	b.press("#confirm")
	equal(t, "the ticked link", s.link("d").State, store.Deleted)
	b.backBy(2) // The dry run lies between.
	equal(t, "other links that are ticked", b.eval(`document.querySelectorAll("[aria-label='Select a']:checked, [aria-label='Select b']:checked").length`), "0")

	s.Add(`{"slug": "locked", "url": "` + elsewhere + `/page", "password": "sesame", "forward_query": true}`)
	b.open(s.URL + "/locked?a=1#part")
	b.leave(keys("#password", "barley"+kb.Enter))
	b.leave(keys("#password", "sesame"+kb.Enter))
	equal(t, "destination", b.eval("location.href"), elsewhere+"/page?a=1#part")
	b.back()
	b.fill("#password", "sesame")
	b.press("button")
	equal(t, "destination after Back", b.eval("location.href"), elsewhere+"/page?a=1#part")
}

func testBackToANewLink(t *testing.T, b *tab, cached, scripts bool) {
	s := start(t, servertest.Options{})
	b.signIn(s)
	shorten := func() string {
		t.Helper()
		b.fill("#url", "https://example.com/")
		b.fill("#max_clicks", "1")
		b.press(".paste button")
		return b.eval(element("#short-url") + ".pathname")
	}
	b.open(s.URL + "/")
	first := shorten()
	equal(t, "the one visit", s.Do(http.MethodPost, first, "").Status, http.StatusSeeOther)
	b.back()
	second := shorten()
	if cached && !scripts {
		equal(t, "earlier result", []string{second, b.text("#made")}, []string{first, "This link is used up"})
		b.press("#repeated a")
		second = shorten()
	}
	equal(t, "heading", b.text("#made"), "Your link is ready")
	equal(t, "a visit to the second link", s.Do(http.MethodPost, second, "").Status, http.StatusSeeOther)
}
