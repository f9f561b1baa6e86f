package transfer

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"shorten/internal/api"
	"shorten/store"
)

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func some[T any](r *rand.Rand, one func() T) []T {
	list := pick(r, nil, []T{})
	for range r.IntN(3) {
		list = append(list, one())
	}
	return list
}

// randomRecord makes a valid link out of the pieces that spreadsheets and parsers trip on.
func randomRecord(r *rand.Rand) api.Record {
	join := func(pieces ...string) (s string) {
		for range 1 + r.IntN(3) {
			s += pick(r, pieces...)
		}
		return s
	}
	code := func() string {
		return join("007", "-x", "a", "1e5", "ü", "😀", "a.b/c", "null", "true", "mar-1", "_", "code")
	}
	text := func() string {
		return join("'", "'", "=", "+", "-", "@", `"`, ",", ";", "|", " ", "\u00a0", "#", "[", "]", `["x"]`, `\`, "7", "x", "日本", "null",
			"\u2028", "\uFEFF", "＝", "{{", "http://x")
	}
	tag := func() string {
		if tag := text(); store.ValidateTag(tag) == nil {
			return tag
		}
		return "t"
	}
	url := func() string { return "https://e.test/" + text() + "?a=1&b=%20" }
	moment := func() time.Time { return time.Unix(r.Int64N(1<<33), pick(r, 0, r.Int64N(1e9))).UTC() }
	record := api.Record{PasswordHash: pick(r, "", "$argon2id$v=19$m=1,t=1$c2FsdA$aGFzaA"), Link: api.Link{
		Code: code(), ShortURL: "https://s.test/base/" + code(), URL: url(), Domain: pick(r, "", "s.test", "localhost:8080", "10.0.0.1"),
		Aliases: some(r, code), Title: pick(r, "", text()), Tags: some(r, tag), CreatedAt: moment(), UpdatedAt: pick(r, time.Time{}, moment()),
		CreatedBy: pick(r, "", text()), StartsAt: pick(r, nil, new(moment())), ExpiresAt: pick(r, nil, new(moment())),
		MaxClicks: pick(r, nil, new(1+r.Int64N(9))), RedirectStatus: pick(r, nil, new(pick(r, store.RedirectStatuses()...))),
		ForwardQuery: pick(r, true, false), ForwardPath: pick(r, true, false), Clicks: pick(r, 0, r.Int64N(maxCount)), BotClicks: r.Int64N(20),
		State: pick(r, store.States()...),
		Rules: some(r, func() store.Rule {
			return pick(r, store.Rule{OS: []string{"ios"}, Device: []string{"tv"}, URL: url()},
				store.Rule{Country: []string{"DE", "AT"}, Language: []string{"de"}, Deny: true})
		}),
	}}
	record.Extras = store.Extras{
		Split:    pick(r, nil, []store.Split{{URL: url(), Percent: 30}, {URL: url(), Percent: 1}}),
		Template: pick(r, true, false), FallbackURL: pick(r, "", url()),
		Card: pick(r, nil, &store.Card{Title: text()}, &store.Card{Description: text(), Image: url()}),
	}
	record.HasPassword = record.PasswordHash != "" || r.IntN(9) == 0
	if record.State == store.Deleted && r.IntN(2) == 0 {
		record.URL = "" // purged
	}
	return record
}

func export(t testing.TB, format string, records []api.Record) string {
	t.Helper()
	var out strings.Builder
	w, err := NewWriter(&out, format)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range records {
		if err := w.Write(r); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func checkReadsBack(t *testing.T, text string, want []api.Record, options ...cmp.Option) {
	t.Helper()
	var got []api.Record
	for _, row := range read(t, text, Options{}) {
		if row.Err != nil {
			t.Fatalf("line %d: %v", row.Line, row.Err)
		}
		got = append(got, row.Record)
	}
	if diff := cmp.Diff(want, got, options...); diff != "" {
		t.Fatalf("%.3000s", diff)
	}
}

func TestExportsReadBack(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		var records []api.Record
		for range 1 + seed%12 {
			records = append(records, randomRecord(r))
		}
		checkReadsBack(t, export(t, "jsonl", records), records)

		sheet := export(t, "csv", records)
		for i := range records {
			records[i].PasswordHash = ""
		}
		checkReadsBack(t, sheet, records, cmpopts.EquateEmpty())
		rows, err := csv.NewReader(strings.NewReader(sheet)).ReadAll()
		if err != nil || strings.Contains(sheet, "argon") {
			t.Fatalf("seed %d: a hash, or %v", seed, err)
		}
		for _, cell := range slices.Concat(rows...) {
			if strings.IndexAny(strings.TrimSpace(cell), "=+-@＝") == 0 {
				t.Fatalf("seed %d: %q is a formula", seed, cell)
			}
		}
	}
}

func TestCSVIsForExcel(t *testing.T) {
	header := "\uFEFF"
	for field := range reflect.TypeFor[api.Link]().Fields() {
		if name := field.Tag.Get("json"); name != "-" && field.Name != "Check" && field.Name != "Owner" && !field.Anonymous {
			header += name + ","
		}
	}
	header += "split,template,card_title,card_description,card_image,fallback_url,owner"
	want := strings.TrimSuffix(header, ",") + "\r\n'007,,http://x,,'-x,''=1,\"a, b\",,,,,,,true,,false,false,,0,0,,,false,,,,,\r\n"
	got := export(t, "csv", []api.Record{{PasswordHash: "h",
		Link: api.Link{Code: "007", URL: "http://x", Aliases: []string{"-x"}, Title: "'=1", Tags: []string{"a", "b"}}}})
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if _, err := NewWriter(nil, "xml"); !errors.Is(err, store.ErrInvalid) {
		t.Errorf("xml: %v", err)
	}
}

func TestLargestLinkFitsARow(t *testing.T) {
	url := "https://e.test/?" + strings.Repeat("&", 32<<10)
	record := api.Record{Link: api.Link{Code: "a", URL: url, Rules: slices.Repeat([]store.Rule{{OS: []string{"ios"}, URL: url}}, store.MaxRules)}}
	record.Extras = store.Extras{Split: slices.Repeat([]store.Split{{URL: url, Percent: 1}}, store.MaxSplits), FallbackURL: url, Card: &store.Card{Image: url}}
	escaped, err := json.Marshal(record)
	if err != nil {
		t.Fatal(err)
	}
	two := []api.Record{record, record}
	checkReadsBack(t, strings.Repeat(string(escaped)+"\n", 2), two)
	checkReadsBack(t, export(t, "csv", two), two)
}
