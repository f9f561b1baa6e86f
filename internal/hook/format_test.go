package hook

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"shorten/internal/api"
)

func TestFormatIsRecognised(t *testing.T) {
	for address, want := range map[string]api.HookFormat{
		"https://hooks.slack.com/services/T000/B000/abc":                         api.FormatSlack,
		"https://hooks.slack-gov.com/services/T000/B000/abc":                     api.FormatSlack,
		"https://discord.com/api/webhooks/123456789012345678/a-b_c":              api.FormatDiscord,
		"https://discordapp.com/api/v10/webhooks/123456789012345678/a?thread_id": api.FormatDiscord,
		" https://NTFY.sh/links\n":                                               api.FormatNtfy,
		"https://me:pass@ntfy.example.com/links":                                 api.FormatNtfy,
		"https://example.com/api/webhooks/1/shorten":                             api.FormatJSON,
		"http://10.0.0.5:8000":                                                   api.FormatJSON,
	} {
		h, err := parseRequest(api.NewHook{URL: address})
		must(t, err)
		equal(t, address, h.Format, want)
	}
}

func TestBadRequestsAreNotRepeated(t *testing.T) {
	const good = "https://example.com/hush"
	for _, request := range []api.NewHook{
		{}, {URL: "example.com/hush"}, {URL: "ftp://example.com/hush"}, {URL: "https:///hush"}, {URL: good + "%zz"},
		{URL: good + " more"}, {URL: good + "\nmore"}, {URL: good + strings.Repeat("h", maxURL)},
		{URL: good, Events: []api.EventType{good}}, {URL: good, Format: good},
	} {
		if _, err := parseRequest(request); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%.80v: %v", request, err)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const text = "<!channel> @everyone\n*a* [b](c) \u202e&amp; https://example.com/a_b_ https://example.com/><@1>"
	for format, want := range map[api.HookFormat]string{
		api.FormatNtfy: "<!channel> @everyone *a* [b](c) &amp; https://example.com/a_b_ https://example.com/><@1>",
		api.FormatSlack: `{"link_names":false,"mrkdwn":false,"text":"&lt;!channel&gt; @everyone *a* [b](c) &amp;amp; ` +
			`https://example.com/a_b_ https://example.com/&gt;&lt;@1&gt;","unfurl_links":false,"unfurl_media":false}`,
		api.FormatDiscord: `{"allowed_mentions":{"parse":[]},"content":"\\<!channel\\> \\@everyone \\*a\\* \\[b\\]\\(c\\) &amp; ` +
			`<https://example.com/a_b_> https\\://example.com/\\>\\<\\@1\\>","flags":4}`,
	} {
		body, _, err := encode(format, api.Event{Text: text})
		must(t, err)
		equal(t, string(format), string(body), want)
	}
}

func TestLongLinesFit(t *testing.T) {
	for _, piece := range []string{"*", "😀", "http:// "} {
		event := api.Event{Text: strings.Repeat(piece, 5000)}
		body, _, err := encode(api.FormatNtfy, event)
		must(t, err)
		if len(body) >= 4096 || !utf8.Valid(body) {
			t.Errorf("ntfy gets %d bytes of %s", len(body), piece)
		}
		body, _, err = encode(api.FormatDiscord, event)
		must(t, err)
		var message struct{ Content string }
		must(t, json.Unmarshal(body, &message))
		if n := utf8.RuneCountInString(message.Content); n > 2000 {
			t.Errorf("Discord gets %d characters of %s", n, piece)
		}
	}
}
