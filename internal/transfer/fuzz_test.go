package transfer

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"shorten/internal/api"
	"shorten/store"
)

// fuzzFile checks that any text is refused as invalid, or gives rows in order
// whose titles are valid and that can be exported. That holds for an update too.
func fuzzFile(f *testing.F, samples ...string) {
	for _, name := range samples {
		f.Add(sampleFile(f, name))
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkRows(t, text, Options{})
		checkRows(t, text, Options{Update: true})
	})
}

func checkRows(t *testing.T, text string, o Options) {
	if _, err := open(text, o); errors.Is(err, store.ErrInvalid) {
		return
	}
	line := 1
	for _, row := range read(t, text, o) {
		_, err := json.Marshal(row.Record)
		if err = errors.Join(err, (&store.Link{Title: row.Record.Title}).Validate()); err != nil || row.Line < line {
			t.Fatalf("line %d, after %d: %v", row.Line, line, err)
		}
		line = row.Line
	}
}

func FuzzTable(f *testing.F) {
	f.Add("code,title,split,card_title,fallback_url,template,owner_name\na,A,30 http://b,C,http://c,true,ana\n")
	fuzzFile(f, "bitly.csv", "shlink-web-client.csv", "shlink-importer.csv", "yourls-plugin.csv", "dub-default.csv", "dub-more-columns.csv")
}
func FuzzJSON(f *testing.F) {
	f.Add(`{"code":"a","url":"http://a/{1}","template":true,"split":[{"url":"http://b","percent":30}],"card":{"title":"C"},"owner":"ana"}`)
	fuzzFile(f, "shlink-rest.json", "yourls-api-stats.json", "chhoto-api-all.json", "golink-export.jsonl", "bitly-api-v4.json", "kutt-api.json")
}
func FuzzSQL(f *testing.F)     { fuzzFile(f, "yourls-mysqldump.sql", "yourls-hex-url.sql") }
func FuzzNetlify(f *testing.F) { fuzzFile(f, "netlify_redirects") }

// FuzzSplit compares with encoding/csv, which keeps the space around a cell.
func FuzzSplit(f *testing.F) {
	f.Add(`a,"b ""c"",d", e`)
	f.Fuzz(func(t *testing.T, row string) {
		want, err := csv.NewReader(strings.NewReader(row)).Read()
		if err != nil || strings.ContainsAny(row, "\r\n") || len(want) > maxColumns {
			return
		}
		got, err := split(nil, row, ",")
		if diff := cmp.Diff(want, got, cmpopts.AcyclicTransformer("trim", strings.TrimSpace)); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	})
}

// FuzzDate checks that the survey sees every date whose order matters.
func FuzzDate(f *testing.F) {
	for _, cell := range []string{"4/3/2021 5:06 PM", "Thu, 04 Mar 2021 17:06:07 GMT", "2021-03-04T18:06:07+0100", "44259.5", "Mon 4th.3.21", "010 1 00"} {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		cell = strings.TrimSpace(cell)
		a, errA := parseDate(cell, dayFirst)
		b, errB := parseDate(cell, monthFirst)
		var evidence dateEvidence
		evidence.note(1, cell)
		if _, err := evidence.order(); errA == nil && errB == nil && !a.Equal(b) && err == nil {
			t.Fatalf("%q is %v or %v, and no one is asked", cell, a, b)
		}
		if a.Location() != time.UTC {
			t.Fatalf("%q: %v", cell, a)
		}
	})
}

func FuzzCSVExport(f *testing.F) {
	f.Add("'=1, \"x\" ", "a|b")
	f.Fuzz(func(t *testing.T, title, tag string) {
		if (&store.Link{Title: title, Tags: []string{tag}}).Validate() != nil {
			return
		}
		want := []api.Record{{Link: api.Link{Code: "a", URL: "http://a", Title: title, Tags: []string{tag}}}}
		checkReadsBack(t, export(t, "csv", want), want)
	})
}
