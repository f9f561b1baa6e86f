package server_test

import (
	"strings"
	"testing"

	"shorten/internal/api"
	"shorten/internal/testbed"
	"shorten/server/servertest"
)

func TestTakenCustomNameCostsNoLink(t *testing.T) { onEachEngine(t, testTakenCustomNameCostsNoLink) }

func testTakenCustomNameCostsNoLink(t *testing.T, s *servertest.Server) {
	const e = "https://example.com/"
	for _, slug := range []string{"talk", "slides", "second", "4Taken"} {
		s.Add(`{"slug":"` + slug + `","url":"` + e + `mine"}`)
	}
	const file = "Link,Custom Link,Destination URL\n" +
		"bit.ly/1Aaaa,bit.ly/talk," + e + "1\n" +
		"bit.ly/2Bbbb,bit.ly/slides," + e + "2\n" +
		"bit.ly/3Cccc,bit.ly/first|bit.ly/second," + e + "3\n" +
		"bit.ly/4Taken,bit.ly/free," + e + "4\n"
	counts := func(query string) []int64 {
		report := importFile(t, s, query, file)
		return []int64{report.Created, report.Unchanged, report.Failed, report.Warned}
	}
	equal(t, []int64{3, 0, 1, 3}, counts("?dry_run=1"))
	equal(t, []int64{3, 0, 1, 3}, counts(""))
	equal(t, []int64{0, 3, 1}, counts("")[:3])
	for path, want := range map[string]string{
		"/1Aaaa": e + "1", "/2Bbbb": e + "2", "/3Cccc": e + "3", "/first": e + "3", "/talk": e + "mine", "/second": e + "mine", "/free": "404",
	} {
		equal(t, want, arrival(s, path, testbed.BrowserAgent))
	}
}

func TestImportSaysThatPagesAreMissing(t *testing.T) {
	s := start(t)
	const page = `{"links":[{"slug":"a","url":"https://example.com"}],"list_complete":false}` + "\n"
	report := importFile(t, s, "", page)
	equal(t, 1, report.Warned)
	equal(t, []api.RowProblem{{
		Line: 1, Reason: `"list_complete" is false, so there are more pages than the file holds; fetch the rest, and import them too`,
	}}, report.Warnings)
	equal(t, 0, importFile(t, s, "", page+strings.Replace(page, "false", "true", 1)).Warned)
}
