package server_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"shorten/internal/api"
	"shorten/internal/service"
	"shorten/server/servertest"
	"shorten/store"
)

func listPage(t *testing.T, s *servertest.Server, q api.LinkQuery) api.LinkPage {
	t.Helper()
	return servertest.JSON[api.LinkPage](t, expect(t, s.API("GET", "/links?"+q.Values().Encode(), ""), 200))
}

func codesOfLinks(links []api.Link) string {
	var codes []string
	for _, l := range links {
		codes = append(codes, l.Code)
	}
	return strings.Join(codes, " ")
}

// pageThrough returns the codes of each page, and checks that Previous leads back through the same pages.
func pageThrough(t *testing.T, s *servertest.Server, q api.LinkQuery) (pages []string) {
	t.Helper()
	page := listPage(t, s, q)
	pages = append(pages, codesOfLinks(page.Links))
	for page.Next != "" {
		q.Cursor = page.Next
		page = listPage(t, s, q)
		pages = append(pages, codesOfLinks(page.Links))
	}
	back := []string{codesOfLinks(page.Links)}
	for page.Previous != "" {
		q.Cursor = page.Previous
		page = listPage(t, s, q)
		back = slices.Insert(back, 0, codesOfLinks(page.Links))
	}
	equal(t, pages, back)
	return pages
}

func TestAShortURLFindsItsLinkFirst(t *testing.T) {
	s := servertest.Start(t, servertest.Options{BaseURLs: []string{"https://sho.example/s", "https://www.two.example", "https://xn--bcher-kva.example:8443"}})
	for _, fields := range []string{
		`{"slug":"käthe","url":"example.com/1","aliases":["old"]}`,
		`{"slug":"käthe","url":"example.com/2","domain":"www.two.example"}`,
		`{"slug":"käthe","url":"example.com/3","domain":"bücher.example"}`,
		`{"slug":"team","url":"example.com/4","forward_path":true}`,
		`{"slug":"newer","url":"example.com/5","title":"käthe old team/docs"}`,
	} {
		s.Add(fields)
	}
	for want, searches := range map[string][]string{
		"1": {
			"https://sho.example/s/k%C3%A4the", "sho.example/s/käthe", " http://SHO.example/s/käthe/ ", "sho.example/s/käthe+", "//sho.example/s/käthe",
			"sho.example/s/käthe?to=https://x.example/", "sho.example/s/käthe/#top", "www.sho.example/s/käthe", "sho.example/s/old", "sho.example/s/KÄTHE",
			"<https://sho.example/s/käthe>.", url.QueryEscape("https://sho.example/s/käthe"), "sho.example/s/ka\u0308the", "www.two.example/old",
		},
		"2": {"https://www.two.example/käthe", "two.example/käthe"},
		"3": {"bücher.example:8443/käthe", "https://xn--bcher-kva.example:8443/k%c3%a4the"},
		"4": {"sho.example/s/team/docs"},
		"5": {"käthe", "example.com/5", "sho.example/s/newe"},
		"":  {"other.example/s/käthe", "sho.example/käthe", "sho.example:81/s/käthe", "sho.example/s/%00", "sho.example/s/%ff", "sho.example/s/%"},
	} {
		for _, search := range searches {
			got := ""
			if links := listPage(t, s, api.LinkQuery{Search: search}).Links; len(links) > 0 {
				got = strings.TrimPrefix(links[0].URL, "https://example.com/")
			}
			equal(t, search+" finds "+want, search+" finds "+got)
		}
	}
}

func TestAPastedLinkIsListedOnce(t *testing.T) {
	s := start(t)
	for _, slug := range []string{"ab1", "ab2", "ab", "ab3", "ab4", "other"} {
		s.Add(fmt.Sprintf(`{"slug":%q,"url":"example.com"}`, slug))
	}
	s.Visit("/ab")
	search := s.URL + "/ab"
	for sort, want := range map[string][]string{"newest": {"ab", "ab4", "ab3", "ab2", "ab1"}, "oldest": {"ab", "ab1", "ab2", "ab3", "ab4"}} {
		for limit := 1; limit <= 6; limit++ {
			equal(t, strings.Join(want, " "), strings.Join(pageThrough(t, s, api.LinkQuery{Search: search, Sort: sort, Limit: limit}), " "))
		}
		slice, err := s.Slice(t.Context(), s.Owner, service.SliceQuery{Search: search, Sort: sort, Limit: 9})
		equal(t, []any{strings.Join(want, " "), 5, nil}, []any{codesOfLinks(slice.Links), slice.Total, err})
	}
	equal(t, 1, listPage(t, s, api.LinkQuery{Search: search}).Links[0].Clicks)
	count, exact, err := s.CountLinks(t.Context(), s.Owner, api.LinkQuery{Search: search})
	equal(t, []any{5, true, nil}, []any{count, exact, err})
}

