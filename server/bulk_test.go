package server_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"shorten/internal/api"
	"shorten/server/servertest"
	"shorten/store"
)

func bulkReport(t *testing.T, a servertest.Answer, changed, unchanged, failed int64) api.BulkReport {
	t.Helper()
	report := servertest.JSON[api.BulkReport](t, expect(t, a, 200))
	equal(t, []int64{changed, unchanged, failed}, []int64{report.Changed, report.Unchanged, report.Failed})
	return report
}

func TestReplaceReachesEveryDestinationAndIsUndoneAsOne(t *testing.T) {
	s := start(t)
	const old = "https://old.example.com"
	all := s.Add(`{"slug":"all","url":"example.org","fallback_url":"` + old + `/f","rules":[{"os":["ios"],"url":"` + old + `/r"}],
		"split":[{"url":"` + old + `/s","percent":10}]}`)
	s.Add(`{"slug":"long","url":"` + old + `/` + strings.Repeat("x", 32<<10-len(old)-1) + `"}`)
	for _, code := range []string{"edited", "purged"} {
		s.Add(`{"slug":"` + code + `","url":"` + old + `/a"}`)
	}
	s.Add(`{"slug":"other","url":"` + old + `.example.net"}`)
	const replace = `{"replace":{"from":"` + old + `","to":"https://example.com/blog"}`

	dryRun := bulkReport(t, s.API("POST", "/bulk", replace+`,"dry_run":true}`), 3, 0, 1)
	equal(t, "", dryRun.ID)
	equal(t, []api.Difference{{Field: "url", From: old + "/a", To: "https://example.com/blog/a"}}, dryRun.Links[0].Fields)
	leadsTo(t, s.Visit("/edited"), 301, old+"/a")

	done := bulkReport(t, s.API("POST", "/bulk", replace+`}`), 3, 0, 1)
	equal(t, dryRun.Links, done.Links)
	equal(t, "long", done.Problems[0].Code)
	expect(t, s.API("GET", "/links/all", ""), 200, "/blog/f", "/blog/r", "/blog/s")
	audit := servertest.JSON[api.ChangePage](t, s.API("GET", "/audit?limit=2", "")).Changes
	equal(t, &api.BulkSummary{ID: done.ID, Kind: store.BulkReplace, Changed: 3, Done: true, Example: &done.Links[0]}, audit[0].Bulk)
	equal(t, store.ActionCreate, audit[1].Action)

	s.API("PATCH", "/links/edited", "title=Since")
	s.API("DELETE", "/links/purged?purge=true", "")
	expect(t, s.API("POST", "/bulk/"+done.ID+"/undo?dry_run=true", ""), 400)
	dryUndo := bulkReport(t, s.API("POST", "/bulk/"+done.ID+"/undo", `{"dry_run":true}`), 1, 0, 1)
	expect(t, s.API("GET", "/links/all", ""), 200, "/blog/f")
	undo := bulkReport(t, s.API("POST", "/bulk/"+done.ID+"/undo", ""), 1, 0, 1)
	equal(t, []any{"", undo.Links, undo.Problems}, []any{dryUndo.ID, dryUndo.Links, dryUndo.Problems})
	equal(t, []any{"edited", int64(1)}, []any{undo.Problems[0].Code, undo.Purged})
	equal(t, all.Settings(), new(linkOf(t, s.API("GET", "/links/all", ""))).Settings())
	equal(t, "", linkOf(t, s.API("GET", "/links/purged", "")).URL)
	equal(t, "", bulkReport(t, s.API("POST", "/bulk/"+done.ID+"/undo", ""), 0, 1, 1).ID)
	bulkReport(t, s.API("POST", "/bulk", `{"replace":{"from":"`+old+`","to":"`+s.URL+`"},"codes":["all"]}`), 0, 0, 1)
}

func TestReplaceNamesWhatItSkips(t *testing.T) {
	s := start(t)
	for _, code := range []string{"a", "deleted", "docs"} {
		s.Add(`{"slug":"` + code + `","url":"example.com/` + code + `"}`)
	}
	s.API("DELETE", "/links/deleted", "")
	const replace = `{"replace":{"from":"example.com","to":"example.com/docs"}}`
	expect(t, s.API("POST", "/bulk", replace), 200, `"changed":1`, `"skipped":2`, "it is deleted", "has the new start already")
	equal(t, 3, len(bulkReport(t, s.API("POST", "/bulk", replace), 0, 0, 0).Skips))
	leadsTo(t, s.Visit("/a"), 301, "https://example.com/docs/a")
}

