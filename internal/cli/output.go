package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// harmless escapes the control and direction characters in text, so that stored text
// cannot control a terminal.
func harmless(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isHarmful) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if isHarmful(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func isHarmful(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r)
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// warn writes one line to standard error, with the program's name in front.
func (a *app) warn(format string, args ...any) {
	a.note("%s%s", textIf(!a.json, "shorten: "), strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " "))
}

// note writes a remark to standard error, where it does not disturb a script that reads
// the output. Under --json it is an object too, so that jq can read all of standard error.
func (a *app) note(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if a.json {
		_ = printJSON(a.stderr, map[string]string{"note": text})
		return
	}
	fmt.Fprintln(a.stderr, harmless(text))
}

// logger returns the log of a command that works on the data itself.
func (a *app) logger() *slog.Logger {
	options := &slog.HandlerOptions{Level: slog.LevelWarn}
	if !a.json {
		return slog.New(slog.NewTextHandler(a.stderr, options))
	}
	options.ReplaceAttr = func(_ []string, attr slog.Attr) slog.Attr {
		if attr.Key == slog.MessageKey {
			attr.Key = "note"
		}
		return attr
	}
	return slog.New(slog.NewJSONHandler(a.stderr, options))
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// result prints an answer of the API if --json is set, and otherwise the given line.
func (a *app) result(answer any, line string) error {
	if a.json {
		return printJSON(a.stdout, answer)
	}
	_, err := fmt.Fprintln(a.stdout, harmless(line))
	return err
}

// terminalWidth returns the number of columns, or 0 if a stream is not a terminal.
func terminalWidth(stream any) int {
	if file, ok := fileOf(stream); ok && term.IsTerminal(int(file.Fd())) {
		width, _, _ := term.GetSize(int(file.Fd()))
		return cmp.Or(width, 80)
	}
	return 0
}

// some returns a count with its noun, such as "1 link" or "2 links".
func some(n int64, thing string) string { return fmt.Sprint(n, " ", thing, textIf(n != 1, "s")) }

func textIf(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func localTime(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }
