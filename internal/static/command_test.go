package static_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/testbed"
)

func TestTheCommandReportsLossesWithAndWithoutAServer(t *testing.T) {
	program, blocklist := testbed.Build(t), filepath.Join(t.TempDir(), "blocked")
	writeFile(t, blocklist, "other.example.net\n")
	s := program.Serve(t, "", "--blocklist", blocklist)
	s.Run("add", "https://example.com/open", "--slug", "open")
	s.Run("add", secret, "--slug", "blocked")
	s.Stop()
	writeFile(t, blocklist, "secret.example.com\n")
	check := func(when string) {
		var report strings.Builder
		cmd := program.Command("--db", s.DB, "export", "--format", "netlify")
		cmd.Stderr = &report
		_, file, _ := strings.Cut(string(must(cmd.Output())), "\n")
		const loss = "/blocked: left out, since its destination is blocked\n"
		want := []string{"/open https://example.com/open 301\n# " + loss, "shorten: " + loss}
		if diff := cmp.Diff(want, []string{file, report.String()}); diff != "" {
			t.Errorf("%s (-want +got):\n%s", when, diff)
		}
		if records := s.Run("export", "--no-clicks"); strings.Count(records, `"state":""`) != 2 {
			t.Errorf("%s, --no-clicks gives %s", when, records)
		}
	}
	check("with no server")
	s.Start()
	check("with a server")
}
