package server_test

import (
	"bytes"
	"fmt"
	"image/png"
	"strings"
	"sync"
	"testing"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"

	"shorten/internal/api"
	"shorten/server/servertest"
	"shorten/store"
)

func history(t *testing.T, a servertest.Answer) (lines []string) {
	t.Helper()
	for _, c := range servertest.JSON[api.ChangePage](t, a).Changes {
		lines = append(lines, fmt.Sprint(c.By, " ", c.Action, " ", c.Fields))
	}
	return lines
}

func TestEditRenameDeleteAndUndo(t *testing.T) {
	s := start(t)
	created := s.Add(`{"slug":"old","url":"example.com","title":"T"}`)
	s.API("PATCH", "/links/old", `{"slug":"new","title":null}`)
	s.API("PATCH", "/links/old", `{"slug":"new"}`)
	leadsTo(t, s.Visit("/old", "Purpose", "prefetch"), 301, "https://example.com")
	s.API("DELETE", "/links/new", "")
	expect(t, s.Visit("/old"), 410)
	expect(t, s.API("PATCH", "/links/new", "title=x"), 409, "undo")
	equal(t, store.Active, linkOf(t, s.API("POST", "/links/new/undo", "")).State)
	undone := linkOf(t, s.API("POST", "/links/new/undo", ""))
	undone.UpdatedAt = created.UpdatedAt
	equal(t, created, undone)
	expect(t, s.API("POST", "/links/old/undo", ""), 409, "nothing to undo")
	equal(t, []string{
		"admin undo [slug: new → old aliases: old → (none) title: T]",
		"admin undo [state: deleted → active]",
		"admin delete [state: active → deleted]",
		"admin edit [slug: old → new aliases: old title: T → (none)]",
		"local create [url: https://example.com slug: old title: T]",
	}, history(t, s.API("GET", "/links/old/history", "")))
}

func TestBadPatchChangesNothing(t *testing.T) {
	s := start(t)
	s.Add(`{"slug":"taken","url":"example.org"}`)
	link := s.Add(`{"slug":"x","url":"example.com"}`)
	for fields, status := range map[string]int{
		`"slug":"taken"`: 409, `"aliases":["free","taken"]`: 409, `"url":null`: 400, `"slug":null`: 400, `"clicks":5`: 400, `"reuse":true`: 400,
	} {
		expect(t, s.API("PATCH", "/links/x", `{"title":"new",`+fields+`}`), status)
	}
	expect(t, s.API("PATCH", "/links/x", "aliases=taken"), 409, `"field":"aliases"`)
	expect(t, s.API("POST", "/links", "slug=free&aliases=taken&url=example.com"), 409, `"field":"aliases"`)
	equal(t, link, linkOf(t, s.API("GET", "/links/x", "")))
	expect(t, s.Visit("/free"), 404)
	expect(t, s.API("PATCH", "/links/nope", "title=x"), 404, "nope")
	expect(t, s.API("DELETE", "/links/x?prge=1", ""), 400, "prge")
	expect(t, s.API("POST", "/links/x", ""), 405, "PATCH")
	expect(t, s.API("GET", "/nothing", ""), 404, "no route")
}

func TestPurgeLeavesNoTrace(t *testing.T) {
	s := start(t)
	s.Add(`{"slug":"x","url":"example.com/SECRET-1","title":"SECRET-2"}`)
	s.API("PATCH", "/links/x", "url=https://example.com/SECRET-3"+strings.Repeat("x", 20000))
	for i := range 20 {
		s.Add(fmt.Sprintf(`{"url":"example.org/%d"}`, i))
	}
	expect(t, s.API("DELETE", "/links/x?purge=true", ""), 200, `"url":""`)
	for _, path := range []string{"/links?state=all", "/links/x/history", "/audit", "/export", "/backup"} {
		if strings.Contains(expect(t, s.API("GET", path, ""), 200).Body, "SECRET") {
			t.Errorf("%s still holds it", path)
		}
	}
	expect(t, s.Visit("/x"), 410)
	expect(t, s.API("POST", "/links/x/undo", ""), 409, "purged")
	equal(t, []string{"admin purge []", "local create [slug: x]"}, history(t, s.API("GET", "/links/x/history", "")))
}

func TestDeletedSlugIsTakenAgainOnlyByItsKeyHolder(t *testing.T) {
	s := start(t)
	s.Add(`{"slug":"x","url":"example.com/first"}`)
	s.API("DELETE", "/links/x", "")
	expect(t, s.Do("POST", "/", "slug=x&url=example.org"), 409, "deleted")
	expect(t, s.Do("POST", "/", "slug=x&url=example.org", "X-Api-Key", s.Key("other", store.RoleCreate)), 409)
	s.Add(`{"slug":"live","url":"example.com"}`)
	expect(t, s.API("POST", "/links", "slug=x&aliases=live&url=example.org"), 409, "live")
	expect(t, s.API("PATCH", "/links/"+s.Add(`{"url":"example.net"}`).Code, "slug=x&aliases=live"), 409, "live")
	expect(t, s.Visit("/x"), 410)
	expect(t, s.API("POST", "/links", "slug=x&url=example.org"), 201)
	old := codes(t, s.API("GET", "/links?state=deleted", ""))[0]
	expect(t, s.API("POST", "/links/"+old+"/undo", ""), 200)
	leadsTo(t, s.Visit("/"+old), 301, "https://example.com/first")
	leadsTo(t, s.Visit("/x"), 301, "https://example.org")
}

