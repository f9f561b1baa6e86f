package server_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/api"
	"shorten/internal/testbed"
	"shorten/server/servertest"
	"shorten/store"
)

func TestAnExportWithoutClicksChangesOnlyWithALink(t *testing.T) {
	for _, format := range []string{"jsonl", "csv"} {
		t.Run(format, func(t *testing.T) {
			s := servertest.Start(t, servertest.Options{BaseURLs: []string{"https://s.example"}})
			s.Add(`{"slug": "brief", "url": "https://example.com/brief", "expires_at": "2s"}`)
			s.Add(`{"slug": "plain", "url": "https://example.com/plain"}`)
			s.Add(`{"slug": "once", "url": "https://example.com/once", "max_clicks": 1}`)
			s.Add(`{"slug": "gone", "url": "https://example.com/gone"}`)
			s.API("DELETE", "/links/gone", "")
			path := "/export?clicks=false&format=" + format
			before := s.API("GET", path, "").Body
			stateOf := func(s *servertest.Server, code string) store.State {
				return servertest.JSON[api.Link](t, s.API("GET", "/links/"+code, "")).State
			}

			s.Visit("/plain")
			s.Do("GET", "/plain", "")
			s.Do("POST", "/once", "", "User-Agent", testbed.BrowserAgent)
			testbed.Eventually(t, "one link has expired and one is used up", func() bool {
				return stateOf(s, "brief") == store.Expired && stateOf(s, "once") == store.UsedUp
			})
			if diff := cmp.Diff(before, s.API("GET", path, "").Body); diff != "" {
				t.Errorf("visits and the clock changed the export:\n%s", diff)
			}

			other := servertest.Start(t, servertest.Options{BaseURLs: []string{"https://s.example"}})
			other.API("POST", "/import", before)
			if diff := cmp.Diff(before, other.API("GET", path, "").Body); diff != "" {
				t.Errorf("an import changed the export:\n%s", diff)
			}
			if state := stateOf(other, "gone"); state != store.Deleted {
				t.Errorf("the deleted link came back %s", state)
			}

			s.API("PATCH", "/links/plain", `{"title": "New"}`)
			if s.API("GET", path, "").Body == before {
				t.Error("an edit did not change the export")
			}
		})
	}
}

func TestAnExportRefusesWhatItCannotDo(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	for query, want := range map[string]string{
		"format=apache":                       "nginx, caddy, netlify or html",
		"format=csv&domain=127.0.0.1":         "csv has every link",
		"report=true":                         "jsonl has every link",
		"clicks=few":                          "true or false",
		"format=nginx&domain=unknown.example": "no domain of this server",
	} {
		if a := s.API("GET", "/export?"+query, ""); a.Status != http.StatusBadRequest || !strings.Contains(a.Body, want) {
			t.Errorf("%s: %d %s, want 400 and %q", query, a.Status, a.Body, want)
		}
	}
}