func TestABulkChangeTouchesOnlyWhatTheCallerMayChange(t *testing.T) {
	s := start(t)
	mine, other, reader := s.Key("mine", store.RoleCreate), s.Key("other", store.RoleCreate), s.Key("reader", store.RoleRead)
	as := func(key, method, path, body string) servertest.Answer {
		return s.Do(method, "/api/v1"+path, body, "X-Api-Key", key)
	}
	s.Add(`{"slug":"admins","url":"example.com"}`)
	expect(t, as(mine, "POST", "/links", `{"slug":"mine","aliases":["too"],"url":"example.com"}`), 201)
	done := bulkReport(t, as(mine, "POST", "/bulk", `{"patch":{"title":"T"},"filter":{}}`), 1, 0, 0)
	named := bulkReport(t, as(mine, "POST", "/bulk", `{"patch":{"title":"T"},"codes":["admins","mine","too"]}`), 0, 1, 1)
	equal(t, []api.BulkLink{{Code: "admins", Reason: `no link has the code "admins"`}}, named.Problems)
	expect(t, as(reader, "POST", "/bulk", `{"delete":true,"filter":{}}`), 403)
	expect(t, as(other, "GET", "/bulk/"+done.ID, ""), 404)
	expect(t, as(other, "POST", "/bulk/"+done.ID+"/undo", ""), 404)
	bulkReport(t, as(mine, "POST", "/bulk/"+done.ID+"/undo", ""), 1, 0, 0)
}

func TestAnUnclearBulkRequestChangesNothing(t *testing.T) {
	s := start(t)
	want := s.Add(`{"slug":"a","url":"example.com"}`)
	for body, words := range map[string]string{
		`{"filter":{}}`: "exactly one of", `{"delete":true,"restore":true,"filter":{}}`: "exactly one of",
		`{"delete":true}`: "say which links", `{"delete":true,"codes":null,"filter":null}`: "say which links",
		`{"delete":true,"codes":["a"],"filter":{}}`: "not both", `{"delete":true,"filter":{"tag":""}}`: "tag is empty",
		`{"delete":true,"filter":{"tags":["x"]}}`: "unknown field", `{"patch":{},"filter":{}}`: "patch is empty",
		`{"patch":{"slug":"b"},"filter":{}}`: "one link", `{"patch":{"redirect_status":200},"filter":{}}`: "must be 301",
		`{"replace":{"from":"","to":"example.org"}}`: "URL is missing", `{"replace":{"from":"https://","to":"example.org"}}`: "scheme alone",
	} {
		expect(t, s.API("POST", "/bulk", body), 400, words)
	}
	expect(t, s.API("POST", "/bulk?dry_run=true", `{"delete":true,"filter":{}}`), 400)
	bulkReport(t, s.API("POST", "/bulk", `{"delete":true,"codes":[]}`), 0, 0, 0)
	bulkReport(t, s.API("POST", "/bulk", `{"replace":{"from":"example.com","to":"javascript:alert(1)//"}}`), 0, 0, 1)
	equal(t, want, linkOf(t, s.API("GET", "/links/a", "")))
}

func TestPutMakesOrUpdates(t *testing.T) {
	s := start(t)
	put := func(body string, headers ...string) servertest.Answer {
		return s.Do("PUT", "/api/v1/links/x", body, append(headers, "X-Api-Key", s.Admin)...)
	}
	const first = `{"url":"example.com/1","title":"Kept","password":"sesame"}`
	expect(t, put(first, "If-Match", "*"), 412)
	tag := expect(t, put(first, "If-None-Match", "*"), 201).Header.Get("ETag")
	equal(t, tag, expect(t, put(first), 200).Header.Get("ETag"))
	expect(t, put(first, "If-None-Match", "*"), 412)
	expect(t, put(`{"url":"example.com/2"}`, "If-Match", tag), 200, "Kept", "example.com/2", `"has_password":true`)
	expect(t, put(first, "If-Match", tag), 412)
	expect(t, put(`{"url":"example.com","slug":"y"}`), 400)
	expect(t, s.Do("PUT", "/api/v1/links/x", first, "X-Api-Key", s.Key("other", store.RoleCreate)), 409)

	s.API("DELETE", "/links/x", "")
	statuses := make([]int, 8)
	var puts sync.WaitGroup
	for i := range statuses {
		puts.Go(func() { statuses[i] = s.API("PUT", "/links/raced", fmt.Sprintf(`{"url":"example.com/%d"}`, i)).Status })
	}
	puts.Wait()
	equal(t, []int{1, 7}, []int{strings.Count(fmt.Sprint(statuses), "201"), strings.Count(fmt.Sprint(statuses), "200")})
	expect(t, put(`{"url":"example.com/3"}`), 201, `"title":""`)
}

