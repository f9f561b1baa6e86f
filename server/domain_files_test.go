package server_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/testbed"
	"shorten/server"
	"shorten/server/servertest"
)

// serveFolder starts a server below /s, on a folder in which each file holds its own name.
func serveFolder(t *testing.T, names ...string) (s *servertest.Server, folder string) {
	folder = filepath.Join(t.TempDir(), "files")
	for _, name := range names {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte("file "+name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return servertest.Start(t, servertest.Options{
		BaseURLs: []string{"https://s.example/s"}, Configure: func(c *server.Config) { c.Files = folder },
	}), folder
}

func TestDomainFilesHaveTheTypesThatTheirReadersExpect(t *testing.T) {
	const text = "text/plain; charset=utf-8"
	types := map[string]string{
		"robots.txt": text, "favicon.ico": "image/x-icon", ".well-known/security.txt": text, ".well-known/atproto-did": text,
		".well-known/webfinger": "application/jrd+json", ".well-known/host-meta": "application/xrd+xml", ".well-known/matrix/server": "application/json",
		".well-known/apple-app-site-association": "application/json", ".well-known/assetlinks.json": "application/json",
		".well-known/openpgpkey/hu/abc": "application/octet-stream",
	}
	var names []string
	for name := range types {
		names = append(names, name)
	}
	s, _ := serveFolder(t, names...)
	plain := httptest.NewServer(s.Handler.PlainHTTP())
	defer plain.Close()
	for name, mediaType := range types {
		for _, base := range []string{s.URL + "/", s.URL + "/s/", plain.URL + "/", plain.URL + "/s/"} {
			response, err := testbed.Client().Get(base + name + "?resource=acct:a@s.example")
			if err != nil {
				t.Fatal(err)
			}
			body, _ := io.ReadAll(response.Body)
			response.Body.Close()
			header := response.Header
			got := []string{response.Status, string(body), header.Get("Content-Type"), header.Get("Access-Control-Allow-Origin"), header.Get("Content-Security-Policy")}
			if diff := cmp.Diff([]string{"200 OK", "file " + name, mediaType, "*", "sandbox"}, got); diff != "" {
				t.Errorf("%s%s (-want +got):\n%s", base, name, diff)
			}
		}
	}
}

func TestNothingElseInTheFolderIsServed(t *testing.T) {
	s, folder := serveFolder(t, "../outside", "notes", ".well-known/.hidden", ".well-known/folder/index.html", ".well-known/real")
	for name, target := range map[string]string{"relative": "../../outside", "absolute": filepath.Join(folder, "../outside"), "inside": "../notes"} {
		if err := os.Symlink(target, filepath.Join(folder, ".well-known", name)); err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range []string{
		"notes", ".well-known", ".well-known/", ".well-known/folder", ".well-known/folder/", ".well-known/.hidden", ".well-known/missing",
		".well-known/../notes", ".well-known/%2e%2e/notes", ".well-known/..%2f..%2foutside", ".well-known//real", ".well-known/real/", ".well-known/real%00",
		".well-known/relative", ".well-known/absolute",
	} {
		for _, base := range []string{"/", "/s/"} {
			if a := s.Do("GET", base+path, ""); a.Status != http.StatusNotFound {
				t.Errorf("%s%s: %d %s", base, path, a.Status, a.Body)
			}
		}
	}
	if a := s.Do("GET", "/.well-known/inside", ""); a.Body != "file notes" {
		t.Errorf("a symbolic link within the folder gives %d %s", a.Status, a.Body)
	}
	if a := s.Do("POST", "/s/.well-known/real", ""); a.Status != http.StatusNotFound {
		t.Errorf("POST gives %d %s", a.Status, a.Body)
	}
	if a := s.Do("GET", "/robots.txt", ""); !strings.Contains(a.Body, "Disallow: /s/api/") {
		t.Errorf("with no robots.txt in the folder, the server's own is %q", a.Body)
	}
}

func TestACMEKeepsItsPath(t *testing.T) {
	s, _ := serveFolder(t, ".well-known/acme-challenge/token", ".well-known/atproto-did")
	const directory = "http://127.0.0.1/never-asked"
	if err := s.SetCertificate(t.Context(), directory+" token+http-01", []byte("the proof")); err != nil {
		t.Fatal(err)
	}
	handler := s.Certificates(directory, "").HTTPHandler(s.Handler.PlainHTTP())
	for path, want := range map[string]string{"acme-challenge/token": "the proof", "atproto-did": "file .well-known/atproto-did"} {
		answer := httptest.NewRecorder()
		handler.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "http://s.example/.well-known/"+path, nil))
		if got := answer.Body.String(); got != want {
			t.Errorf("%s gives %q, want %q", path, got, want)
		}
	}
}
