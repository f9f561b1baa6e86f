package guides_test

import (
	"image/png"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"

	"shorten/deploy/internal/deploytest"
	"shorten/internal/testbed"
)

func testMovingIn(r *reader) {
	dump := deploytest.Read(r.t, "../../internal/transfer/testdata/yourls-mysqldump.sql")
	file := deploytest.Write(r.t, filepath.Join(r.home, "clone/links.sql"), dump)
	r.next()
	r.expectStatus("docs", http.StatusNotFound)

	r.next()
	r.expectText(r.run("shorten show Ab3xZ"), "1234")
	r.expectRedirect("docs", "https://example.com/docs?a=1&b=two+words#intro")
	r.expectRedirect("ab3xz", "https://example.org/wiki/K%C3%A4the_(artist)")

	deploytest.Write(r.t, file, strings.Replace(dump, "VALUES ", "VALUES ('late','https://example.com/late','','2026-01-01 00:00:00','',0),", 1))
	r.expectText(r.next(), "1 added, 5 there already, 0 failed")
	r.expectRedirect("late", "https://example.com/late")
}

// scan returns the short link's code from a picture in the clone, which must be large enough to print.
func (r *reader) scan(name string) string {
	r.t.Helper()
	picture, err := png.Decode(strings.NewReader(deploytest.Read(r.t, filepath.Join(r.home, "clone", name))))
	deploytest.Must(r.t, err)
	deploytest.Expect(r.t, "the width of "+name, picture.Bounds().Dx(), 2400)
	bitmap, err := gozxing.NewBinaryBitmapFromImage(picture)
	deploytest.Must(r.t, err)
	result, err := qrcode.NewQRCodeReader().Decode(bitmap, nil)
	deploytest.Must(r.t, err)
	return strings.TrimPrefix(result.GetText(), site+"/")
}

func testPrintedCode(r *reader) {
	r.next()
	code := r.scan("menu.png")
	r.expectRedirect(code, "https://example.com/menu-summer.pdf")
	// A phone that kept the redirect would miss the edit.
	r.expectText(strings.ToLower(r.run("curl -sI "+site+"/"+code)), "cache-control: no-cache")
	r.next()
	r.expectRedirect(code, "https://example.com/menu-winter.pdf")
	r.next()
	r.expectRedirect(code, "https://example.com/menu-summer.pdf")
}

func testFlyers(r *reader) {
	r.next()
	for picture, visits := range map[string]int{"flyer.png": 12, "poster.png": 3} {
		code := r.scan(picture)
		for range visits {
			r.expectRedirect(code, "https://example.com/fair")
		}
		r.Get(site+"/"+code, "User-Agent: Slackbot-LinkExpanding 1.0")
	}
	r.expectText(r.next(), "15 clicks", "2 by bots")
}

func testMovedSite(r *reader) {
	const before, after = "https://old.example.com/2026/hello?lang=en", "https://example.com/blog/2026/hello?lang=en"
	r.run("shorten add '" + before + "' --slug hello")
	r.next()
	r.expectRedirect("hello", before)

	undo := regexp.MustCompile(`shorten undo --bulk \w+`).FindString(r.next())
	r.expectRedirect("hello", after)
	r.expectRedirect("page", "https://example.com/a/long/page")

	r.fillIn("shorten undo --bulk 4f0c9a1be273", undo)
	r.next()
	r.expectRedirect("hello", before)
}

func testDeadLinks(r *reader) {
	pages := http.NewServeMux()
	pages.Handle("/jobs", http.RedirectHandler("/careers", http.StatusMovedPermanently))
	for _, path := range []string{"/a/long/page", "/careers", "/reports/2025"} {
		pages.HandleFunc(path, func(http.ResponseWriter, *http.Request) {})
	}
	serveDestinations(r.t, pages)
	r.run(`shorten add https://example.com/jobs --slug jobs
		shorten add https://example.com/2025.pdf --slug report`)

	r.nextFailing("shorten check")
	r.expectRedirect("jobs", "https://example.com/jobs")
	r.nextFailing("shorten check --follow-moves")
	r.expectRedirect("jobs", "https://example.com/careers")
	r.expectRedirect("report", "https://example.com/2025.pdf")

	r.next()
	archived := regexp.MustCompile(`^https://web\.archive\.org/web/\d+/https://example\.com/2025\.pdf$`)
	testbed.Eventually(r.t, "the server finds the link dead by itself", func() bool {
		return archived.MatchString(r.Get(site + "/report").Location)
	})
	r.expectText(r.next(), "https://example.com/2025.pdf")
	r.expectRedirect("report", "https://example.com/reports/2025")
}

func testGit(r *reader) {
	r.run("for code in removed deleted; do shorten add https://example.com/$code --slug $code; done")
	r.next()
	r.expectRedirect("page", "https://example.com/a/long/page")
	r.run("shorten export --format csv --no-clicks | cmp - links.csv")

	// These are the edits of a text editor, which knows nothing of columns.
	r.run(`sed -i -e 's|example.com/a/long/page|example.com/other|' -e '/^deleted,/s/,0,0,,/,0,0,deleted,/' -e '/^removed,/d' links.csv`)
	r.next()
	r.expectRedirect("page", "https://example.com/other")
	r.expectRedirect("removed", "https://example.com/removed")
	r.expectStatus("deleted", http.StatusGone)

	r.next()
	r.expectRedirect("new", "https://example.com/new")
	r.expectText(r.run("git show HEAD:links.csv"), "https://example.com/new", "https://example.com/other")
	deploytest.Expect(r.t, "commits, and uncommitted files", r.run("git rev-list --count HEAD; git status --short"), "3")
}
