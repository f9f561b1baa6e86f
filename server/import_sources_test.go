package server_test

import (
	"fmt"
	"strings"
	"testing"

	"shorten/internal/api"
	"shorten/internal/testbed"
	"shorten/server/servertest"
	"shorten/store"
)

const android = "Mozilla/5.0 (Linux; Android 14; Pixel 8) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0 Mobile Safari/537.36"

// arrival returns where a visit leads, or else its status.
func arrival(s *servertest.Server, path, agent string) string {
	a := s.Do("GET", path, "", "User-Agent", agent)
	if a.Location() == "" {
		return fmt.Sprint(a.Status)
	}
	return a.Location()
}

func TestImportedCodesGoOnWorking(t *testing.T) {
	const e = "https://example.com/"
	dub := func(key, more string) string {
		return `{"key":"` + key + `","url":"` + e + `d","shortLink":"https://go.example/` + key + `","workspaceId":"w"` + more + `}`
	}
	engines := newEngines(t)
	for name, c := range map[string]struct {
		query, file     string
		created, failed int64
		visits          map[string]string
	}{
		"nginx": {"", "/talk " + e + "t;\n/cv " + e + "cv.pdf$is_args$args;\n", 2, 0,
			map[string]string{"/talk?x": e + "t", "/CV?x": e + "cv.pdf?x"}},
		"Polr": {"", "short_url,long_url,secret_key,is_disabled\nabc," + e + ",k3y,0\nopen," + e + ",,0\noff," + e + ",,1\n", 3, 0,
			map[string]string{"/abc": "200", "/abc/k3y": "404", "/open": e, "/off": "410"}},
		"inner links": {"?column=link=code&column=redirect=url",
			`[{"link":"two","links":["two","zwei"],"redirect":"` + e + `2"},{"link":"three","links":[],"redirect":"` + e + `3"}]`, 2, 0,
			map[string]string{"/two": e + "2", "/three": e + "3"}},
		"flat map": {"", `{"mail":"` + e + `m","url":"` + e + `u"}`, 2, 0, map[string]string{"/mail": e + "m", "/url": e + "u"}},
		"YAML":     {"", "- from: chat\n  to: " + e + "chat\n", 1, 0, map[string]string{"/chat": e + "chat"}},
		"Cloudflare": {"", "s.example/talk," + e + "t,301,,,,\ns.example/cv," + e + "cv,302,TRUE,,,\ns.example/d," + e + "d,,,,TRUE,TRUE\ns.example/n," + e + "n,,,,,TRUE", 4, 0,
			map[string]string{"/talk?x": e + "t", "/cv?x": e + "cv?x", "/d/x": e + "d/x", "/n/x": "404"}},
		"Shlink's web client": {"", "createdAt,domain,shortCode,shortUrl,longUrl,title,tags,visits\n,s.example,%E6%96%87%E6%A1%A3,https://s.example/文档," + e + ",,,4\n", 1, 0,
			map[string]string{"/文档?x": e + "?x"}},
		"symbols": {"", "keyword,url\nwow!," + e + "1\nwow," + e + "0\n@me," + e + "2\nr&d," + e + "3\nc++," + e + "4\nus$," + e + "5\n\"a,b=c:d\"," + e + "6\n", 7, 0,
			map[string]string{"/wow!": e + "1", "/@me": e + "2", "/r&d": e + "3", "/c++": e + "4", "/us$": e + "5", "/a,b=c:d": e + "6"}},
		"golink": {"", `{"Short":"meeting-notes","Long":"` + e + `n","LastEdit":null}` + "\n" + `{"Short":"hr","Long":"` + e + `hr","LastEdit":null}` + "\n" +
			`{"Short":"people","Long":"/HR/all","LastEdit":null}`, 3, 0,
			map[string]string{"/MeetingNotes": e + "n", "/HR": e + "hr", "/Hr/x?y": e + "hr/x?y", "/people/x": e + "hr/all/x"}},
		"Dub": {"", "[" + dub("promo", "") + "," + dub("_root", "") + "," + dub("xn--th-cja", "") + "," +
			dub("done", `,"testVariants":[{"url":"`+e+`b","percentage":50}],"testCompletedAt":"2025-02-01T00:00:00.000Z"`) + "]", 3, 1,
			map[string]string{"/promo?x": e + "d?x", "/thé": e + "d", "/THÉ": e + "d", "/xn--th-cja": e + "d", "/done": e + "d", "/_root": "404"}},
		"Short.io's split": {"", `{"links":[{"path":"split","originalURL":"` + e + `","splitURLV2":[{"url":"` + e + `b","percent":100}]}]}`, 1, 0,
			map[string]string{"/split": e + "b"}},
		"Dub's expiry": {"", dub("old", `,"expiresAt":"2020-01-01T00:00:00Z","expiredUrl":"`+e+`over"`), 1, 0, map[string]string{"/old": e + "over"}},
		"golink's templates": {"", `{"Short":"find","Long":"` + e + `{{if .Path}}search?q={{QueryEscape .Path}}{{end}}","LastEdit":null}` + "\n" +
			`{"Short":"host","Long":"http://{{.Path}}.example/","LastEdit":null}` + "\n" + `{"Short":"wiki","Long":"` + e + `w","LastEdit":null}` + "\n" +
			`{"Short":"who","Long":"/wiki/people/{{.Path}}/about","LastEdit":null}`, 3, 1,
			map[string]string{"/find": e, "/find/a%20b?x": e + "search?q=a%20b&x", "/host/a": "404", "/who/ann": e + "w/people/ann/about"}},
		"a bad count": {"", "code,url,clicks,max_clicks\nerr," + e + ",#DIV/0!,\nonce," + e + ",#DIV/0!,1\n", 2, 0, map[string]string{"/err": e, "/once": "410"}},
		"chains": {"", "code,url,password,max_clicks,forward_query\na,HERE/b?q#f,,,\nb,/c,,,1\nc," + e + ",,,1\nlocked," + e + ",x,,\nto-locked,HERE/locked,,,\n" +
			"once," + e + ",,1,\nto-once,HERE/once,,,\nx,HERE/y,,,\ny,HERE/x,,,\nlost,HERE/nowhere,,,\n", 6, 4,
			map[string]string{"/a": e + "?q#f", "/b": e, "/to-locked": "200", "/to-once": "404", "/x": "404", "/lost": "404"}},
	} {
		engines.run(t, name, func(t *testing.T, s *servertest.Server) {
			file := strings.ReplaceAll(c.file, "HERE", s.URL)
			counts := func(query string) []int64 {
				report := importFile(t, s, query, file)
				return []int64{report.Created, report.Unchanged, report.Failed}
			}
			equal(t, []int64{c.created, 0, c.failed}, counts("?dry_run=1&"+strings.TrimPrefix(c.query, "?")))
			equal(t, []int64{c.created, 0, c.failed}, counts(c.query))
			equal(t, []int64{0, c.created, c.failed}, counts(c.query))
			got := map[string]string{}
			for path := range c.visits {
				got[path] = arrival(s, path, testbed.BrowserAgent)
			}
			equal(t, c.visits, got)
		})
	}
}

