package transfer

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/api"
	"shorten/store"
)

func TestOnlyTheListOfLinksIsTaken(t *testing.T) {
	lists := strings.NewReplacer("LIVE", `[{"from":"a","to":"http://a"}]`, "OTHER", `[{"from":"b","to":"http://b"},{"from":"c","to":"http://c"}]`)
	for text, unused := range map[string]string{
		`{"links":LIVE,"deleted":OTHER}`:       "deleted",
		`{"old":OTHER,"links":LIVE}`:           "old",
		`{"rewrites":OTHER,"redirects":LIVE}`:  "rewrites",
		`{"mine":LIVE,"drafts":OTHER}`:         "drafts",
		`[{"old":OTHER,"links":LIVE}]`:         "old",
		`{"data":{"links":LIVE,"old":OTHER}}`:  "old",
		"links: LIVE\nsecret: OTHER\nx: /x\n#": "secret",
	} {
		text = lists.Replace(text)
		if got := outline(read(t, text, Options{})); got != "1 a http://a" {
			t.Errorf("%s: %s", text, got)
		}
		s, _ := open(text, Options{})
		if diff := cmp.Diff(api.UnusedColumn{Name: unused, Rows: 2}, s.Unused()[0]); diff != "" {
			t.Errorf("%s: %s", text, diff)
		}
	}
	for _, text := range []string{`{"rewrites":OTHER}`, `{"work":LIVE,"home":OTHER}`} {
		if _, err := open(lists.Replace(text), Options{}); err == nil || !strings.Contains(err.Error(), "rename each list") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestPermanentGivesAStatus(t *testing.T) {
	for members, want := range map[string]int{`"permanent":false`: 307, `"permanent":true`: 308, `"statusCode":302,"permanent":true`: 302} {
		row := read(t, `[{"source":"/a","destination":"http://a",`+members+`}]`, Options{})[0]
		if diff := cmp.Diff(&want, row.Record.RedirectStatus); diff != "" {
			t.Errorf("%s: %s", members, diff)
		}
	}
}

func TestARowThatComesInDeletedSaysWhy(t *testing.T) {
	for _, member := range []string{
		`"status":"draft"`, `"status":"paused"`, `"state":"expired"`, `"enabled":false`, `"published":false`, `"public":false`, `"banned":true`,
	} {
		row := read(t, `[{"code":"a","url":"http://a",`+member+`}]`, Options{})[0]
		name := strings.Split(member, `"`)[1]
		if row.Record.State != store.Deleted || len(row.Warnings) != 1 || !strings.Contains(row.Warnings[0], name) {
			t.Errorf("%s: %s, %q", member, row.Record.State, row.Warnings)
		}
	}
}

func TestAListOfSourcesIsACodeWithAliases(t *testing.T) {
	rows := read(t, "- from: [/a1, /a2, /a1]\n  to: http://a\n- from: [/b, /c/*]\n  to: http://b\n", Options{})
	if diff := cmp.Diff([]string{"a1", "a2"}, append([]string{rows[0].Record.Code}, rows[0].Record.Aliases...)); diff != "" {
		t.Error(diff)
	}
	if rows[1].Err == nil {
		t.Error("a splat in a list is taken for a code")
	}
}

func TestAMapLosesOnlyItsRelativeEntries(t *testing.T) {
	for text, want := range map[string]string{
		`{"docs":"http://a","cv":"cv.pdf","about":"about.html"}`: "1 docs http://a | 1 ! | 1 !",
		`{"docs":"http://a","notes":"../notes"}`:                 "1 docs http://a | 1 !",
		`{"docs":"http://a","home":"example.org"}`:               "1 docs http://a | 1 home example.org",
		"docs: http://a\ncv: cv.pdf\n":                           "1 docs http://a | 2 !",
	} {
		if got := outline(read(t, text, Options{})); got != want {
			t.Errorf("%s: %s, want %s", text, got, want)
		}
	}
}
