package web_test

import (
	"encoding/base64"
	"image/png"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"

	"shorten/server"
	"shorten/server/servertest"
)

func scan(t *testing.T, file io.Reader) string {
	t.Helper()
	picture, err := png.Decode(file)
	must(t, err)
	bitmap, err := gozxing.NewBinaryBitmapFromImage(picture)
	must(t, err)
	result, err := qrcode.NewQRCodeReader().Decode(bitmap, map[gozxing.DecodeHintType]any{gozxing.DecodeHintType_PURE_BARCODE: true})
	must(t, err)
	return result.GetText()
}

func TestGuestsSeeTheirLinkAndNothingElse(t *testing.T) {
	public := hosted("https://s.example.com")
	public.Configure = func(c *server.Config) { c.Public, c.RootURL = true, "https://example.com" }
	for name, options := range map[string]servertest.Options{"this machine": {}, "stranger": public} {
		s := start(t, options)
		s.Add(`{"slug": "owners", "url": "https://example.com/owners"}`)
		form := s.visitor().get("/-/new")
		equal(t, name+" has slug fields", len(form.all("name", "slug"))+len(form.all("name", "aliases")) > 0, name == "this machine")
		made := form.submit("Shorten", "url", "https://example.com/a?b=c&d").follow().want(http.StatusOK, "Your link is ready")
		short := value(made.one("id", "short-url"), "href")
		code := short[strings.LastIndexByte(short, '/')+1:]
		equal(t, "destination", s.link(code).URL, "https://example.com/a?b=c&d")
		encoded := strings.TrimPrefix(value(made.one("download", code+".png"), "href"), "data:image/png;base64,")
		equal(t, "QR code", scan(t, base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded))), short)
		if strings.Contains(made.Body, "owners") || strings.Contains(made.Body, "/-/link") || made.Header.Get("Set-Cookie") != "" {
			t.Errorf("%s is sent %v", name, made.Answer)
		}
		equal(t, "after a reload", value(made.get(made.path).one("id", "short-url"), "href"), short)
		s.visitor().get("/-/new").submit("Shorten", "url", "https://example.com/a?b=c&d").follow().want(http.StatusOK, "has a link already")
	}
}

func TestCreateWithOptions(t *testing.T) {
	s := start(t, hosted("https://s.example.com", "https://s.example.org"))
	admin := s.signIn(s.Admin)
	admin.get("/").want(http.StatusOK, "Times are in UTC").submit("Shorten", "url", "https://example.com/", "slug", " docs\u00a0", "domain", "s.example.org",
		"tags", "a, b", "expires_at", "2099-01-02T03:04", "rule.1.os", "ios", "rule.1.action", "deny").
		follow().want(http.StatusOK, "s.example.org/docs", "It expires on Jan 2, 2099, 03:04 UTC.")
	link := s.link("https://s.example.org/docs")
	equal(t, "options", []any{link.Tags, *link.ExpiresAt, len(link.Rules)}, []any{[]string{"a", "b"}, time.Date(2099, 1, 2, 3, 4, 0, 0, time.UTC), 1})
	equal(t, "QR code", scan(t, strings.NewReader(admin.get("/-/qr.png?code=docs&domain=s.example.org").Body)), link.ShortURL)
}

func TestAnErrorStandsBesideItsFieldAndKeepsWhatWasTyped(t *testing.T) {
	s := start(t, servertest.Options{})
	s.Add(`{"slug": "taken", "url": "https://example.com/taken"}`)
	form := s.visitor().get("/")
	for name, typed := range map[string]string{
		"url": "not a url", "slug": "taken", "aliases": "a?b", "tags": strings.Repeat("x", 101), "max_clicks": "many",
		"expires_at": "2001-01-01T00:00",
	} {
		page := form.submit("Shorten", "url", "https://example.com/", "title", "Kept", "password", "kept", name, typed)
		equal(t, "field at fault", value(page.one("aria-invalid", "true"), "name"), name)
		equal(t, "kind of note", value(page.one("id", name+"-note"), "class"), "error")
		kept := filledIn(page.one("id", "create"))
		equal(t, name, []string{kept.Get(name), kept.Get("title"), kept.Get("password")}, []string{typed, "Kept", "kept"})
		_, open := attribute(page.one("class", "fold"), "open")
		equal(t, "folded out", open, true)
	}
	form.submit("Shorten", "url", "https://example.com/", "expires_at", "2099-01-01T00:00", "zone", "Mars/Olympus").want(http.StatusBadRequest, "time zone")
	form.submit("Shorten", "url", strings.Repeat("x", server.MaxBody)).want(http.StatusRequestEntityTooLarge)
	equal(t, "links", s.codes(), []string{"taken"})
}

func TestSharingFillsTheFormAfterSigningIn(t *testing.T) {
	s := start(t, hosted("https://s.example.com"))
	shared := "/-/new?" + url.Values{"title": {"A page"}, "text": {"Look: https://example.com/a?b=c and tell me"}}.Encode()
	next := s.visitor().get(shared).submit("Sign in", "key", s.Admin).Location()
	form := filledIn(s.signIn(s.Admin).get(next).one("id", "create"))
	equal(t, "form", []string{form.Get("url"), form.Get("title")}, []string{"https://example.com/a?b=c", "A page"})
	equal(t, "links", s.codes(), nil)
}

func TestASharedTextGivesItsURLWithoutTheSentenceAroundIt(t *testing.T) {
	u := start(t, servertest.Options{}).visitor()
	for shared, want := range map[string]string{
		"Read this (https://example.com/a).":            "https://example.com/a",
		"See https://example.com/Go_(game), then play":  "https://example.com/Go_(game)",
		"(https://example.com/Go_(game))!":              "https://example.com/Go_(game)",
		"[a page](https://example.com/?a[]=1)and more":  "https://example.com/?a[]=1",
		`"https://example.com/a.html" or <https://b.c>`: "https://example.com/a.html",
		"看看https://example.com/文書。好":                    "https://example.com/文書",
		"http://[::1]:8080/a?":                          "http://[::1]:8080/a",
		"example.com/a":                                 "example.com/a",
	} {
		equal(t, shared, u.get("/-/new?text="+url.QueryEscape(shared)).typed("create", "url"), []string{want})
	}
}

func TestExpiriesAreToldInTheUsersTerms(t *testing.T) {
	s := start(t, servertest.Options{Configure: func(c *server.Config) { c.DefaultTTL = time.Hour }})
	form := s.visitor().get("/")
	form.submit("Shorten", "url", "example.com").follow().want(http.StatusOK, "It expires on", "by this server’s default")
	form.submit("Shorten", "url", "example.com", "expires_at", "2001-01-01T09:00", "zone", "Asia/Tokyo").
		want(http.StatusBadRequest, "Jan 1, 2001, 09:00 JST is in the past")
}

func TestTheAddressOfAResultHidesALockedDestinationAndTakesNoText(t *testing.T) {
	u := start(t, servertest.Options{}).visitor()
	made := u.get("/").submit("Shorten", "url", "secret.example.com", "password", "sesame").follow().want(http.StatusOK, "Your link is ready")
	equal(t, "shows the destination", strings.Contains(made.Body, "secret.example"), false)
	forged := u.get("/-/new?made=injected&done=injected").want(http.StatusOK)
	equal(t, "results and notices", len(forged.all("id", "made"))+len(forged.all("class", "notice")), 0)
}
