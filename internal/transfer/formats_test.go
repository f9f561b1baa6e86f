package transfer

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/api"
	"shorten/store"
)

func TestShapes(t *testing.T) {
	for name, c := range map[string]struct{ format, text, want string }{
		"nginx block": {"nginx map", "map_hash_bucket_size 128;\nmap $request_uri $to\n{\n  hostnames; default \"\";\n  /a http://a#x; # note\n" +
			"  '/b%C3%A4' \"http://b/{;}\"; /c\n    http://c;\n}\nserver {\n  listen 80;\n  if ($to) { return 301 $to; }\n}\n",
			"5 a http://a#x | 6 bä http://b/{;} | 6 c http://c"},
		"nginx patterns": {"nginx map", "~^/a\\.b/?$ http://a;\n~^/c/(.*)$ http://c/$1;\n/d?x=1 http://d;\n/e http://e/$host;\ns.test/f http://f;\n",
			"1 a.b http://a | 2 ! | 3 ! | 4 ! | 5 f http://f"},
		"nginx beside the links": {"nginx map", "map $uri $to {\ndefault http://d;\ninclude more.map;\n/a http://a\n/b http://b;\n}\n" +
			"map $host $other {\n/c http://c;\n}\nserver {\nrewrite ^/x http://x;\n}", "2 ! | 3 ! | 4 ! | 5 b http://b | 7 ! | 11 !"},
		"one nginx line in Netlify's": {"Netlify _redirects", "/a http://a\n/b http://b;\n/c http://c 302\n", "1 a http://a | 2 ! | 3 c http://c"},
		"two URLs on a line":          {"list of URLs", "https://a.test/long https://s.test/a\n", "1 !"},
		"long comments":               {"nginx map", strings.Repeat("# c\n", 150) + "/a http://a;", "151 a http://a"},

		"Cloudflare": {"CSV", "s.test/a,http://a,301,,,,\ns.test,http://r\n\"s.test/q?a,b\",http://q\nhttps://s.test/b/,http://b",
			"1 a http://a | 2 ! | 3 ! | 4 b http://b"},
		"Cloudflare from a sheet": {"CSV", "sep=;\ns.test/a;http://a;301.0;;;;;\n", "2 a http://a"},
		"Polr's dump": {"SQL dump", "INSERT INTO wp_links VALUES (1,2,3,4,5,6);\n" +
			"CREATE TABLE `links` (`id` int, `short_url` text, `long_url` text, KEY `k` (`id`));\nINSERT INTO `links` VALUES (1,'0','http://a');", "3 0 http://a"},

		"map": {"JSON", "{\"a\":\"http://a\",\n\"/b/\":\"http://b\",\n\"c\":null}", "1 a http://a | 2 b http://b | 3 !"},
		"map with the names of fields": {"JSON", `{"url":"http://a","code":"http://b","links":"http://c","password":"http://d"}`,
			"1 url http://a | 1 code http://b | 1 links http://c | 1 password http://d"},
		"map of objects":       {"JSON", "{\"data\":{\"url\":\"http://a\"},\n\"b\":{\n\"to\":\"http://b\"},\"c\":\"http://c\"}", "1 data http://a | 2 b http://b | 3 c http://c"},
		"map in a wrapper":     {"JSON", `{"default":"http://d","urls":{"a":"http://a"}}`, "1 a http://a"},
		"one link":             {"JSON", `{"code":"a","url":"http://a","links":["x"]}`, "1 a http://a"},
		"a long and its short": {"JSON", `{"short_url":"http://s/a","long_url":"http://a"}`, "1 a http://a"},
		"a list named as wrappers are": {"JSON", `[{"links":["x"],"code":"a","url":"http://a"},{"data":{},"code":"b","url":"http://b"}]`,
			"1 a http://a | 1 b http://b"},
		"pages in a list":       {"JSON", "[{\"n\":1,\"links\":[\n{\"code\":\"a\",\"url\":\"http://a\"}]},{\"links\":[]}]", "2 a http://a"},
		"a wrapper of any name": {"JSON", `{"mine":[{"from":"a","to":"http://a"}],"next":"http://n","self":"http://s","n":1,"m":2}`, "1 a http://a"},
		"pairs":                 {"JSON", `[["a","http://a"]]`, "1 !"},
		"rules that are no links": {"JSON", `[{"source":"/a/:id","destination":"http://a"},{"source":"/b","destination":"http://b","has":[{}]},` +
			`{"source":"/c?x=1","destination":"http://c"},{"source":"/d:e","destination":"http://d"}]`, "1 ! | 1 ! | 1 ! | 1 d:e http://d"},

		"YAML map":  {"YAML", "# links\n---\n007: http://a\n/no : 'http://b#x' # c\nnull: http://c\n", "3 007 http://a | 4 no http://b#x | 5 null http://c"},
		"YAML list": {"YAML", "redirects:\n- from: a\n  to: http://a\n  tags: [url, title]\n- {from: b, to: \"http://b\"}\n", "2 a http://a | 5 b http://b"},
		"YAML anchors": {"YAML", "- &first\n  from: a\n  to: &u http://a\n- <<: *first\n  from: b\n- from: c\n  to: *u\n",
			"1 a http://a | 4 b http://a | 6 c http://a"},
		"YAML documents": {"YAML", "a: http://a\n---\nb: http://b\n---\n", "1 a http://a | 3 b http://b"},
		"Ghost":          {"YAML", "301:\n  /a: http://a\n302:\n  /b: http://b\n", "2 a http://a | 4 b http://b"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := outline(read(t, c.text, Options{})); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			if s, _ := open(c.text, Options{}); s.Format() != c.format {
				t.Errorf("read as %s, want %s", s.Format(), c.format)
			}
		})
	}
}

