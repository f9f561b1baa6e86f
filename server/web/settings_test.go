package web_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"shorten/server/servertest"
	"shorten/store/bolt"
)

func TestANewKeyIsShownOnceAndWorks(t *testing.T) {
	s := start(t, servertest.Options{})
	admin := s.signIn(s.Admin)
	page := admin.get("/-/settings").submit("Make key", "name", "phone", "role", "read")
	secret := text(page.one("id", "secret"))
	equal(t, "curl line", text(page.one("id", "curl")), `curl -H "Authorization: Bearer `+secret+`" '`+s.URL+"/api/v1/links'")
	admin.get("/-/settings").want(http.StatusOK, "export SHORTEN_KEY=")
	page.submit("Make key", "name", "app", "yourls", "on", "role", "read").want(http.StatusBadRequest).one("aria-invalid", "true")
	page.submit("Make key", "name", "app", "yourls", "on").want(http.StatusOK, "appCreateYOURLS")
	s.signIn(secret).get("/-/settings").want(http.StatusOK, "phone, with the role read")
	equal(t, "shown again", strings.Contains(admin.get("/-/settings").Body, secret), false)
	equal(t, "error", text(page.submit("Make key", "name", "phone").want(http.StatusConflict).one("id", "name-note")), "A key named phone exists")
}

// revoke presses the button beside a key.
func (d *document) revoke(name string) *document {
	d.t.Helper()
	for _, button := range d.all("name", "revoke") {
		if value(button, "value") == name {
			return (&document{user: d.user, root: button.Parent}).submit("Revoke the key")
		}
	}
	d.t.Fatalf("there is no key %q", name)
	return nil
}

func TestBackupDownload(t *testing.T) {
	s := start(t, servertest.Options{})
	s.Add(`{"url": "https://example.com/"}`)
	path := filepath.Join(t.TempDir(), "backup.db")
	must(t, os.WriteFile(path, []byte(s.signIn(s.Admin).get("/-/backup").Body), 0o600))
	report, err := bolt.VerifyFile(path)
	must(t, err)
	equal(t, "links", report.Links, 1)
}

// upload posts the parts of an import, which come in turn with their names.
func (u *user) upload(parts ...string) *document {
	u.t.Helper()
	var body strings.Builder
	form := multipart.NewWriter(&body)
	for pair := range slices.Chunk(parts, 2) {
		part, err := form.CreateFormField(pair[0])
		must(u.t, err)
		_, _ = io.WriteString(part, pair[1])
	}
	must(u.t, form.Close())
	return u.do(http.MethodPost, "/-/import", body.String(), "Content-Type", form.FormDataContentType())
}

func TestImport(t *testing.T) {
	s := start(t, servertest.Options{})
	admin := s.signIn(s.Admin)
	const file, mapping = "code,Whither\na,https://example.com/a\nb,<not a url>\n", "Whither=url\r\n\r\n"
	equal(t, "field at fault", value(admin.upload("column", "Whither", "file", file).want(http.StatusBadRequest).one("aria-invalid", "true"), "name"), "column")
	admin.upload("file", "PK\x03\x04\x00\x00").want(http.StatusBadRequest)
	admin.upload("column", mapping).want(http.StatusBadRequest)
	admin.upload("column", mapping, "file", file, "dry_run", "on").want(http.StatusBadRequest)
	admin.upload("dry_run", "on", "column", mapping, "file", file).want(http.StatusOK, "Nothing was stored", "1would be new")
	equal(t, "links", s.codes(), nil)
	page := admin.upload("column", mapping, "file", file).want(http.StatusOK, "1new", "1left out", "3b", "<not a url>")
	equal(t, "mentions of the bad row", strings.Count(page.Body, "not a url"), 1)
	equal(t, "links", s.codes(), []string{"a"})
}

func TestALongImportShowsProgressAndBoundsItsReport(t *testing.T) {
	s := start(t, servertest.Options{})
	var file strings.Builder
	file.WriteString("code,url\n")
	for i := range 3000 {
		fmt.Fprintf(&file, "good%d,https://example.com/%[1]d\nbad%[1]d,not a url\n", i)
	}
	page := s.signIn(s.Admin).upload("file", file.String()).want(http.StatusOK, "Working… 2,500 new", "3,000new", "3,000left out", "the first 1000")
	equal(t, "downloaded rows", strings.Count(page.leftOut(), ",bad"), 3000)
	equal(t, "listed rows", strings.Count(page.Body, "<td>bad"), 1000)
}

func (d *document) leftOut() string {
	d.t.Helper()
	_, encoded, _ := strings.Cut(value(d.one("id", "left-out"), "href"), ",")
	content, err := base64.StdEncoding.DecodeString(encoded)
	must(d.t, err)
	return string(content)
}

func TestADryRunOffersItsFileAgain(t *testing.T) {
	s := start(t, servertest.Options{})
	dry := s.signIn(s.Admin).upload("dry_run", "on", "column", "Whither=url", "file", "code,Whither\na,https://example.com/a\n=1+1,not a url\n")
	if rows := dry.leftOut(); !strings.Contains(rows, "line,code,reason\r\n3,'=1+1,") {
		t.Errorf("the download is %q", rows)
	}
	var parts []string
	for _, input := range dry.all("type", "hidden") {
		if input.Parent == dry.one("id", "again") {
			parts = append(parts, value(input, "name"), value(input, "value"))
		}
	}
	dry.upload(parts...).want(http.StatusOK, "Imported", "1new")
	equal(t, "links", s.codes(), []string{"a"})
}

func TestAnImportSpeaksOfItsOwnFormAndOfAllThatItLeft(t *testing.T) {
	s := start(t, servertest.Options{})
	admin := s.signIn(s.Admin)
	for file, advice := range map[string]string{
		"code,Whither\na,elsewhere\n":                                   "=url under Columns",
		"code,url,created_at\na,https://example.com/,01/02/2020\n":      "choose “Day first” under Dates",
		"code,url,title\na,https://example.com/,Caf\xe9 au lait noir\n": "windows-1252 under Encoding",
	} {
		page := admin.upload("file", file).want(http.StatusBadRequest, advice)
		equal(t, "names a flag", strings.Contains(page.words(), "--"), false)
	}
	admin.upload("file", "code,url,clicks,colour,expires_at\na,https://example.com/a,7,red,\nb,https://example.com/b,many,,\nc,https://example.com/c,,,never ever\n").
		want(http.StatusOK, "2new", "colour (1 row)", "with a warning", "3b", "4c")
	admin.get("/-/overview").want(http.StatusOK, "Imports brought 7 more clicks")
}
