package transfer

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

// A Writer writes an export that Open reads back.
type Writer struct {
	out   *bufio.Writer
	jsonl *json.Encoder // nil for CSV
}

// csvHeader starts with a byte-order mark, without which Excel does not read UTF-8.
// The columns of api.Extras follow it, and then the owner.
const csvHeader = "\uFEFFcode,short_url,url,domain,aliases,title,tags,created_at,updated_at,created_by,starts_at,expires_at," +
	"max_clicks,has_password,redirect_status,forward_query,forward_path,rules,clicks,bot_clicks,state"

// NewWriter starts an export as "jsonl", which keeps every field, or as "csv",
// which keeps all but the password hash. It writes nothing to w yet.
func NewWriter(w io.Writer, format string) (*Writer, error) {
	out := bufio.NewWriterSize(w, chunk)
	switch format {
	case "jsonl":
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		return &Writer{out, encoder}, nil
	case "csv":
		header := csvHeader
		for _, extra := range api.Extras() {
			header += "," + extra.Name
		}
		_, err := out.WriteString(header + ",owner\r\n")
		return &Writer{out: out}, err
	}
	return nil, store.Invalid("format", "the format is jsonl or csv, not %.20q", format)
}

// Write adds one link.
func (w *Writer) Write(r api.Record) error {
	if w.jsonl != nil {
		return w.jsonl.Encode(r)
	}
	cells := []string{
		textCell(r.Code), textCell(r.ShortURL), textCell(r.URL), textCell(r.Domain), listCell(r.Aliases, parseAliases), textCell(r.Title),
		listCell(r.Tags, parseTags), timeCell(&r.CreatedAt), timeCell(&r.UpdatedAt), textCell(r.CreatedBy), timeCell(r.StartsAt),
		timeCell(r.ExpiresAt), numberCell(r.MaxClicks), strconv.FormatBool(r.HasPassword || r.PasswordHash != ""),
		numberCell(r.RedirectStatus), strconv.FormatBool(r.ForwardQuery), strconv.FormatBool(r.ForwardPath),
		jsonCell(r.Rules), numberCell(&r.Clicks), numberCell(&r.BotClicks), textCell(string(r.State)),
	}
	for _, extra := range api.Extras() {
		cells = append(cells, extraCell(extra.Value(&r.Extras)))
	}
	cells = append(cells, textCell(r.Owner))
	_, err := w.out.WriteString(strings.Join(cells, ",") + "\r\n")
	return err
}

// Flush writes what is buffered. Call it after the last link.
func (w *Writer) Flush() error { return w.out.Flush() }

// textCell quotes more than encoding/csv does: space at the end, which reading
// would trim, and the semicolons at which some spreadsheets also split.
func textCell(text string) string {
	if text = guard(text); strings.ContainsAny(text, "\",;\t\r\n") || text != strings.TrimSpace(text) {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

// listCell falls back on JSON for the rare names that commas would not keep apart.
func listCell(names []string, parse func(string) []string) string {
	if plain := strings.Join(names, ", "); slices.Equal(parse(plain), names) {
		return textCell(plain)
	}
	return jsonCell(names)
}

func extraCell(value reflect.Value) string {
	switch value.Kind() {
	case reflect.String:
		return textCell(value.String())
	case reflect.Slice:
		return jsonCell(value.Interface())
	}
	return fmt.Sprint(value)
}

// jsonCell takes a slice. The cell of an empty one is empty.
func jsonCell(list any) string {
	if reflect.ValueOf(list).Len() == 0 {
		return ""
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(list) // Neither a link's lists nor a Builder can fail.
	return textCell(strings.TrimSpace(text.String()))
}

func timeCell(t *time.Time) string {
	if t == nil || t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}

func numberCell[T int | int64](n *T) string {
	if n == nil {
		return ""
	}
	return strconv.FormatInt(int64(*n), 10)
}
