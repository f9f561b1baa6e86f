//go:build linux

package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/api"
	"shorten/internal/testbed"
	"shorten/store/postgres/pgtest"
)

func TestABulkChangeSurvivesAKill(t *testing.T) {
	program := testbed.Build(t)
	t.Run("file", func(t *testing.T) { testBulkKill(t, program.Serve(t, "")) })
	t.Run("PostgreSQL", func(t *testing.T) { testBulkKill(t, program.Serve(t, pgtest.New(t).Database(t))) })
}

func testBulkKill(t *testing.T, s *testbed.Server) {
	const links = 6000
	// The reports are far more than a connection's buffers hold, so the change cannot end while nobody reads them.
	padding := strings.Repeat("x", 1000)
	// A link that was changed twice would lose both folders.
	sheet, path := []byte("code,url\n"), filepath.Join(t.TempDir(), "links.csv")
	for n := range links {
		sheet = fmt.Appendf(sheet, "s%d,https://example.com/old/old/%[1]d/%s\n", n, padding)
	}
	if err := os.WriteFile(path, sheet, 0o600); err != nil {
		t.Fatal(err)
	}
	s.Run("import", path)
	client := api.Client{BaseURL: s.URL, Key: s.Run("key", "add", "test", "--role", "admin"), Transport: http.DefaultTransport}
	count := func(start string) int { return strings.Count(s.Run("export", "--format", "csv"), start) }
	// interruptAndRepeat kills the server once a request has reported its first step.
	interruptAndRepeat := func(request api.Request) (id string) {
		streamed := request
		streamed.Accept = api.ReportStream
		reports, err := client.Open(t.Context(), streamed)
		if err != nil {
			t.Fatal(err)
		}
		defer reports.Close()
		line, err := bufio.NewReader(reports).ReadBytes('\n')
		s.Kill()
		s.Start()
		var first, again api.BulkReport
		if err != nil || json.Unmarshal(line, &first) != nil {
			t.Fatalf("the first report is %.200q: %v", line, err)
		}
		var stored api.BulkPage
		if err := client.Do(t.Context(), api.Request{Method: http.MethodGet, Path: "/bulk/" + first.ID}, &stored); err != nil {
			t.Fatal(err)
		}
		if stored.Done {
			t.Fatal("the change ended before the kill")
		}
		if err := client.Do(t.Context(), request, &again); err != nil {
			t.Fatal(err)
		}
		t.Logf("%d links were changed before the kill", stored.Changed)
		if diff := cmp.Diff([]any{first.ID, int64(links), int64(0)}, []any{again.ID, stored.Changed + again.Changed, again.Failed}); diff != "" {
			t.Errorf("the ID, and the links changed and failed (-want +got):\n%s", diff)
		}
		return first.ID
	}

	replace := api.BulkRequest{Replace: &api.FromTo{From: "example.com/old", To: "example.com"}}
	id := interruptAndRepeat(api.Request{Method: http.MethodPost, Path: "/bulk", Body: replace})
	changed, unchanged := count("example.com/old/"), count("/old/old/")
	interruptAndRepeat(api.Request{Method: http.MethodPost, Path: "/bulk/" + id + "/undo"})
	entries := strings.Count(s.Run("log"), " bulk ")
	if diff := cmp.Diff([]int{links, 0, links, 2}, []int{changed, unchanged, count("/old/old/"), entries}); diff != "" {
		t.Errorf("the links with one folder or more, with two, those undone, and the entries of the log (-want +got):\n%s", diff)
	}
}
