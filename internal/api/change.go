package api

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"shorten/store"
)

// A Change is an entry of a link's history, or of the audit list.
type Change struct {
	At       time.Time    `json:"at"`
	By       string       `json:"by"`
	Action   store.Action `json:"action"`
	Code     string       `json:"code,omitempty"`
	ShortURL string       `json:"short_url,omitempty"`
	Key      string       `json:"key,omitempty"`
	Fields   []Difference `json:"fields"`

	Bulk   *BulkSummary `json:"bulk,omitempty"`    // what an entry with the action bulk stands for
	BulkID string       `json:"bulk_id,omitempty"` // the bulk change that a link's change is part of
}

// A Difference is one field before and after a change, as text. Empty is not set.
type Difference struct {
	Field string `json:"field"`
	From  string `json:"from"`
	To    string `json:"to"`
}

func (d Difference) String() string {
	switch {
	case d.From == "":
		return fmt.Sprintf("%s: %s", d.Field, d.To)
	case d.To == "":
		return fmt.Sprintf("%s: %s → (none)", d.Field, d.From)
	}
	return fmt.Sprintf("%s: %s → %s", d.Field, d.From, d.To)
}

// ChangePage is a list of changes, newest first.
type ChangePage struct {
	Changes []Change `json:"changes"`
	Next    string   `json:"next,omitempty"`
}

// A Setting is one field of a link as text, in the form that Fields.SetText
// takes. Of the password it tells only whether there is one.
type Setting struct {
	Field, Text string
}

// Settings returns what an owner can change of a link.
func (l *Link) Settings() []Setting {
	var rules []string
	for _, rule := range l.Rules {
		rules = append(rules, FormatRule(rule))
	}
	instant := func(t time.Time) string { return t.Format(time.RFC3339) }
	settings := []Setting{
		{"url", l.URL}, {"slug", l.Code}, {"aliases", JoinAliases(l.Aliases)},
		{"title", l.Title}, {"tags", strings.Join(l.Tags, ", ")},
		{"starts_at", text(l.StartsAt, instant)}, {"expires_at", text(l.ExpiresAt, instant)},
		{"max_clicks", text(l.MaxClicks, func(n int64) string { return strconv.FormatInt(n, 10) })},
		{"password", when(l.HasPassword, "set")}, {"redirect_status", text(l.RedirectStatus, strconv.Itoa)},
		{"forward_query", when(l.ForwardQuery, "on")}, {"forward_path", when(l.ForwardPath, "on")},
		{"rules", strings.Join(rules, "\n")},
	}
	for _, extra := range Extras() {
		settings = append(settings, Setting{extra.Name, extra.Text(&l.Extras)})
	}
	return settings
}

func text[T any](value *T, format func(T) string) string {
	if value == nil {
		return ""
	}
	return format(*value)
}

func when(set bool, text string) string {
	if set {
		return text
	}
	return ""
}
