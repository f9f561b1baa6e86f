package hook

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode"

	"shorten/internal/api"
)

// maxLine, in characters, keeps a line within Discord's 2,000 once it is escaped, and
// within the 4,096 bytes past which ntfy makes an attachment of it.
const maxLine = 900

// discordSuppressEmbeds is the flag that keeps Discord from showing previews of links.
const discordSuppressEmbeds = 1 << 2

// encode returns the body of a request. Users write parts of an event's text, so in a chat
// it must mention nobody and hold no markup. Previews are off, because fetching one could
// use up a destination that works only once.
func encode(format api.HookFormat, event api.Event) (body []byte, mediaType string, err error) {
	event.Text = oneLine(event.Text)
	var value any = event
	switch format {
	case api.FormatNtfy:
		return []byte(event.Text), "text/plain; charset=utf-8", nil
	case api.FormatSlack:
		escaped := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(event.Text)
		value = map[string]any{"text": escaped, "mrkdwn": false, "link_names": false, "unfurl_links": false, "unfurl_media": false}
	case api.FormatDiscord:
		value = map[string]any{
			"content":          escapeForDiscord(event.Text),
			"allowed_mentions": map[string]any{"parse": []string{}},
			"flags":            discordSuppressEmbeds,
		}
	case api.FormatJSON:
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), "application/json", err
}

// oneLine turns line breaks, and characters that control a display, into spaces. It cuts
// a line that is too long.
func oneLine(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Bidi_Control)
	})
	line := []rune(strings.Join(words, " "))
	if len(line) > maxLine {
		line = append(line[:maxLine-1], '…')
	}
	return string(line)
}

// escapeForDiscord makes a line show as it is. A backslash would spoil a URL, so that goes
// in angle brackets, within which Discord reads no markup.
func escapeForDiscord(line string) string {
	words := strings.Split(line, " ")
	for i, word := range words {
		isURL := strings.HasPrefix(word, "https://") || strings.HasPrefix(word, "http://")
		if isURL && !strings.ContainsAny(word, "<>") {
			words[i] = "<" + word + ">"
			continue
		}
		var escaped strings.Builder
		for _, r := range word {
			if strings.ContainsRune("\\*_~`|<>[]()#-@:", r) {
				escaped.WriteByte('\\')
			}
			escaped.WriteRune(r)
		}
		words[i] = escaped.String()
	}
	return strings.Join(words, " ")
}
