package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/term"
)

// harmless escapes the control and direction characters in text, so that stored text
// cannot control a terminal.
func harmless(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// warn writes one line to standard error.
func (a *app) warn(format string, args ...any) {
	message := strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " ")
	fmt.Fprintln(a.stderr, "shorten:", harmless(message))
}

// note writes a remark to standard error, where it does not disturb a script that reads
// the output.
func (a *app) note(format string, args ...any) {
	fmt.Fprintln(a.stderr, harmless(fmt.Sprintf(format, args...)))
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

// terminalWidth returns the number of columns, or 0 if w is not a terminal.
func terminalWidth(w io.Writer) int {
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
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
