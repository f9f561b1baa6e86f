package web_test

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"shorten/internal/testbed"
)

// stallNextImport passes on an import's page up to its first line of progress.
// The connection breaks when the returned function is called.
func (f *front) stallNextImport() (breakOff func()) {
	broken := make(chan struct{})
	f.tamper.Store(new(func(answer *http.Response) error {
		whole := bufio.NewReader(answer.Body)
		reader, writer := io.Pipe()
		answer.Body = reader
		go func() {
			for piece := ""; !strings.Contains(piece, "left out"); {
				var err error
				if piece, err = whole.ReadString('>'); err != nil {
					break
				}
				_, _ = io.WriteString(writer, piece)
			}
			select {
			case <-broken:
			case <-time.After(time.Minute):
			}
			writer.CloseWithError(io.ErrUnexpectedEOF)
		}()
		return nil
	}))
	return func() { close(broken) }
}

func TestImportInABrowser(t *testing.T) {
	f, b := startFront(t), openTab(t)
	b.signIn(f.site)
	shows := func(text string) { b.await("document.body.innerText.includes('" + text + "')") }

	t.Run("progress shows, and so does a lost connection", func(t *testing.T) {
		b.t = t
		b.open(f.URL + "/-/import")
		b.choose("#file", "code,url\na,https://example.com/a\n")
		breakOff := f.stallNextImport()
		b.do(click("#import .foot button"))
		shows("Working… 1 new")
		breakOff()
		shows("The connection was lost")
		b.do(click("#import .foot button"))
		b.await(element("#report strong") + "?.textContent == '1'")
	})
	t.Run("a large file stays chosen after an error and a dry run, and its left-out rows download", func(t *testing.T) {
		b.t = t
		downloads := t.TempDir()
		_, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: downloads})
		must(t, err)
		const badRows = 12_000 // Their list is longer than a URL may be.
		b.open(f.URL + "/-/import")
		b.choose("#file", "code,Whither\nb,https://example.com/b\n"+strings.Repeat(strings.Repeat("x", 150)+",not a url\n", badRows))
		b.fill("#column", "Whither")
		b.do(click("#dry_run"), click("#import .foot button"))
		b.await(element("#column[aria-invalid]"))
		b.fill("#column", "Whither=url")
		b.do(click("#import .foot button"))
		b.await(element("#again"))
		equal(t, "links after the dry run", f.codes(), []string{"a"})
		b.do(click("#again button"))
		b.await(element("#report h2") + ".textContent == 'Imported'")
		equal(t, "links", f.codes(), []string{"a", "b"})
		b.do(click("#left-out"))
		testbed.Eventually(t, "the download is whole", func() bool {
			rows, _ := os.ReadFile(filepath.Join(downloads, "left-out.csv"))
			return strings.Count(string(rows), "\n") == 1+badRows
		})
	})
	t.Run("without scripts, progress is painted, with advice for a lost connection", func(t *testing.T) {
		b.t = t
		b.allowScripts(false)
		b.open(f.URL + "/-/import")
		b.choose("#file", "code,url\nc,https://example.com/c\n")
		breakOff := f.stallNextImport()
		b.do(click("#import .foot button"))
		// The page never finishes loading, which await would wait for.
		isPainted := func() bool {
			holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`performance.getEntriesByName("first-contentful-paint").length > 0 &&
				/adds no link twice.*Working… 1 new/s.test(document.body.innerText)`))
			return err == nil && holds
		}
		testbed.Eventually(t, "progress is painted", isPainted)
		breakOff()
	})
}
