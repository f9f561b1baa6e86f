package transfer

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"shorten/internal/api"
	"shorten/store"
)

func open(text string, o Options) (*Source, error) {
	return Open(strings.NewReader(text), int64(len(text)), o)
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func read(t failer, text string, o Options) (rows []Row) {
	t.Helper()
	s, err := open(text, o)
	if err != nil {
		t.Fatalf("Open: %v", err)
	}
	for row, err := range s.Rows() {
		if err != nil {
			t.Fatalf("Rows: %v", err)
		}
		if row.Err != nil && !errors.Is(row.Err, store.ErrInvalid) {
			t.Fatalf("line %d: %v is no ErrInvalid", row.Line, row.Err)
		}
		rows = append(rows, row)
	}
	return rows
}

// outline gives each row as "line code url", or as "line !" if it is bad.
func outline(rows []Row) string {
	var parts []string
	for _, r := range rows {
		if r.Err != nil {
			parts = append(parts, fmt.Sprint(r.Line, " !"))
		} else {
			parts = append(parts, fmt.Sprint(r.Line, " ", r.Record.Code, " ", r.Record.URL))
		}
	}
	return strings.Join(parts, " | ")
}

func sampleFile(t testing.TB, name string) string {
	t.Helper()
	b, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(b)
}

type expected struct {
	Slug, URL, Title string
	Created          time.Time
	Clicks           int64
	Tags             []string
}

func TestSamples(t *testing.T) {
	for _, c := range []struct {
		file, format, lacks string
		bad                 []int
	}{
		{"bitly-api-v4.json", "JSON", "Clicks", nil},
		{"bitly.csv", "CSV", "Tags", nil},
		{"chhoto-api-all.json", "JSON", "Created Tags", nil},
		{"dub-default.csv", "CSV", "Title Tags", nil},
		{"dub-more-columns.csv", "CSV", "Title", nil},
		{"golink-export.jsonl", "JSON Lines", "Title Tags Clicks", nil},
		{"kutt-api.json", "JSON", "Tags", nil},
		{"netlify_redirects", "Netlify _redirects", "Title Tags Clicks Created", []int{10, 11, 12}},
		{"shlink-importer.csv", "CSV", "Clicks Created", nil},
		{"shlink-rest.json", "JSON", "", nil},
		{"shlink-web-client.csv", "CSV", "", nil},
		{"yourls-api-stats.json", "JSON", "Tags", nil},
		{"yourls-hex-url.sql", "SQL dump", "Tags", nil},
		{"yourls-mariadb.sql", "SQL dump", "Tags", nil},
		{"yourls-mysqldump.sql", "SQL dump", "Tags", nil},
		{"yourls-plugin.csv", "CSV", "Title Tags Created", nil},
	} {
		t.Run(c.file, func(t *testing.T) {
			var want, got []expected
			if err := json.Unmarshal([]byte(sampleFile(t, "expected.json")), &want); err != nil {
				t.Fatal(err)
			}
			text := sampleFile(t, c.file)
			if strings.Contains(text, "kaethe") {
				want[2].Slug = "kaethe"
			}
			if strings.Contains(text, "{{") {
				want[4].URL = "https://example.com/search?q={rest}"
			}
			var bad []int
			for _, row := range read(t, text, Options{}) {
				if r := row.Record; row.Err != nil {
					bad = append(bad, row.Line)
				} else {
					got = append(got, expected{r.Code, r.URL, r.Title, r.CreatedAt, r.Clicks + r.BotClicks, r.Tags})
				}
			}
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(expected{}, strings.Fields(c.lacks)...),
				cmpopts.SortSlices(func(a, b expected) bool { return a.Slug < b.Slug })); diff != "" {
				t.Error(diff)
			}
			if s, _ := open(text, Options{}); s.Format() != c.format || !slices.Equal(bad, c.bad) {
				t.Errorf("%s with bad lines %v, want %s with %v", s.Format(), bad, c.format, c.bad)
			}
		})
	}
}