func TestImportFromSink(t *testing.T) {
	s := start(t)
	report := importFile(t, s, "", `{"count":1,"links":[{"url":"https://example.com/2","slug":"app","createdAt":1760000000,
		"apple":"https://example.com/ios","google":"https://example.com/android","redirectWithQuery":true,"cloaking":true}]}`)
	equal(t, api.ImportReport{
		Format: "JSON", Program: "Sink", Created: 1, Problems: []api.RowProblem{}, Unused: []api.UnusedColumn{{Name: "count", Rows: 1}}, Done: true,
		Warned: 1, Warnings: []api.RowProblem{{Line: 1, Code: "app", Reason: "the cloaking of the destination was not kept"}},
	}, report)
	equal(t, "https://example.com/ios?x", arrival(s, "/app?x", iPhone))
	equal(t, "https://example.com/android", arrival(s, "/app", android))
}

func TestImportFromBitlyAndYOURLS(t *testing.T) {
	s := start(t)
	importFile(t, s, "", "Link,Custom Link,Destination URL,Engagements\nbit.ly/3Kq9TzA,s.example/talk,https://example.com/t,42\n")
	link := linkOf(t, s.API("GET", "/links/3Kq9TzA", ""))
	equal(t, []string{"talk", "3Kq9TzA"}, append([]string{link.Code}, link.Aliases...))
	s.Visit("/talk")
	stats := servertest.JSON[api.Stats](t, s.API("GET", "/stats", ""))
	equal(t, []int64{1, 42}, []int64{stats.Clicks, stats.ImportedClicks})

	importFile(t, s, "", "INSERT INTO yourls_url VALUES ('y','https://example.com','Tom &amp; Jerry&#039;s &raquo; ?a&copy=1 &notes;',NULL,'',0);")
	equal(t, "Tom & Jerry's » ?a&copy=1 &notes;", linkOf(t, s.API("GET", "/links/y", "")).Title)
}

