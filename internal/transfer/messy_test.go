package transfer

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"shorten/store"
)

func TestSavedAnotherWay(t *testing.T) {
	const clean = "code,url,title,clicks\n007,http://x/1,Käthe,1234\nb,http://x/2,,0\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	want := read(t, clean, Options{})
	for name, text := range map[string]string{
		"semicolons":  "sep=;\n" + with(",", ";", "1234", "1.234"),
		"tabs":        with(",", "\t", "1234", "1,234"),
		"BOM":         "\uFEFF" + clean,
		"UTF-16":      utf16,
		"CRLF":        with("\n", "\r\n"),
		"CR":          with("\n", "\r"),
		"headers":     with("code,url", "Short Code,LONG_URL", "clicks", "Clicks (total)"),
		"title":       "Links, from https://x\nURL\n,,,\n" + clean,
		"empty rows":  with("\n", "\n\n,,,\n  \n"),
		"spaces":      with(",", " , ", "Käthe", `"Käthe"`),
		"padded rows": with("1234", "1234,", ",0", ",0,"),
		"joined":      with("\nb", "\n\uFEFFcode,url,title,clicks\nb"),
	} {
		if diff := cmp.Diff(want, read(t, text, Options{}), cmpopts.IgnoreFields(Row{}, "Line")); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	if diff := cmp.Diff(want, read(t, with("ä", "\xe4"), Options{Encoding: "latin1"})); diff != "" {
		t.Error(diff)
	}
}

func TestBadRowCostsNoOther(t *testing.T) {
	const h, b = "code,url,title\n", "b,http://b,t\n"
	for name, c := range map[string]struct{ text, want string }{
		"open quote":            {h + "a,http://a,\"t\n" + b, "2 ! | 3 b http://b"},
		"open, then sound":      {h + "a,http://a,\"t\n" + b + "c,http://c,\"t\"\n", "2 ! | 3 b http://b | 4 c http://c"},
		"two stray quotes":      {h + "a,http://a,\"t\n" + b + "c,http://c,5\"\n", "2 ! | 3 b http://b | 4 c http://c"},
		"the same, quoted URLs": {h + "a,http://a,\"t\nb,\"http://b\",t\n", "2 ! | 3 b http://b"},
		"the same, short rows":  {"code,url,title,tags\na,http://a,\"t\nc,http://c,5\"\n", "2 ! | 3 c http://c"},
		"after a quote":         {h + "a,http://a,\"t\" x\n" + b, "2 ! | 3 b http://b"},
		"a real break":          {h + "a,http://a,\"x,\n\"\"y\"\"\nz\"\n" + b, "2 a http://a | 5 b http://b"},
		"a comma in a URL":      {h + "a,http://a/1,2,\n" + b, "2 ! | 3 b http://b"},
		"two such commas":       {h + "a,http://a/1,2,\na,http://a/1,2,\n" + b, "2 ! | 3 ! | 4 b http://b"},
		"no title":              {h + "a,http://a\n" + b, "2 a http://a | 3 b http://b"},
		"cut in a URL":          {h + b + "a,http://a", "2 b http://b | 3 !"},
		"no lock cell":          {"code,url,password\na,http://a\nb,http://b,\n", "2 ! | 3 b http://b"},
		"values": {"code,url,hits,expires,status\na,http://a,x,,\na,http://a,,soon,\na,http://a,,,odd\na,,,,\nb,http://b,,,\n",
			"2 a http://a | 3 ! | 4 ! | 5 ! | 6 b http://b"},
		"no code in URL": {"short url,url\nhttp://s/,http://a\nhttp://s/%zz,http://a\ns.test/b?x,http://b\n", "2 ! | 3 ! | 4 b http://b"},
		"JSON Lines":     {`{"code":"a","url":"http://a` + "\n" + `{"code":"b","url":"http://b"}` + "\n7\n", "1 ! | 2 b http://b | 3 !"},
		"JSON routing": {`[{"code":"a","url":"http://a","hasRedirectRules":true},` + "\n" + `{"code":"a","url":"http://a","splitURL":"http://c"},` +
			"\n" + `{"code":"a","url":"http://a","rules":[{"ip":["x"],"deny":true}]},` + "\n" + `{"code":"b","url":"http://b","data":[1]}]`,
			"1 ! | 2 ! | 3 ! | 4 b http://b"},
		"JSON pages":      {"{\"links\":[\n{\"code\":\"a\",\"url\":\"http://a\"}\n]}\n{\"links\":[]}{\"links\":[{\"code\":\"b\",\"url\":\"http://b\"}]}", "2 a http://a | 4 b http://b"},
		"golink relative": {`{"Short":"a","Long":"b","LastEdit":null}`, "1 a /b"},
		"SQL":             {"INSERT INTO x_url VALUES (1,'u');\nINSERT INTO yourls_url (keyword,url) VALUES ('a'),\n('b','http://b');", "2 ! | 3 b http://b"},
		"Netlify": {"# url\n/a http://de 302 Country=de\n/a http://a\n/m/* /login 401\n/m/x/y http://a\n/g http://a 410\n/r /b\n/b%C3%A4 http://b#x #c\n",
			"2 ! | 3 ! | 4 ! | 5 ! | 6 ! | 7 r /b | 8 bä http://b#x"},
		"list":        {"My links\nhttp://a/1,2\n# c\nhttp://x title\n\"http://b\"\n", "2  http://a/1,2 | 4 ! | 5  http://b"},
		"headed list": {"URL\nhttp://a/1,2\nhttp://b/1,2", "2  http://a/1,2 | 3  http://b/1,2"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := outline(read(t, c.text, Options{})); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestRefusedFiles(t *testing.T) {
	const dates, insert = "code,url,created\na,http://a,", "INSERT INTO yourls_url (keyword,url) VALUES "
	for _, c := range []struct {
		text string
		o    Options
		want string // parts of the message
	}{
		{dates + "01/02/2024\n", Options{}, `line 2|"01/02/2024"|date_order=dmy`},
		{dates + "13/02/2024\nb,http://b,02/13/2024", Options{}, "line 2|line 3|date_order=dmy"},
		{dates, Options{DateOrder: "ymd"}, "dmy or mdy"},
		{dates, Options{Encoding: "klingon"}, "encoding|klingon"},
		{dates + "\nK\xe4the,http://b,", Options{}, "line 3|encoding=windows-1252"},
		{dates + "\nK\xe4the,http://b,", Options{Encoding: "utf-8"}, "line 3|encoding=windows-1252"},
		{"[\n{\"url\":\"http://a\",\"title\":\"\\n\xe4\"}]", Options{}, "line 2|encoding=windows-1252"},
		{insert + "('\xe4','http://a');", Options{}, "line 1|encoding=windows-1252"},
		{"c\x00o\x00d\x00e\x00", Options{}, "utf-16le"},
		{dates, Options{Columns: map[string]string{"code": "nope"}}, "nope|expires_at"},
		{dates + "\n", Options{Columns: map[string]string{"Ziel": "url"}}, `"Ziel"|"created"`},
		{"code,url\n", Options{Columns: map[string]string{"Ziel": "title"}}, `"Ziel"|"code"`},
		{`[{"url":"http://a"}]`, Options{Columns: map[string]string{"Ziel": "url"}}, `"Ziel"|"url"`},
		{"Kürzel,Ziel\na,http://a", Options{}, `=url|"Ziel"`},
		{"Kürzel,URL\na,http://a", Options{}, `=code|"Kürzel"`},
		{"name,url\na,http://a", Options{}, `=code|"name"`},
		{`[{"id":"a","url":"http://a"}]`, Options{}, `=code|"id"`},
		{"code,url,URL\na,http://a,http://b", Options{}, "both hold the url"},
		{"http://a,A\nhttp://b,B\n", Options{}, "header"},
		{"hello world", Options{}, "no known format"},
		{"[\n{\"url\":\"http://a\"},\n{\"url\":\"ht", Options{}, "line 3|cut short"},
		{"[\n{\"url\":\"http://a\"}\n", Options{}, "cut short"},
		{"[\n{\"url\":\"http://a\"},\n{\"url\" 1}\n\n]", Options{}, "line 3|not valid"},
		{insert + "('a','http://a'),\n('b','ht", Options{}, "line 2|cut short"},
		{insert + "('a','http://a')", Options{}, "cut short"},
		{insert + "('it's','http://a'),('b','http://b');", Options{}, "quote"},
		{"DROP TABLE x\n" + insert + "('a','http://a');", Options{}, "line 2|semicolon"},
		{insert + "('a','http://a');INSERT INTO old_url (keyword,url) VALUES ('a','http://b');", Options{}, "two tables"},
		{insert + "('a','http://a');\nINSERT INTO\u00a0`yourls_url` VALUES ('b');", Options{}, "line 2|yourls_url"},
		{"INSERT INTO posts VALUES (1);", Options{}, "no table of links"},
	} {
		_, err := open(c.text, c.o)
		if !errors.Is(err, store.ErrInvalid) {
			t.Errorf("%q: %v", c.text, err)
			continue
		}
		for part := range strings.SplitSeq(c.want, "|") {
			if !strings.Contains(err.Error(), part) {
				t.Errorf("%q: %q lacks %q", c.text, err, part)
			}
		}
	}
}
