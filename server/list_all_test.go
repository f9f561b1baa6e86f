package server_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/api"
	"shorten/server/servertest"
	"shorten/store"
)

// A cuttingTransport breaks off every answer after some bytes, unless that is 0.
type cuttingTransport struct {
	after    int64
	requests int
}

func (c *cuttingTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	c.requests++
	response, err := http.DefaultTransport.RoundTrip(r)
	if err == nil && c.after > 0 {
		response.Body = struct {
			io.Reader
			io.Closer
		}{io.MultiReader(io.LimitReader(response.Body, c.after), iotest.ErrReader(errors.New("cut"))), response.Body}
	}
	return response, err
}

func TestAllPagesAreThePagesOfTheCursors(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	var first api.Link
	for n := range 12 {
		first = s.Add(fmt.Sprintf(`{"url": "https://example.com/%d/doc", "slug": "doc%d", "title": "T%d", "tags": ["t%d"]}`, n*7%12, 11-n, n%5, n%2))
	}
	transport := new(cuttingTransport)
	client := &api.Client{BaseURL: s.URL, Key: s.Admin, Transport: transport}
	for _, q := range []api.LinkQuery{
		{Limit: 5}, {Limit: 4, Sort: "oldest"}, {Limit: 2, Sort: "-title"}, {Limit: 3, Sort: "url", Tags: []string{"t1"}},
		{Limit: 1, Sort: "code", Search: s.URL + "/doc1"}, {Limit: 1, Search: first.ShortURL}, {Search: "nothing"},
	} {
		var want []api.LinkPage
		for paged := q; len(want) == 0 || paged.Cursor != ""; paged.Cursor = want[len(want)-1].Next {
			want = append(want, servertest.JSON[api.LinkPage](t, s.API(http.MethodGet, "/links?"+paged.Values().Encode(), "")))
		}
		const longestPage = 5000
		for _, cut := range []int64{0, longestPage} {
			*transport = cuttingTransport{after: cut}
			var got []api.LinkPage
			for page, err := range client.AllPages(t.Context(), q) {
				if err != nil {
					t.Fatal(q, err)
				}
				got = append(got, page)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%+v, cut after %d bytes (-want +got):\n%s", q, cut, diff)
			}
			if wantsMore := cut > 0 && q.Search == "" && q.Tags == nil; cut == 0 && transport.requests != 1 || wantsMore && transport.requests == 1 {
				t.Errorf("%+v, cut after %d bytes: %d requests", q, cut, transport.requests)
			}
		}
	}
}

// A revokingRecorder calls revoke once the answer has begun.
type revokingRecorder struct {
	*httptest.ResponseRecorder
	revoke func()
}

func (r *revokingRecorder) Write(p []byte) (int, error) {
	if r.Body.Len() == 0 {
		r.revoke()
	}
	return r.ResponseRecorder.Write(p)
}

func (r *revokingRecorder) WriteString(text string) (int, error) { return r.Write([]byte(text)) }

func TestLongAnswersEndWithTheCallersRights(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	var sheet strings.Builder
	for n := range 2500 {
		fmt.Fprintf(&sheet, "link-%d,https://example.com/%d\n", n, n)
	}
	expect(t, s.API("POST", "/import", "code,url\n"+sheet.String()+"last,https://example.com/the-end\n"), 200)
	for i, path := range []string{"/links?all=true&sort=oldest", "/links?all=true&sort=url", "/export?format=csv", "/export?format=nginx"} {
		name := fmt.Sprint("reader", i)
		for _, c := range []struct{ key, method, path, body string }{
			{s.Key(name+"-kept", store.RoleRead), "GET", "/keys", ""},
			{s.Key(name+"-revoked", store.RoleRead), "DELETE", "/keys/" + name + "-revoked", ""},
			{s.Key(name+"-rotated", store.RoleRead), "POST", "/keys/" + name + "-rotated/rotate", ""},
			{addUser(t, s, name, store.RoleMember), "PATCH", "/users/" + name, `{"role": "create"}`},
		} {
			request := httptest.NewRequest(http.MethodGet, s.URL+"/api/v1"+path, nil)
			request.Header.Set("X-Api-Key", c.key)
			answer := &revokingRecorder{httptest.NewRecorder(), func() { s.API(c.method, c.path, c.body) }}
			aborted := func() (aborted bool) {
				defer func() { aborted = recover() != nil }()
				s.Handler.ServeHTTP(answer, request)
				return false
			}()
			whole := strings.Contains(answer.Body.String(), "the-end")
			if kept := c.method == "GET"; whole != kept || aborted == kept {
				t.Errorf("%s, after %s %s: whole %v, broken off %v", path, c.method, c.path, whole, aborted)
			}
		}
	}
}
