//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

func (b *bench) pagesOnFile() {
	d := b.realisticDataset(b.links)
	scan := cursorScan(d.db)
	b.timePages(d.db, d.codes, scan)
}

// timePages times every route and page that answers at once, on realistic links in a file
// or a database. The yardstick is a bare cursor scan of a file with the same links.
func (b *bench) timePages(db string, codes []string, scan time.Duration) {
	p := b.serveWithKey(db)
	cookie := b.sessionCookie(p, db)
	report("a bare cursor scan", "%s", ms(scan))
	timeTask := func(name string, task func()) {
		took := sample(task)
		fmt.Printf("  %-58.58s %6.2fx the scan  %v\n", name, float64(took.median())/float64(scan), took)
	}
	timePage := func(name, path string) {
		timeTask(name, func() { p.get(path, "Accept", "text/html", "Cookie", cookie) })
	}
	for _, path := range slices.Concat(listPaths(), otherPaths(url.PathEscape(codes[len(codes)/2]))) {
		name, _ := url.PathUnescape(path)
		timePage(name, path)
	}
	for _, filter := range []string{"top", "last", "rand"} {
		timePage("YOURLS's stats, "+filter, "/yourls-api.php?action=stats&limit=10&format=json&filter="+filter+"&signature="+p.key)
	}
	for _, sort := range store.Sorts() {
		timePage("a page in the middle, by "+string(sort), "/api/v1/links?sort="+string(sort)+"&cursor="+p.middleCursor(sort, len(codes)))
	}
	name := fmt.Sprint("new", time.Now().UnixNano())
	newcomer := &process{url: p.url, key: strings.TrimSpace(run(exec.Command(b.program, "--db", db, "key", "add", name)))}
	for _, path := range []string{"/api/v1/links", "/api/v1/tags", "/api/v1/stats"} {
		timeTask(path+", for a new create key", func() { newcomer.get(path) })
	}
	report("private memory, peak", "%s", megabytes(p.peak.Load()))
}

// middleCursor returns a cursor that lies near the middle of an order. It comes from the
// list of a tag that about a hundred links have.
func (p *process) middleCursor(sort store.Sort, links int) string {
	var page api.LinkPage
	tag := url.QueryEscape(realisticTag(min(links/1000, realisticTags-1)))
	body := p.fetch(http.MethodGet, "/api/v1/links?limit=50&sort="+string(sort)+"&tag="+tag, "").Body
	defer body.Close()
	check(json.NewDecoder(body).Decode(&page))
	return page.Next
}

func listPaths() []string {
	paths := []string{"/api/v1/links", "/-/links"}
	for _, sort := range store.Sorts() {
		paths = append(paths, "/api/v1/links?sort="+string(sort), "/api/v1/links?sort=-"+string(sort))
	}
	common, rare := url.QueryEscape(realisticTag(0)), url.QueryEscape(realisticTag(realisticTags-1))
	for _, filter := range []string{
		"q=unicorn", "q=zq-", "q=" + url.QueryEscape("единорог"), "q=" + url.QueryEscape("猫"), "q=example.org/recipes",
		"q=" + alphabetOf(15).word(0), "q=" + alphabetOf(15).word(40_000), "q=" + url.QueryEscape(alphabetOf(1).word(5000)),
		"tag=" + common, "tag=" + rare, "tag=none", "state=expired", "state=deleted", "check=dead",
		"sort=title&tag=" + common, "sort=title&tag=" + rare, "sort=clicks&tag=" + rare, "sort=url&q=" + alphabetOf(15).word(0),
	} {
		paths = append(paths, "/api/v1/links?"+filter)
	}
	paths = append(paths, "/-/links?sort=title", "/-/links?sort=clicks", "/-/links?q=unicorn", "/-/links?tag="+rare)
	for _, query := range []string{
		"", "orderBy=visits-DESC", "orderBy=nonBotVisits-DESC", "orderBy=title-ASC", "page=50",
		"page=5000", "searchTerm=unicorn", "tags[]=" + common, "tags[]=" + rare, "excludePastValidUntil=true",
	} {
		paths = append(paths, "/rest/v3/short-urls?"+query)
	}
	return paths
}

func otherPaths(code string) []string {
	common, rare := url.QueryEscape(realisticTag(0)), url.QueryEscape(realisticTag(realisticTags-1))
	link := "/api/v1/links/" + code
	return []string{
		"/api/v1/tags", "/-/tags", "/rest/v3/tags", "/rest/v3/tags/stats?itemsPerPage=20", "/rest/v3/visits",
		link, link + "/history", link + "/stats", link + "/qr.png", "/api/v1/audit", "/api/v1/keys", "/api/v1/users", "/api/v1/hooks",
		"/api/v1/stats", "/api/v1/stats?country=DE", "/api/v1/stats?tag=" + common, "/api/v1/stats?tag=" + rare,
		"/", "/-/link?code=" + code, "/-/edit?code=" + code, "/-/overview", "/-/checks", "/-/replace", "/-/import",
		"/-/settings", "/-/users", "/-/hooks", "/-/sessions", "/-/metrics",
	}
}

// timings are the times of one task, from the shortest to the longest.
type timings []time.Duration

// sample times a task at least three times, and more often if it is quick.
func sample(task func()) (took timings) {
	const fewest, most, enough = 3, 41, 200 * time.Millisecond
	task() // This one brings the data into the caches.
	for start := time.Now(); len(took) < fewest || len(took) < most && time.Since(start) < enough; {
		took = append(took, timed(task))
	}
	slices.Sort(took)
	return took
}

func (t timings) median() time.Duration { return t[len(t)/2] }

func (t timings) String() string {
	return fmt.Sprintf("%s (%.2f to %.2f)", ms(t.median()), t[0].Seconds()*1000, t[len(t)-1].Seconds()*1000)
}
