package transfer

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"shorten/store"
)

func TestSplitsAndCardsOfOtherPrograms(t *testing.T) {
	const (
		dub     = `{"key":"a","url":"http://a","shortLink":"http://s/a","workspaceId":"w",`
		shortIO = `{"path":"a","originalURL":"http://a",`
		sink    = `{"id":"x","slug":"a","url":"http://a","createdAt":1760000000,"updatedAt":1760000000,`
		card    = `"title":"T","description":"one\ntwo","image":"http://i/p.png"}`
	)
	whole := store.Extras{Card: &store.Card{Title: "T", Description: "one two", Image: "http://i/p.png"}}
	for text, want := range map[string]store.Extras{
		dub + `"proxy":true,` + card:  whole,
		dub + `"proxy":false,` + card: {},
		dub + `"testCompletedAt":"2999-01-01T00:00:00Z","testVariants":[{"url":"http://a","percentage":33.3},{"url":"http://b","percentage":33.3},` +
			`{"url":"http://c","percentage":33.4}]}`: {Split: []store.Split{{URL: "http://b", Percent: 34}, {URL: "http://c", Percent: 33}}},
		shortIO + `"splitURL":"http://b","splitPercent":20}`:                                               {Split: []store.Split{{URL: "http://b", Percent: 20}}},
		shortIO + `"splitURL":"http://b","splitPercent":20,"splitURLV2":[{"url":"http://c","percent":5}]}`: {Split: []store.Split{{URL: "http://c", Percent: 5}}},
		shortIO + `"splitURL":null,"splitPercent":50,"splitURLV2":[],"expiredURL":"http://b"}`:             {FallbackURL: "http://b"},
		sink + card: whole,
		sink + `"title":"T","image":"/_assets/images/a.png"}`:       {Card: &store.Card{Title: "T"}},
		sink + `"comment":"private","image":"http://i/p.png"}`:      {Card: &store.Card{Image: "http://i/p.png"}},
		sink + `"comment":"private","description":"never shown"}`:   {},
		sink + `"title":"private","owner":"not from Sink"}`:         {},
		"code,url,Split,og:title\na,http://a,30% http://b,T\n":      {Split: []store.Split{{URL: "http://b", Percent: 30}}, Card: &store.Card{Title: "T"}},
		"code,url,template,fallback_url\na,http://a/{1},Yes,NULL\n": {Template: true},
	} {
		row := read(t, text, Options{})[0]
		if diff := cmp.Diff(want, row.Record.Extras, cmpopts.EquateEmpty()); diff != "" || row.Err != nil {
			t.Errorf("%s: %v\n%s", text, row.Err, diff)
		}
	}
}

func TestGolinkTemplates(t *testing.T) {
	type link struct {
		URL, Fallback         string
		Template, ForwardPath bool
	}
	var refused link
	for long, want := range map[string]link{
		"http://a/{{if .Path}}s?q={{QueryEscape .Path}}{{end}}":     {"http://a/s?q={rest}", "http://a/", true, false},
		"http://a/{{with .Path}}c/{{PathEscape .}}{{else}}x{{end}}": {"http://a/c/{1}", "http://a/x", true, false},
		"http://a/?q={{ .Path | urlquery }}&x":                      {"http://a/?q={rest}&x", "http://a/?q=&x", true, false},
		"http://a/b/{{.Path}}":                                      {"http://a/b/", "", false, true},
		"http://a/b{{with .Path}}/{{.}}{{end}}":                     {"http://a/b", "", false, true},
		"http://a/{{.User}}":                                        refused,
		"http://a/{{ToLower .Path}}":                                refused,
		`http://a/{{.Now.Format "2006"}}`:                           refused,
		"http://a/{{range 999999999999}}x{{end}}":                   refused,
		"http://a/{{.}}":                                            refused,
		"http://a/{1}/{{.Path}}":                                    refused,
		"http://a/{{PathEscape .Path}}?q={{.Path}}":                 refused,
		`{{define "x"}}{{.Path}}{{end}}`:                            refused,
		"http://a/{{.Path":                                          refused,
	} {
		text, _ := json.Marshal(map[string]any{"Short": "a", "Long": long, "LastEdit": nil})
		row := read(t, string(text), Options{})[0]
		got := link{row.Record.URL, row.Record.FallbackURL, row.Record.Template, row.Record.ForwardPath}
		if got != want || (row.Err != nil) != (want == refused) {
			t.Errorf("%s: %+v, %v", long, got, row.Err)
		}
	}
}
