package cli

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"testing"

	"shorten/internal/check/checktest"
)

func TestCheckCommand(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(checktest.Pages)) // Its URL has no name to look up.
	defer site.Close()
	db := filepath.Join(t.TempDir(), "shorten.db")
	const allow = "--fetch-allow=127.0.0.1"
	for _, step := range []struct {
		args  []string
		fails bool
		want  string
	}{
		{args: []string{"add", site.URL + "/a?title=Manual", "--slug=fine", "--tag=t"}},
		{args: []string{"add", site.URL + "/b?status=404", "--slug=gone"}},
		{args: []string{"add", site.URL + "/c?status=301&Location=/new", "--slug=old", "--tag=t"}},
		{args: []string{"check"}, want: `private, and --fetch-allow(?s:.*)Checked 3: 3 unknown`},
		{args: []string{"check", allow}, fails: true, want: `/gone +failing +404(?s:.*)/old +moved +200 .*/new\nChecked 3: 1 ok, 1 moved, 1 failing`},
		{args: []string{"check"}, want: `keeps its last result(?s:.*)Checked 3: 3 unknown`},
		{args: []string{"check", allow, "--only=failing", "--json"}, fails: true, want: `"checked": ?1,`},
		{args: []string{"ls", "--check=ok"}, want: `/fine .* ok .* Manual +t\n$`},
		{args: []string{"show", "gone"}, want: `check +failing \(404\)(?s:.*)failing_since`},
		{args: []string{"check", allow, "--tag=t", "--follow-moves", "--dry-run"}, want: `1 link would be changed`},
		{args: []string{"check", allow, "--tag=t", "--follow-moves"}, want: `1 link changed(?s:.*)undo --bulk`},
		{args: []string{"check", allow, "--tag=t"}, want: `^Checked 2: 2 ok.\n$`},
		{args: []string{"check", "--dry-run"}, fails: true, want: `needs --follow-moves`},
		{args: []string{"check", "--fetch-allow=intranet"}, fails: true, want: `no address or range`},
	} {
		var out bytes.Buffer
		root := (&app{stdin: new(bytes.Buffer), stdout: &out, stderr: &out}).root()
		root.SetArgs(append(step.args, "--db", db))
		err := root.ExecuteContext(t.Context())
		if err != nil {
			out.WriteString(err.Error())
		}
		if (err != nil) != step.fails || !regexp.MustCompile(step.want).Match(out.Bytes()) {
			t.Errorf("%v ends with %v, and should print %s:\n%s", step.args, err, step.want, &out)
		}
	}
}
