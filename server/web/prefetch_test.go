package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"shorten/internal/testbed"
	"shorten/server/servertest"
)

func TestAClickAfterAPrefetchIsCounted(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	var prefetched atomic.Bool
	// The page and the link share an origin, where Chromium is the readiest to prefetch.
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/page":
			fmt.Fprint(w, `<!doctype html><title>Page</title><a href="/x">x</a>
				<script type="speculationrules">{"prefetch": [{"urls": ["/x"]}]}</script>`)
		case "/x":
			s.Handler.ServeHTTP(w, r)
			prefetched.CompareAndSwap(false, r.Header.Get("Sec-Purpose") != "")
		default:
			fmt.Fprint(w, "<!doctype html><title>Arrived</title>")
		}
	}))
	t.Cleanup(front.Close)
	link := s.Add(`{"slug":"x","url":"` + front.URL + `/destination"}`)
	b := openTab(t)
	b.open(front.URL + "/page")
	testbed.Eventually(t, "the link is prefetched", prefetched.Load)
	b.do(click("a"))
	b.await("document.title == 'Arrived'")
	equal(t, "clicks", servertest.JSON[struct{ Clicks int }](t, s.API("GET", "/links/"+link.Code, "")).Clicks, 1)
}