func TestImportUpdatesTheFieldsThatTheFileHas(t *testing.T) {
	s := start(t)
	update := func(query, file string, created, updated, unchanged, failed int64) api.ImportReport {
		t.Helper()
		r := servertest.JSON[api.ImportReport](t, expect(t, s.API("POST", "/import?update=true"+query, file), 200))
		equal(t, []int64{created, updated, unchanged, failed}, []int64{r.Created, r.Updated, r.Unchanged, r.Failed})
		return r
	}
	full := s.Add(`{"slug":"full","aliases":["also"],"url":"example.com/1","title":"T","tags":["t"],"password":"p","max_clicks":9,
		"expires_at":"2099-01-01","redirect_status":307,"forward_query":true,"rules":[{"os":["ios"],"deny":true}],
		"split":[{"url":"example.org","percent":5}],"card_title":"C","fallback_url":"example.net"}`)
	for _, code := range []string{"same", "gone", "purged"} {
		s.Add(`{"slug":"` + code + `","url":"example.com/1"}`)
	}
	s.API("DELETE", "/links/gone", "")
	s.API("DELETE", "/links/purged?purge=true", "")
	settings := func() []api.Setting { return new(linkOf(t, s.API("GET", "/links/full", ""))).Settings() }
	exports := map[string]string{}
	for _, format := range []string{"csv", "jsonl"} {
		exports[format] = s.API("GET", "/export?clicks=false&format="+format, "").Body
		equal(t, "", update("", exports[format], 0, 0, 4, 0).ID)
	}

	const file = "code,url,title\nalso,example.com/2,\nsame,example.com/1,\nnew,example.com/3,\nfull,example.com/4,\n" +
		"gone,example.com/5,\npurged,example.com/6,\nnew,example.com/7,\n"
	dryRun := update("&dry_run=true", file, 1, 1, 1, 4)
	equal(t, full.Settings(), settings())
	done := update("", file, 1, 1, 1, 4)
	equal(t, dryRun.Links, done.Links)
	want := full
	want.URL, want.Title = "https://example.com/2", ""
	equal(t, want.Settings(), settings())
	bulkReport(t, s.API("POST", "/bulk/"+done.ID+"/undo", ""), 1, 0, 0)
	equal(t, full.Settings(), settings())

	update("", "code,tags\nsame,\"a,b\"\nunknown,a\n", 0, 1, 0, 1)
	expect(t, s.API("GET", "/links/same", ""), 200, `["a","b"]`, "example.com/1")
	expect(t, s.API("GET", "/links/unknown", ""), 404)

	update("", `{"code":"same","tags":[]}`, 0, 1, 0, 0)
	update("", "code,password\nsame,sesame\n", 0, 0, 0, 1)
	for _, state := range []string{"deleted", "active"} {
		equal(t, int64(1), update("", "code,state\nsame,"+state+"\n", 0, 1, 0, 0).Warned)
	}

	// An export takes each link back to what it was, whether a field was set or cleared since.
	for _, export := range exports {
		expect(t, s.API("PATCH", "/links/full", `{"title":null,"rules":null,"card":null,"split":null,"aliases":["other"]}`), 200)
		expect(t, s.API("PATCH", "/links/same", `{"title":"T","tags":["t"],"password":"p","max_clicks":9,"expires_at":"7d","starts_at":"1d",
			"redirect_status":307,"forward_path":true,"forward_query":true,"rules":[{"os":["ios"],"deny":true}],"aliases":["more"],
			"split":[{"url":"example.org","percent":5}],"card_title":"C","fallback_url":"example.net"}`), 200)
		update("", export, 0, 2, 2, 0)
		equal(t, full.Settings(), settings())
		plain := api.Link{Code: "same", URL: "https://example.com/1"}
		equal(t, plain.Settings(), new(linkOf(t, s.API("GET", "/links/same", ""))).Settings())
	}
}
