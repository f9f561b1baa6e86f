package cli_test

import (
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/testbed"
)

func TestProgram(t *testing.T) {
	program := testbed.Build(t)
	t.Run("is under 28 MB", func(t *testing.T) {
		info, err := os.Stat(string(program))
		if err != nil {
			t.Fatal(err)
		}
		if info.Size() >= 28e6 {
			t.Errorf("stripped, it has %d bytes", info.Size())
		}
	})
	t.Run("serves while its provider is down, and keeps its secrets", func(t *testing.T) {
		const secret = "the-client-secret"
		s := program.Serve(t, "", "--access-log", "--oidc-issuer", "http://"+testbed.FreeAddress(t), "--oidc-client-id", "x", "--oidc-client-secret", secret)
		status := func(method, address string) int {
			parsed, err := url.Parse(address)
			if err != nil {
				t.Fatal(err)
			}
			request, err := http.NewRequestWithContext(t.Context(), method, s.URL+parsed.RequestURI(), nil)
			if err != nil {
				t.Fatal(err)
			}
			response, err := testbed.Client().Do(request)
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			_, _ = io.Copy(io.Discard, response.Body)
			return response.StatusCode
		}
		short, shared := s.Run("add", "https://example.com/", "--slug", "a"), s.Run("share", "a")
		got := []int{status("GET", "/-/oidc"), status("GET", short), status("POST", s.Run("login")), status("GET", shared)}
		if diff := cmp.Diff([]int{502, 301, 303, 200}, got); diff != "" {
			t.Errorf("statuses (-want +got):\n%s", diff)
		}
		s.Stop()
		data, err := os.ReadFile(s.DB)
		if err != nil {
			t.Fatal(err)
		}
		_, token, _ := strings.Cut(shared, "token=")
		if strings.Contains(string(data)+s.Log(), secret) || strings.Contains(s.Log(), token) {
			t.Errorf("a secret is in the data file, or in this log:\n%s", s.Log())
		}
	})
}
