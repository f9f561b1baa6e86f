package server_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"shorten/internal/api"
	"shorten/server/servertest"
)

func importFile(t *testing.T, s *servertest.Server, query, file string) api.ImportReport {
	t.Helper()
	return servertest.JSON[api.ImportReport](t, expect(t, s.API("POST", "/import"+query, file), 200))
}

func TestImportReportsRowsAndAddsNothingTwice(t *testing.T) {
	onEachEngine(t, testImportReportsRowsAndAddsNothingTwice)
}

func testImportReportsRowsAndAddsNothingTwice(t *testing.T, s *servertest.Server) {
	s.Add(`{"slug":"mine","url":"example.org"}`)
	s.Add(`{"slug":"gone","url":"example.org"}`)
	s.API("DELETE", "/links/gone", "")
	const file = `Short URL,Long URL,Clicks
https://old.example/a,https://example.com/a,"1,234"
https://old.example/mine,https://example.com/b,0
https://old.example/c,javascript:alert(1),0
https://old.example/a,https://example.com/other,0
https://old.example/gone,https://example.com/d,0
`
	want := api.ImportReport{Format: "CSV", DryRun: true, Created: 1, Failed: 4, Warnings: []api.RowProblem{}, Unused: []api.UnusedColumn{}, Done: true}
	got := importFile(t, s, "?dry_run=true", file)
	var lines []int
	for _, p := range got.Problems {
		lines = append(lines, p.Line)
	}
	equal(t, []int{3, 4, 5, 6}, lines)
	want.Problems = got.Problems
	equal(t, want, got)
	expect(t, s.Visit("/a"), 404)

	want.DryRun = false
	equal(t, want, importFile(t, s, "", file))
	want.Created, want.Unchanged = 0, 1
	equal(t, want, importFile(t, s, "", file))
	equal(t, 1234, linkOf(t, s.API("GET", "/links/a", "")).Clicks)
	leadsTo(t, s.Visit("/a"), 301, "https://example.com/a")
	leadsTo(t, s.Visit("/mine"), 301, "https://example.org")
	expect(t, s.API("POST", "/import", "code,url,created\na,example.com,03/04/2020\n"), 400, "date_order=dmy")
}

func TestListOfURLsIsImportedOnce(t *testing.T) { onEachEngine(t, testListOfURLsIsImportedOnce) }

func testListOfURLsIsImportedOnce(t *testing.T, s *servertest.Server) {
	var file strings.Builder
	for n := range 6000 { // more than one step
		fmt.Fprintf(&file, "https://example.com/%d\n", n%5500)
	}
	var got []int64
	for _, query := range []string{"?dry_run=1", "", "?dry_run=1", ""} {
		got = append(got, importFile(t, s, query, file.String()).Created)
	}
	equal(t, []int64{5500, 5500, 0, 0}, got)
}

func TestLockedLinksNeverComeInOpen(t *testing.T) {
	s := start(t)
	importFile(t, s, "", `{"data":[{"address":"locked","target":"https://example.com","password":true},
		{"address":"banned","target":"https://example.com","banned":true},
		{"target":"https://example.com/banned","banned":true},
		{"address":"spent","target":"https://example.com","visit_count":3,"max_clicks":3}]}`)
	leadsTo(t, s.Visit("/locked"), 200, "")
	for _, password := range []string{"", "!"} {
		expect(t, s.Do("POST", "/locked", "password="+password), 403)
	}
	expect(t, s.Visit("/banned"), 410)
	expect(t, s.Visit("/spent"), 410)
	equal(t, "active", s.Add(`{"url":"https://example.com/banned"}`).State)
	s.API("PATCH", "/links/locked", `{"password":null}`)
	leadsTo(t, s.Visit("/locked"), 301, "https://example.com")
}

func TestRowIsNotThereAlreadyIfItsLinkIsMoreOpen(t *testing.T) {
	onEachEngine(t, testRowIsNotThereAlreadyIfItsLinkIsMoreOpen)
}

func testRowIsNotThereAlreadyIfItsLinkIsMoreOpen(t *testing.T, s *servertest.Server) {
	s.Add(`{"slug":"x","url":"example.com"}`)
	for _, guard := range []string{`"password":true`, `"banned":true`, `"max_clicks":1`, `"expires_at":"2020-01-01"`, `"starts_at":"2099-01-01"`} {
		expect(t, s.API("POST", "/import", `[{"code":"x","url":"https://example.com",`+guard+`}]`), 200, `"failed":1`, "lacks this row's")
	}
}

func TestExportThenImportGivesEqualLinks(t *testing.T) {
	options := servertest.Options{BaseURLs: []string{"https://a.example", "https://b.example"}, Configure: withCountries}
	old, random := servertest.Start(t, options), rand.New(rand.NewPCG(7, 7))
	old.Add(`{"slug":"locked","url":"example.com","password":"sesame"}`)
	for n := range 150 {
		fields := fmt.Sprintf(`"url":"https://example.com/%d?q=ä b&x=%%2f#top"`, n)
		for _, field := range []string{
			`"slug":"ß/🎉-#"`, `"aliases":["00#","-#","a,#"]`, `"domain":"b.example"`, `"title":"=SUM(#); \"日本\" <b>"`, `"tags":["a b","c|d"]`,
			`"starts_at":"2020-01-01"`, `"expires_at":"#1d"`, `"max_clicks":2`, `"redirect_status":307`, `"forward_query":true`, `"forward_path":true`,
			`"rules":[{"country":["DE"],"deny":true},{"os":["ios"],"language":["de"],"url":"example.org/#"}]`,
		} {
			if random.IntN(3) == 0 {
				fields += "," + strings.ReplaceAll(field, "#", fmt.Sprint(n))
			}
		}
		link := old.Add("{" + fields + "}")
		for range random.IntN(4) {
			old.Visit(strings.TrimPrefix(link.ShortURL, "https://"+link.Domain), "Host", link.Domain, "User-Agent", []string{iPhone, slackbot}[random.IntN(2)])
		}
		if fate := random.IntN(10); fate < 2 {
			old.API("DELETE", fmt.Sprintf("/links/%s?purge=%t", api.Segment(link.ShortURL), fate == 0), "")
		}
	}
	exported := old.API("GET", "/export", "").Body
	fresh := servertest.Start(t, options)
	equal(t, api.ImportReport{Format: "JSON Lines", Program: "shorten", Created: 151, Done: true}, importFile(t, fresh, "", exported), cmpopts.EquateEmpty())
	equal(t, exported, fresh.API("GET", "/export", "").Body)
	leadsTo(t, fresh.Do("POST", "/locked", "password=sesame"), 303, "https://example.com")

	sheet, third := old.API("GET", "/export?format=csv", "").Body, servertest.Start(t, options)
	importFile(t, third, "", sheet)
	equal(t, sheet, third.API("GET", "/export?format=csv", "").Body)
}
