package shlink_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"shorten/internal/testbed"
)

func TestShlinksOwnClient(t *testing.T) {
	node := testbed.Need(t, "node")
	dir := testbed.InstallNPM(t, "testdata")

	s := testbed.Build(t).Serve(t, "")
	s.Stop() // The base URL needs the address.
	s.Flags = []string{"--base-url", s.URL, "--base-url", "http://b.example", "--access-log"}
	s.Start()
	key := s.Run("key", "add", "sdk")
	script := exec.CommandContext(t.Context(), node, "sdk.mjs")
	script.Dir, script.Env = dir, append(os.Environ(), "BASE_URL="+s.URL, "API_KEY="+key, "BROWSER_AGENT="+testbed.BrowserAgent)
	if out, err := script.CombinedOutput(); err != nil || !strings.Contains(string(out), "done") {
		t.Fatalf("sdk.mjs: %v\n%s", err, out)
	}

	response, err := testbed.Client().Get(s.URL + "/rest/v1/short-urls/shorten?longUrl=https://example.com/&apiKey=" + key)
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	s.Stop()
	if !strings.Contains(s.Log(), "/short-urls/shorten") || strings.Contains(s.Log(), key) {
		t.Errorf("the log must have the request, and not its key:\n%s", s.Log())
	}
}