func TestSlugIsTakenAgainWhereItsLinksNumberIsASlug(t *testing.T) {
	s := servertest.Start(t, servertest.Options{Plain: true})
	s.Add(`{"slug":"x","url":"example.com"}`)
	s.Add(`{"slug":"1","url":"example.com"}`)
	s.API("DELETE", "/links/x", "")
	expect(t, s.API("POST", "/links", "slug=x&url=example.org"), 201)
	equal(t, []string{"deleted-1"}, codes(t, s.API("GET", "/links?state=deleted", "")))
}

func TestConcurrentEditsKeepEveryAliasAndAllCanBeUndone(t *testing.T) {
	const edits = 40 // more than one read of the history holds
	s := start(t)
	s.Add(`{"slug":"x","url":"example.com"}`)
	var editors sync.WaitGroup
	for n := range edits {
		editors.Go(func() { s.API("PATCH", "/links/x", fmt.Sprint("add_aliases=a", n)) })
	}
	editors.Wait()
	expect(t, s.API("PATCH", "/links/x", "remove_aliases=x"), 400, "no alias")
	equal(t, "local create [url: https://example.com slug: x]", history(t, s.API("GET", "/links/x/history", ""))[edits])
	for left := edits - 1; left >= 0; left-- {
		equal(t, left, len(linkOf(t, s.API("POST", "/links/x/undo", "")).Aliases))
	}
}

func TestList(t *testing.T) {
	s := start(t)
	s.Add(`{"slug":"a","url":"example.com/Manual","tags":["work","docs"]}`)
	s.Add(`{"slug":"b","url":"example.org","title":"ÄPFEL","tags":["work"],"aliases":["Second"]}`)
	s.Add(`{"slug":"c","url":"example.net/München report","starts_at":"1d"}`)
	s.Add(`{"slug":"d","url":"example.com"}`)
	s.API("DELETE", "/links/d", "")
	s.Visit("/b")
	for query, want := range map[string]string{
		"": "c b a", "sort=oldest": "a b c", "sort=clicks": "b c a", "sort=-code": "c b a", "sort=url": "a c b", "q=MANUAL": "a", "q=äpfel": "b",
		"q=second": "b", "q=MÜNCHEN+rep": "c", "q=nothing": "", "tag=work": "b a", "tag=work&tag=docs": "a", "state=deleted": "d", "state=scheduled": "c",
		"state=all": "d c b a", "q=" + s.URL + "/Second": "b",
	} {
		var got []string
		for cursor := ""; ; {
			a := s.API("GET", "/links?limit=2&"+query+"&cursor="+cursor, "")
			got = append(got, codes(t, a)...)
			if cursor = servertest.JSON[api.LinkPage](t, a).Next; cursor == "" {
				break
			}
		}
		equal(t, query+": "+want, query+": "+strings.Join(got, " "))
	}
	next := servertest.JSON[api.LinkPage](t, s.API("GET", "/links?limit=1", "")).Next
	for query, word := range map[string]string{
		"cursor=zz": "cursor", "sort=clicks&cursor=" + next: "cursor", "limit=0": "limit", "limit=1001": "limit", "limit=x": "limit",
		"sort=size": "size", "state=gone": "gone", "serch=x": "serch", "q=%ff": "search", "q=a;b": "malformed",
	} {
		expect(t, s.API("GET", "/links?"+query, ""), 400, word)
	}
}

func TestTags(t *testing.T) {
	s := start(t)
	s.Add(`{"slug":"a","url":"example.com","tags":["x/y","z"]}`)
	s.Add(`{"slug":"b","url":"example.com","tags":["x/y"]}`)
	s.Visit("/a")
	tags := func() []api.Tag { return servertest.JSON[api.TagList](t, s.API("GET", "/tags", "")).Tags }
	equal(t, []api.Tag{{Name: "x/y", Links: 2, Clicks: 1}, {Name: "z", Links: 1, Clicks: 1}}, tags())
	expect(t, s.API("PATCH", "/tags/x%2Fy", `{"name":"z"}`), 200, `"links":2`)
	equal(t, []api.Tag{{Name: "z", Links: 2, Clicks: 1}}, tags())
	expect(t, s.API("DELETE", "/tags/z", ""), 200)
	equal(t, []api.Tag{}, tags())
}

func TestQRCodeDecodes(t *testing.T) {
	s := start(t)
	link := s.Add(`{"slug":"käthe/1","url":"example.com"}`)
	picture, err := png.Decode(bytes.NewBufferString(s.API("GET", "/links/"+api.Segment(link.Code)+"/qr.png", "").Body))
	if err != nil {
		t.Fatal(err)
	}
	bitmap, _ := gozxing.NewBinaryBitmapFromImage(picture)
	result, err := qrcode.NewQRCodeReader().Decode(bitmap, map[gozxing.DecodeHintType]any{gozxing.DecodeHintType_PURE_BARCODE: true})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, link.ShortURL, result.GetText())
	expect(t, s.API("GET", "/links/"+api.Segment(link.Code)+"/qr.svg", ""), 200, "<svg")
}