func TestAPastedLinkPassesTheFilters(t *testing.T) {
	s := start(t)
	key := s.Key("other", store.RoleCreate)
	search := s.Add(`{"slug":"secret","url":"example.com"}`).ShortURL
	equal(t, []string{}, codes(t, s.Do("GET", "/api/v1/links?q="+search, "", "X-Api-Key", key)))
	equal(t, []string{}, codes(t, s.API("GET", "/links?tag=x&q="+search, "")))
	s.API("DELETE", "/links/secret", "")
	equal(t, []string{}, codes(t, s.API("GET", "/links?q="+search, "")))
	equal(t, []string{"secret"}, codes(t, s.API("GET", "/links?state=deleted&q="+search+"%2B", "")))
}

func TestPreviousLeadsBack(t *testing.T) {
	s := start(t)
	for _, slug := range strings.Fields("a b c d e f g") {
		s.Add(fmt.Sprintf(`{"slug":%q,"url":"example.com"}`, slug))
	}
	for _, sort := range store.Sorts() {
		for _, minus := range []string{"", "-"} {
			equal(t, 3, len(pageThrough(t, s, api.LinkQuery{Sort: minus + string(sort), Limit: 3})))
		}
	}
	turn := func(cursor string) api.LinkPage {
		return listPage(t, s, api.LinkQuery{Sort: "code", Limit: 3, Cursor: cursor})
	}
	second := turn(turn("").Next)
	s.API("DELETE", "/links/g", "")
	emptied := turn(second.Next)
	last := turn(emptied.Previous)
	equal(t, []string{"", "", "d e f", ""}, []string{codesOfLinks(emptied.Links), emptied.Next, codesOfLinks(last.Links), last.Next})
	for _, slug := range strings.Fields("a b c") {
		s.API("DELETE", "/links/"+slug, "")
	}
	first := turn(second.Previous)
	equal(t, []string{"d e f", ""}, []string{codesOfLinks(first.Links), first.Previous})
}

func addLinks(t *testing.T, s *servertest.Server, count int, link func(n int) *store.Link) {
	t.Helper()
	links := make([]*store.Link, count)
	for n := range links {
		links[n] = link(n)
	}
	if _, err := s.Store.Create(t.Context(), s.Owner.Actor, links, false); err != nil {
		t.Fatal(err)
	}
}

func TestCountLinks(t *testing.T) {
	s := start(t)
	addLinks(t, s, 1001, func(n int) *store.Link {
		return &store.Link{URL: fmt.Sprint("https://example.com/page/", n), Deleted: n == 0}
	})
	for _, c := range []struct {
		query api.LinkQuery
		count int
		exact bool
	}{
		{api.LinkQuery{Limit: 5, Sort: "title"}, 1000, true},
		{api.LinkQuery{State: "all"}, 1000, false},
		{api.LinkQuery{Search: "page/99"}, 11, true},
		{api.LinkQuery{Tags: []string{"none"}}, 0, true},
	} {
		count, exact, err := s.CountLinks(t.Context(), s.Owner, c.query)
		equal(t, []any{c.count, c.exact, nil}, []any{count, exact, err})
	}
}

func TestListsOfLargeLinks(t *testing.T) {
	s := start(t)
	long := "https://example.com/" + strings.Repeat("x", 32000)
	rules := slices.Repeat([]store.Rule{{Country: []string{"DE"}, URL: long}}, store.MaxRules)
	addLinks(t, s, 12, func(n int) *store.Link {
		return &store.Link{Code: fmt.Sprintf("%c", 'a'+n), URL: long, Options: store.Options{Rules: rules}}
	})
	equal(t, []string{"a b", "c d", "e f", "g h", "i j", "k l"}, pageThrough(t, s, api.LinkQuery{Sort: "code", Limit: 1000}))

	slice, err := s.Slice(t.Context(), s.Owner, service.SliceQuery{Sort: "code", Skip: 1, Limit: 100})
	equal(t, []any{"b c d e f g h i j k l", 12, nil}, []any{codesOfLinks(slice.Links), slice.Total, err})
	equal(t, []any{long, store.MaxRules}, []any{slice.Links[0].URL, len(slice.Links[0].Rules)})

	addLinks(t, s, 600, func(int) *store.Link { return &store.Link{URL: long} })
	_, err = s.Slice(t.Context(), s.Owner, service.SliceQuery{Limit: 1000})
	if err == nil || !strings.Contains(err.Error(), "too large for one page") {
		t.Errorf("a slice of 19 MB: %v", err)
	}
	slice, err = s.Slice(t.Context(), s.Owner, service.SliceQuery{Skip: 605, Limit: 2})
	equal(t, []any{"g f", 612, nil}, []any{codesOfLinks(slice.Links), slice.Total, err})
}
