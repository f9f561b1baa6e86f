package hook

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"shorten/internal/api"
)

// FuzzFormat checks that users' text gives each chat one line that it takes, with no markup for Slack.
func FuzzFormat(f *testing.F) {
	f.Add("<!channel> @everyone\n**https://example.com/a_b** \xff")
	f.Add(strings.Repeat("http:// ", 300))
	f.Add(strings.Repeat("*", 3000))
	f.Fuzz(func(t *testing.T, text string) {
		var lines struct{ Text, Content string }
		for _, format := range []api.HookFormat{api.FormatSlack, api.FormatDiscord} {
			body, _, err := encode(format, api.Event{Text: text})
			if err != nil || json.Unmarshal(body, &lines) != nil {
				t.Fatalf("%s: %q, %v", format, body, err)
			}
		}
		plain, _, err := encode(api.FormatNtfy, api.Event{Text: text})
		all := lines.Text + lines.Content + string(plain)
		if err != nil || !utf8.ValidString(all) || strings.ContainsFunc(all, unicode.IsControl) || strings.ContainsAny(lines.Text, "<>") {
			t.Errorf("the lines are %q: %v", all, err)
		}
		if utf8.RuneCountInString(lines.Content) > 2000 || len(plain) > 4096 {
			t.Errorf("too long for Discord or ntfy: %q", all)
		}
	})
}
