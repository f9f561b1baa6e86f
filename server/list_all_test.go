package server_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/api"
	"shorten/server/servertest"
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