func TestImportKeepsAddressesBelowABasePath(t *testing.T) {
	const file = "createdAt,shortCode,shortUrl,longUrl,tags,visits\n,s/abc,https://old.example/s/abc,https://example.com,,4\n"
	for _, base := range []string{"http://127.0.0.1:{port}", "http://127.0.0.1:{port}/s"} {
		s := servertest.Start(t, servertest.Options{BaseURLs: []string{base}})
		importFile(t, s, "", file)
		leadsTo(t, s.Visit("/s/abc"), 301, "https://example.com")
	}
}

func TestTakenSpellingCostsNoLink(t *testing.T) { onEachEngine(t, testTakenSpellingCostsNoLink) }

func testTakenSpellingCostsNoLink(t *testing.T, s *servertest.Server) {
	s.Add(`{"slug":"HR","url":"example.org"}`)
	report := importFile(t, s, "", "/hr https://example.com;")
	equal(t, []int64{1, 1}, []int64{report.Created, report.Warned})
	equal(t, []string{"hR", "Hr"}, linkOf(t, s.API("GET", "/links/hr", "")).Aliases)
	leadsTo(t, s.Visit("/HR"), 301, "https://example.org")
}

func TestLongChainIsResolved(t *testing.T) { onEachEngine(t, testLongChainIsResolved) }

func testLongChainIsResolved(t *testing.T, s *servertest.Server) {
	const length = 6000 // more than one step
	file := []string{"code,url"}
	for n := range length {
		file = append(file, fmt.Sprintf("c%d,/c%d", n, n+1))
	}
	s.Add(fmt.Sprintf(`{"slug":"c%d","url":"example.org"}`, length))
	equal(t, length, importFile(t, s, "", strings.Join(file, "\n")).Created)
	leadsTo(t, s.Visit("/c0"), 301, "https://example.org")
}

func TestRowsWithNoCodeAreKnownAgain(t *testing.T) { onEachEngine(t, testRowsWithNoCodeAreKnownAgain) }

func testRowsWithNoCodeAreKnownAgain(t *testing.T, s *servertest.Server) {
	const file = "url,clicks\nhttps://example.com/a,5\nhttps://example.com/a,5\nhttps://example.com/a,7\nhttps://example.com/b,0\nhttps://example.com/mine,3\n"
	mine := s.Add(`{"url":"https://example.com/mine"}`)
	equal(t, 5, importFile(t, s, "?dry_run=1", file).Created)
	equal(t, 5, importFile(t, s, "", file).Created)
	equal(t, 20, servertest.JSON[api.Stats](t, s.API("GET", "/stats", "")).ImportedClicks)
	for i, code := range codes(t, s.API("GET", "/links", "")) {
		switch {
		case code == mine.Code:
		case i%2 == 0:
			expect(t, s.API("PATCH", "/links/"+code, `{"url":"https://example.org","title":"edited"}`), 200)
		default:
			s.API("DELETE", fmt.Sprintf("/links/%s?purge=%t", code, i == 1), "")
		}
	}
	again := importFile(t, s, "", file)
	equal(t, []int64{0, 5, 0}, []int64{again.Created, again.Unchanged, again.Warned})
	later := importFile(t, s, "", strings.ReplaceAll(file, ",7", ",9"))
	equal(t, []int64{0, 5, 1}, []int64{later.Created, later.Unchanged, later.Warned})
}

// Earlier versions gave no origin, and made one link of rows with one URL.
func TestRowsThatAnEarlierVersionImported(t *testing.T) {
	onEachEngine(t, testRowsThatAnEarlierVersionImported)
}

func testRowsThatAnEarlierVersionImported(t *testing.T, s *servertest.Server) {
	old := &store.Link{URL: "https://example.com/a", Reusable: true, Imported: store.Clicks{People: 5}}
	if _, err := s.Store.Create(t.Context(), s.Owner.Actor, []*store.Link{old}, false); err != nil {
		t.Fatal(err)
	}
	for _, created := range []int64{1, 0} {
		equal(t, created, importFile(t, s, "", "url,clicks\nhttps://example.com/a,5\nhttps://example.com/a,7\n").Created)
	}
	equal(t, 12, servertest.JSON[api.Stats](t, s.API("GET", "/stats", "")).ImportedClicks)
}
