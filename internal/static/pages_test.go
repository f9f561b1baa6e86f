package static_test

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/net/html"

	"shorten/internal/testbed"
)

func unzip(text string) *zip.Reader {
	return must(zip.NewReader(strings.NewReader(text), int64(len(text))))
}

func TestPagesHoldEveryDestination(t *testing.T) {
	s := newSite(t)
	want, got := map[string][]string{}, map[string][]string{}
	for _, link := range s.open {
		for _, code := range append(link.Aliases, link.Code) {
			want["s/"+code+"/index.html"] = []string{"0; url=" + link.URL, link.URL}
		}
	}
	delete(want, "s/ab/index.html/index.html") // The report names it.
	files := unzip(s.export("format=html"))
	for _, file := range files.File {
		page := must(html.Parse(bytes.NewReader(must(fs.ReadFile(files, file.Name)))))
		for node := range page.Descendants() {
			for _, attribute := range node.Attr {
				if attribute.Key == "content" || attribute.Key == "href" {
					got[file.Name] = append(got[file.Name], attribute.Val)
				}
			}
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("pages (-want +got):\n%s", diff)
	}
}

func TestABrowserFollowsThePages(t *testing.T) {
	chromium := testbed.Need(t, "chromium")
	destination := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "arrived at %s.", r.RequestURI)
	}))
	defer destination.Close()
	s := newSite(t)
	s.add(fields{"slug": "打开", "url": destination.URL + "/a;b?c=$1", "forward_query": true})
	host := httptest.NewServer(http.FileServerFS(unzip(s.export("format=html"))))
	defer host.Close()
	for query, want := range map[string]string{"": "arrived at /a;b?c=$1.", "?d=2": "arrived at /a;b?c=$1&d=2."} {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		page := must(exec.CommandContext(ctx, chromium, "--headless", "--no-sandbox", "--no-proxy-server", "--disable-background-networking",
			"--disable-component-update", "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
			"--user-data-dir="+t.TempDir(), "--virtual-time-budget=5000", "--dump-dom", host.URL+pathOf("打开")+query).Output())
		if !strings.Contains(html.UnescapeString(string(page)), want) {
			t.Errorf("with the query %q the browser shows %s, want %q", query, page, want)
		}
	}
}
