package api

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"shorten/store"
)

func TestParseTime(t *testing.T) {
	now := time.Date(2027, 1, 2, 10, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"2027-04-03": "2027-04-03T00:00:00Z", "2027-04-03T10:00:00+02:00": "2027-04-03T08:00:00Z", "2027-04-03T10:00:00 02:00": "2027-04-03T08:00:00Z",
		"2027-04-03 10:00Z": "2027-04-03T10:00:00Z", "2027-04-03T10:00:00.5-0330": "2027-04-03T13:30:00Z",
		"24h": "2027-01-03T10:00:00Z", "7d": "2027-01-09T10:00:00Z", "1d12h": "2027-01-03T22:00:00Z", "2w": "2027-01-16T10:00:00Z",
		"3m": "2027-01-02T10:03:00Z", "3mo": "2027-04-02T10:00:00Z",
		"03/04/2027": "", "3.4.27": "", "2027-04-03 10:00": "", "2027-02-30": "", "-1h": "", "0": "", "7": "", "1d-1h": "", "101y": "", "0001-01-01": "",
	} {
		got, err := ParseTime("expires_at", text, time.UTC, now.Add)
		if (err != nil) != (want == "") || err == nil && got.Format(time.RFC3339) != want {
			t.Errorf("%q gives %v, %v; want %q", text, got, err, want)
		}
	}
}

func TestRulesAsText(t *testing.T) {
	want := []store.Rule{{OS: []string{"ios", "macos"}, Language: []string{"de"}, URL: "https://example.com/?url=a,b"}, {Country: []string{"DE"}, Deny: true}}
	for _, text := range []string{
		FormatRule(want[0]) + "\n" + FormatRule(want[1]),
		"os=ios, macos,language=de,url=https://example.com/?url=a,b\r\n\r\ndeny country=DE",
		`[{"os":["ios","macos"],"language":["de"],"url":"https://example.com/?url=a,b"},{"country":["DE"],"deny":true}]`,
	} {
		got, err := ParseRules(text)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%q: %v %s", text, err, diff)
		}
	}
	for _, text := range []string{"ios deny", "system=ios deny", "url=example.com os=ios", "{"} {
		if rules, err := ParseRules(text); err == nil {
			t.Errorf("%q gives %v", text, rules)
		}
	}
}
