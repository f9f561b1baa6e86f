package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"shorten/internal/testbed"
)

func TestADoubleClickDoesItsWorkOnce(t *testing.T) {
	f, elsewhere, b := startFront(t), startElsewhere(t), openTab(t)
	_, err := chromedp.Call(b.ctx, page.SetBypassCSP, page.SetBypassCSPParams{Enabled: true}) // for the request to /held
	must(t, err)
	doubleClick := func(selector, then string) {
		t.Helper()
		before := f.posts.Load()
		f.delayNextAnswer()
		// A page that is being left answers no more commands, so it is told both clicks at once.
		b.eval("void setTimeout(() => { const button = " + element(selector) + "; fetch('/held').then(() => button.click()); button.click() }, 100)")
		testbed.Eventually(t, "the form is sent twice", func() bool { return f.posts.Load() == before+2 })
		b.await(then)
	}

	b.open(f.ticket())
	doubleClick("#sign-in", element("#sign-out"))

	b.fill("#url", elsewhere+"/once")
	b.fill("#slug", "once")
	b.fill("#max_clicks", "1")
	doubleClick(".paste button", element("#made")+"?.textContent == 'Your link is ready'")
	b.fill("#url", elsewhere+"/locked")
	b.fill("#password", "sesame")
	b.fill("#max_clicks", "5")
	doubleClick(".paste button", element("#short-url")+"?.href.endsWith('/once') === false")
	locked := strings.TrimPrefix(b.eval(element("#short-url")+".href"), f.URL+"/")
	equal(t, "links", len(f.codes()), 2)

	b.open(f.URL + "/once")
	doubleClick("button", "location.href == '"+elsewhere+"/once'")
	b.open(f.URL + "/" + locked)
	b.fill("#password", "sesame")
	doubleClick("button", "location.href == '"+elsewhere+"/locked'")
	equal(t, "clicks", []int64{f.clicks("once"), f.clicks(locked)}, []int64{1, 1})

	b.open(f.URL + "/-/link?code=once")
	doubleClick("[value=delete]", element(".notice")+"?.textContent.startsWith('Deleted.')")

	b.open(f.URL + "/-/settings")
	b.fill("#name", "phone")
	doubleClick(".inline button", element("#secret"))
	f.signIn(b.text("#secret"))
}

func TestFormsSentAtOnceShareOneResult(t *testing.T) {
	f := startFront(t)
	admin := f.signIn(f.Admin)
	form := filledIn(admin.get("/").one("id", "create"))
	form.Set("url", "https://example.com/")
	form.Set("reuse", "off")
	var answers [8]string
	var requests sync.WaitGroup
	for i := range answers {
		requests.Go(func() {
			answers[i] = f.Do(http.MethodPost, "/-/new", form.Encode(), "Cookie", "shorten_session="+admin.cookies["shorten_session"]).Location()
		})
	}
	requests.Wait()
	equal(t, "links", len(f.codes()), 1)
	for _, location := range answers {
		admin.get(location).want(http.StatusOK, "Your link is ready", f.codes()[0])
	}

	token := value(admin.get("/-/import").one("name", "once"), "value")
	for range 2 {
		admin.upload("once", token, "file", "code,url\na,https://example.com/a\n").want(http.StatusOK, "1new")
	}
	admin.upload("once", token, "file", "code,url\nb,https://example.com/b\n").want(http.StatusOK, "1new")
	equal(t, "links after two files", len(f.codes()), 3)
}

func TestOnlyTheSameFormPassesAGateAgain(t *testing.T) {
	f := startFront(t)
	for _, slug := range []string{"once", "other"} {
		f.Add(`{"slug": "` + slug + `", "url": "https://example.com/", "max_clicks": 1, "password": "open sesame&once=1"}`)
	}
	password := "password=" + url.QueryEscape("open sesame&once=1")
	mine, theirs := f.visitor().get("/once"), f.visitor().get("/once")
	passed := mine.submit("Continue", "password", "open sesame&once=1").want(http.StatusSeeOther)
	equal(t, "sent again", mine.do(http.MethodPost, "/once", passed.sent).Location(), "https://example.com/")
	theirs.submit("Continue", "password", "open sesame&once=1").want(http.StatusGone)
	if wrong := mine.submit("Continue", "password", "guess"); wrong.Location() != "" {
		t.Errorf("a wrong password leads to %s", wrong.Location())
	}
	equal(t, "another program", f.Do(http.MethodPost, "/once", passed.sent).Status, http.StatusGone)
	equal(t, "clicks", f.clicks("once"), 1)

	equal(t, "curl", f.Do(http.MethodPost, "/other", password).Status, http.StatusSeeOther)
	equal(t, "curl again", f.Do(http.MethodPost, "/other", password).Status, http.StatusGone)
	mine.do(http.MethodPost, "/other", passed.sent).want(http.StatusGone)
}