func TestFields(t *testing.T) {
	const u = "https://e.test/"
	day := time.Date(2030, 1, 2, 0, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		text string
		want api.Link // with the code a and the destination u
	}{
		"Bitly's second code": {"Link,Custom Link,Long URL\nbit.ly/K%C3%A4the,https://Brand.test/a," + u,
			api.Link{Domain: "brand.test", Aliases: []string{"Käthe"}}},
		"an alias alone":           {"alias,link\na," + u, api.Link{}},
		"a clear password":         {"code,url,Password\na," + u + ",hunter2", api.Link{HasPassword: true}},
		"a password like no value": {"code,url,Password\na," + u + ",never", api.Link{HasPassword: true}},
		"a foreign hash":           {`{"code":"a","url":"U","password_hash":"$2y$10$x"}`, api.Link{HasPassword: true}},
		"either of two locks":      {`{"path":"a","originalURL":"U","password":"x","hasPassword":false}`, api.Link{HasPassword: true}},
		"Kutt's ban":               {`{"data":[{"address":"a","target":"U","banned":true,"password":false}]}`, api.Link{State: store.Deleted}},
		"a ban by date":            {`{"key":"a","url":"U","disabledAt":"2024-01-01T00:00:00Z"}`, api.Link{State: store.Deleted}},
		"not enabled":              {"code,url,Active\na," + u + ",No", api.Link{State: store.Deleted}},
		"expired, no date":         {"code,url,Status\na," + u + ",Expired", api.Link{State: store.Deleted}},
		"a status number":          {"code,url,Status\na," + u + ",307", api.Link{RedirectStatus: new(307)}},
		"Chhoto's never":           {`[{"shortlink":"a","longlink":"U","expiry_time":0}]`, api.Link{}},
		"Shlink's limits": {`{"shortCode":"a","longUrl":"U","forwardQuery":true,"visitsSummary":{"total":5,"nonBots":3,"bots":2},` +
			`"meta":{"validSince":"2030-01-02T02:00:00+02:00","validUntil":"2030-01-03T00:00:00Z","maxVisits":9}}`,
			api.Link{ForwardQuery: true, Clicks: 3, BotClicks: 2, MaxClicks: new(int64(9)), StartsAt: &day, ExpiresAt: new(day.AddDate(0, 0, 1))}},
		"used up by bots": {`{"shortCode":"a","longUrl":"U","meta":{"maxVisits":4},"visitsSummary":{"nonBots":3,"bots":2}}`,
			api.Link{Clicks: 4, BotClicks: 1, MaxClicks: new(int64(4))}},
		"Rebrandly": {`[{"slashtag":"a","destination":"U","shortUrl":"b.test/a","domain":{"id":"1","fullName":"b.test"},` +
			`"forwardParameters":true,"status":"active","tags":[{"name":"x"}]}]`,
			api.Link{Domain: "b.test", ForwardQuery: true, State: store.Active, Tags: []string{"x"}}},
		"Short.io": {`{"links":[{"path":"a","originalURL":"U","expiresAt":1893628800000,"ttl":"2030-01-02","clicksLimit":2,` +
			`"redirectType":"302","skipQS":false,"iphoneURL":"U1","archived":true,"User":{"name":"x"}}]}`,
			api.Link{ExpiresAt: &day, MaxClicks: new(int64(2)), RedirectStatus: new(302), ForwardQuery: true,
				Rules: []store.Rule{{OS: []string{"ios"}, URL: u + "1"}}}},
		"Dub's targeting": {`[{"key":"a","url":"U","geo":{"DE":"U2"},"android":"U1","ios":null}]`,
			api.Link{Rules: []store.Rule{{OS: []string{"android"}, URL: u + "1"}, {Country: []string{"DE"}, URL: u + "2"}}}},
		"Dub's guard":       {"key,url,title\na," + u + ",'=1", api.Link{Title: "=1"}},
		"a mere apostrophe": {"key,url,title\na," + u + ",'tis", api.Link{Title: "'tis"}},
		"golink": {`{"Short":"a","Long":"U","LastEdit":"2030-01-02T00:00:00Z","Owner":"o"}`,
			api.Link{UpdatedAt: day, CreatedBy: "o", ForwardQuery: true, ForwardPath: true}},
		"Netlify": {"/a/ " + u + " 302!", api.Link{RedirectStatus: new(302), ForwardQuery: true}},
		"a broken title": {"code,url,title\na," + u + ",\"x\r\ny\t" + strings.Repeat("é", 2000) + `"`,
			api.Link{Title: "x y " + strings.Repeat("é", store.MaxTitle-4)}},
		"SQL escapes, no ip": {`INSERT INTO db.s_url VALUES (_binary 'a',X'68747470733a2f2f652e746573742f','it''s\n\\);','2030-01-02 00:00:00',3);`,
			api.Link{Title: `it's \);`, CreatedAt: day, Clicks: 3}},
	} {
		t.Run(name, func(t *testing.T) {
			c.want.Code, c.want.URL = "a", u
			rows := read(t, strings.ReplaceAll(c.text, `:"U`, `:"`+u), Options{})
			if len(rows) != 1 || rows[0].Err != nil {
				t.Fatalf("rows: %+v", rows)
			}
			if diff := cmp.Diff(api.Record{Link: c.want}, rows[0].Record); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestColumnOption(t *testing.T) {
	for text, columns := range map[string]map[string]string{
		"Meine Links\nKürzel;Ziel\na;http://x":                        {"kürzel": "code", "Ziel": "url"},
		"\ncode,url,Neu\na,http://old,http://x":                       {"Neu": "url"},
		"\n\n" + `{"id":"a","to":"http://x","hasRedirectRules":true}`: {"id": "slug", "hasRedirectRules": "ignore"},
	} {
		if got := outline(read(t, text, Options{Columns: columns})); got != "3 a http://x" {
			t.Errorf("%q: %s", text, got)
		}
	}
}

func TestRowsCanStop(t *testing.T) {
	for _, name := range []string{"bitly.csv", "kutt-api.json", "golink-export.jsonl", "netlify_redirects", "yourls-mariadb.sql"} {
		s, err := open(sampleFile(t, name), Options{})
		if err != nil {
			t.Fatal(err)
		}
		calls := 0
		s.Rows()(func(Row, error) bool { calls++; return false })
		if calls != 1 {
			t.Errorf("%s: %d rows after the first", name, calls-1)
		}
	}
}
