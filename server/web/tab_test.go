package web_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"shorten/internal/testbed"
)

// A tab is a page of a real Chromium.
type tab struct {
	t   *testing.T
	ctx context.Context

	mu      sync.Mutex
	console []chromedp.ConsoleMessage
}

func openTab(t *testing.T, more ...chromedp.ExecAllocatorOption) *tab {
	t.Helper()
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(testbed.Need(t, "chromium")), chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun,
		chromedp.UserAgent(testbed.BrowserAgent), chromedp.WindowSize(1280, 900),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	}
	for _, flag := range []string{
		"disable-quic", "disable-background-networking", "disable-component-update", "disable-sync", "disable-dev-shm-usage", "no-proxy-server",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := context.WithTimeout(context.Background(), 4*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, append(options, more...)...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	b := &tab{t: t, ctx: ctx}
	messages := chromedp.Console(ctx)
	go func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			b.mu.Lock()
			b.console = append(b.console, message)
			b.mu.Unlock()
		}
	}()
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, steps...))
}

func (b *tab) open(url string) {
	b.t.Helper()
	b.do(chromedp.Navigate(url))
}

// leave does something that loads another page, and waits for that.
func (b *tab) leave(step chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx, step)
	must(b.t, err)
}

// back presses Back. The back/forward cache loads nothing, so there is no event to wait for.
func (b *tab) back() {
	b.t.Helper()
	b.backBy(1)
}

func (b *tab) backBy(pages int64) {
	b.t.Helper()
	history, err := chromedp.Run(b.ctx, chromedp.NavigationEntries())
	must(b.t, err)
	previous := history.Entries[history.CurrentIndex-pages]
	_, err = chromedp.Call(b.ctx, page.NavigateToHistoryEntry, page.NavigateToHistoryEntryParams{EntryID: previous.ID})
	must(b.t, err)
	b.await("location.href == " + strconv.Quote(previous.URL))
}

// press clicks a button that loads another page. Unlike leave, it works on a page
// from the back/forward cache, of which chromedp has lost track.
func (b *tab) press(selector string) {
	b.t.Helper()
	_, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("window.left = true; "+element(selector)+".click(); true"))
	must(b.t, err)
	b.await("!window.left")
}

// allowScripts lets the pages' own scripts run, or not. Those of the test always do.
func (b *tab) allowScripts(allowed bool) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: !allowed})
	must(b.t, err)
}

func (b *tab) signIn(s *site) {
	b.t.Helper()
	b.open(s.ticket())
	b.leave(click("#sign-in"))
}

func (b *tab) choose(selector, content string) {
	b.t.Helper()
	file := filepath.Join(b.t.TempDir(), "links.csv")
	must(b.t, os.WriteFile(file, []byte(content), 0o600))
	b.do(chromedp.SetUploadFiles(chromedp.CSS(selector), []string{file}))
}

// startElsewhere returns the address of a site that links can lead to.
func startElsewhere(t *testing.T) string {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<!doctype html><title>Elsewhere</title><p>%s from %q", r.Method, r.Referer())
	}))
	t.Cleanup(elsewhere.Close)
	return elsewhere.URL
}

func click(selector string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS(selector))
}

func keys(selector, typed string) chromedp.Action[chromedp.Void] {
	return chromedp.SendKeys(chromedp.CSS(selector), typed)
}

func (b *tab) eval(expression string) string {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("(async () => String(await ("+expression+")))()", chromedp.EvalAwaitPromise))
	must(b.t, err)
	return result
}

func element(selector string) string {
	return "document.querySelector(" + strconv.Quote(selector) + ")"
}

func (b *tab) text(selector string) string {
	b.t.Helper()
	return b.eval(element(selector) + ".textContent")
}

func (b *tab) fill(selector, value string) {
	b.t.Helper()
	b.eval(element(selector) + ".value = " + strconv.Quote(value))
}

// await keeps asking while a page is replaced, which is an error for a moment.
func (b *tab) await(condition string) {
	b.t.Helper()
	testbed.Eventually(b.t, condition, func() bool {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("document.readyState == 'complete' && !!("+condition+")"))
		return err == nil && holds
	})
}

// complaints returns the console's warnings and errors since the last call.
func (b *tab) complaints() (texts []string) {
	b.t.Helper()
	const mark = "all is read"
	b.eval("console.log('" + mark + "')")
	testbed.Eventually(b.t, "the console is read", func() bool {
		b.mu.Lock()
		defer b.mu.Unlock()
		for len(b.console) > 0 {
			message := b.console[0]
			if b.console = b.console[1:]; message.Text == mark {
				return true
			}
			if message.Type != "debug" && message.Type != "info" {
				texts = append(texts, message.Text)
			}
		}
		return false
	})
	return texts
}