func TestMapLongerThanAnyRow(t *testing.T) {
	for _, value := range []string{`"http://a/%d"`, `{"url":"http://a/%d"}`} {
		var members []string
		for n := range maxColumns + 1 {
			members = append(members, fmt.Sprintf(`"c%d":`+value, n, n))
		}
		rows := read(t, "{"+strings.Join(members, ",\n")+"}", Options{})
		if got, want := outline(rows[maxColumns:]), "16385 c16384 http://a/16384"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOtherFilesAreNamed(t *testing.T) {
	bomb := "a0: &a0 [http://" + strings.Repeat("a", 1000) + "]\n"
	for n := range 30 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", n+1, n)
	}
	for text, want := range map[string]string{
		"":                         "empty",
		"\uFEFF \n":                "empty",
		"code,url\n":               "no links",
		`{"links":[],"count":0}`:   "no links",
		"\x1f\x8b\x08\x00code,url": "gzip file, which cannot be imported; unpack",
		"PK\x03\x04":               "workbook",
		"\xd0\xcf\x11\xe0":         "workbook",
		"SQLite format 3\x00":      "SQLite",
		"Redirect 301 /a https://a.test\nRedirect /b https://b.test\n": ".htaccess",
		"RewriteEngine On\nRewriteRule ^a$ https://a.test [R=301,L]\n": ".htaccess",
		"server {\n location = /a { return 301 https://a.test; }\n}\n": "nginx configuration",
		"[[redirects]]\nfrom = \"/a\"\nto = \"https://a.test\"\n":      "TOML",
		"<!DOCTYPE html>\nhttps://a.test\n":                            "web page",
		"- [A](https://a.test)\n- [B](https://b.test)\n":               "Markdown",
		"a,https://a.test\nb,https://b.test\n":                         "no header",
		"Notes\nhttps://a.test\nsee also\nand more\nand more\n":        "no known format",
		"map $uri $to {\n/a https://a.test;\n":                         "cut short",
		"a: http://a\n b: http://b\n":                                  "line 2",
		"a: &a\n  b: *a\nc: http://c\n":                                "nested too deeply",
		bomb:                                                           "repeat too much",
		"a: http://a\n" + strings.Repeat("# filler\n", maxYAML/9+1):    "larger than 16 MiB",
	} {
		_, err := open(text, Options{})
		if !errors.Is(err, store.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: %v, want %q", text, err, want)
		}
	}
}

func TestUnusedColumnsAreNamed(t *testing.T) {
	for text, want := range map[string][]api.UnusedColumn{
		"code,url,colour,blank,title,notes,ip,\na,http://a,red,,t,n,,x\nb,http://b,blue,,,,::1,\n": {
			{Name: "colour", Rows: 2}, {Name: "notes", Rows: 1}, {Name: "column 8", Rows: 1}, {Name: "ip", Rows: 1}},
		`{"links":[{"code":"a","url":"http://a","user":{"id":7,"x":null},"archived":false,"webhooks":[]}],"next":"p2"}`: {
			{Name: "user.id", Rows: 1}, {Name: "archived", Rows: 1}, {Name: "next", Rows: 1}},
	} {
		s, err := open(text, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, s.Unused()); diff != "" {
			t.Error(diff)
		}
	}
}

func TestWhatMayBeALockLocks(t *testing.T) {
	for header, want := range map[string]bool{
		"secret_key": true, "Link Password": true, "PIN": true, "pin_code": true, "accessPin": true, "pwd": true, "Access code": true,
		"pinned": false, "shipping": false, "passes": false, "blocks": false,
	} {
		rows := read(t, "code,url,"+header+"\na,http://a,0000\nb,http://b,\n", Options{})
		if a, b := rows[0], rows[1]; a.Record.HasPassword != want || (len(a.Warnings) > 0) != want || b.Record.HasPassword {
			t.Errorf("%s: %+v", header, rows)
		}
	}
	if row := read(t, "code,url,pin\na,http://a,1234\n", Options{Columns: map[string]string{"pin": "ignore"}})[0]; row.Record.HasPassword {
		t.Error("a column that is ignored locks")
	}
}

func TestWarnings(t *testing.T) {
	const dub = `{"key":"a","url":"http://a","shortLink":"http://s/a","workspaceId":"w",`
	for text, want := range map[string]string{
		dub + `"expiredUrl":"http://b"}`:                "",
		dub + `"rewrite":true}`:                         "cloaking",
		dub + `"proxy":true,"image":"/a.png"}`:          "no web address",
		dub + `"expiredUrl":"http://b","password":"x"}`: "no password would guard it",
		dub + `"expiredUrl":"soon"}`:                    "is no URL",
		dub + `"testVariants":[{"url":"http://b","percentage":50}],"testCompletedAt":"2999-1-1"}`: "was to end on 2999-01-01",
		dub + `"proxy":false,"testVariants":[{}]}`:                                                "!",
		dub + `"testVariants":[{}],"testCompletedAt":null}`:                                       "",
		dub + `"testVariants":[{}],"testCompletedAt":"2999-1-1"}`:                                 "!",
		`{"slug":"a","url":"http://a","unsafe":true}`:                                             "warns visitors",
		"s.test/a,http://a,,,TRUE":                                                                "subdomains",
		"s.test/a,http://a,,,,TRUE":                                                               "no longer redirect",
		"s.test/a,http://a,,,,TRUE,TRUE":                                                          "",
		"s.test/1/2/3/4/5/6,http://a,,,,TRUE,TRUE":                                                "not forwarded",
		"code,url,clicks\na,http://a,-1\n":                                                        "count was not kept",
		"code,url,clicks\na,http://a,9007199254740993\n":                                          "count was not kept",
		"code,url,clicks,max_clicks\na,http://a,?,3\n":                                            "reached its limit",
		"code,url\n,http://a\n":                                                                   "gets a new one",
		"code,url,short_url\na,http://a,http://s/b\n":                                             "another code",
		"code,url,disabled\na,http://a,maybe\n":                                                   "deleted",
		"code,url,disabled\na,http://a,0.0\n":                                                     "",
	} {
		row := read(t, text, Options{})[0]
		got := strings.Join(row.Warnings, "; ")
		if row.Err != nil {
			got = "!"
		}
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: %q, want %q", text, got, want)
		}
	}
}

func TestAdviceStandsApartFromItsCause(t *testing.T) {
	_, err := open("code,url,created\na,http://a,01/02/2024\n", Options{})
	p, ok := errors.AsType[*api.Problem](err)
	if !ok {
		t.Fatal(err)
	}
	got := p.Reword(p.Detail, func(option, value string) string { return "<" + option + " " + value + ">" })
	want := `line 2: "01/02/2024" may have the day or the month first; for the day first, <date_order dmy>; for the month first, <date_order mdy>`
	if got != want || p.Field != "date_order" {
		t.Errorf("%s: %s", p.Field, got)
	}
}

func FuzzRedirectFiles(f *testing.F) {
	f.Add("map $uri $to {\n default \"\";\n ~^/a/?$ 'http://a';\n}")
	f.Add("redirects:\n- &a {from: a, to: 'http://a'}\n- <<: *a\n  from: b\n")
	f.Add("s.test/a,http://a,301,TRUE,,TRUE,TRUE\n")
	f.Add(`{"data":{"url":"http://a"},"b":"http://b","c":[{"to":"/b"}]}`)
	fuzzFile(f)
}
