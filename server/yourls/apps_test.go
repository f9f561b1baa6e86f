package yourls_test

import (
	"crypto"
	"encoding/hex"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"shorten/internal/api"
	"shorten/server/servertest"
	"shorten/store"
)

func (b bed) signingKey(name string) string {
	b.t.Helper()
	return servertest.JSON[api.Key](b.t, b.API("POST", "/keys", `{"name": "`+name+`", "yourls": true}`)).Secret
}

func digest(hash crypto.Hash, text string) string {
	h := hash.New()
	h.Write([]byte(text))
	return hex.EncodeToString(h.Sum(nil))
}

func timestamp(offset time.Duration) string { return fmt.Sprint(time.Now().Add(offset).Unix()) }

// postSigned signs a form as both Ayourls and Better YOURLS do.
func (b bed) postSigned(key, stamp, form string) servertest.Answer {
	b.t.Helper()
	return b.Do("POST", path, "timestamp="+stamp+"&signature="+digest(crypto.MD5, stamp+key)+"&"+form,
		"Content-Type", "application/x-www-form-urlencoded; charset=UTF-8")
}

func TestAyourls(t *testing.T) {
	b := start(t)
	key := b.signingKey("phone")
	send := func(form string, status int) object {
		t.Helper()
		a := b.postSigned(key, timestamp(0), "format=json&"+form+"&") // Volley ends each pair with an ampersand.
		b.check(form, []any{a.Status, a.Header.Get("Content-Type")}, []any{status, "application/json; charset=utf-8"})
		return servertest.JSON[object](t, a)
	}
	b.check("the server check", send("action=db-stats", 200)["db-stats"], object{"total_links": 0.0, "total_clicks": 0.0})
	b.check("a shared URL", send("action=shorturl&url=https%3A%2F%2Fexample.com%2F1", 200)["status"], "success")

	made, short := send("action=shorturl&url=https%3A%2F%2Fexample.com%2F2&keyword=two&title=Caf%C3%A9", 200), b.URL+"/two"
	date := made["url"].(object)["date"]
	b.check("a new link", []any{made["status"], made["shorturl"], made["url"]},
		[]any{"success", short, object{"keyword": "two", "url": "https://example.com/2", "title": "Café", "date": date, "ip": ""}})
	b.Visit("/two")
	want := object{"shorturl": short, "url": "https://example.com/2", "title": "Café", "timestamp": date, "ip": "", "clicks": 1.0}
	b.check("its details", send("action=url-stats&shorturl=two", 200)["link"], want)
	page := send("action=stats&filter=last&start=0&limit=1", 200)
	b.check("an import", []any{page["links"], page["stats"]}, []any{object{"link_1": want}, object{"total_links": 2.0, "total_clicks": 1.0}})

	taken := send("action=shorturl&url=https%3A%2F%2Fexample.com%2F3&keyword=two", 400)
	b.check("an error", []any{taken["errorCode"], taken["message"]}, []any{"400", `the slug "two" is taken`})
	send("action=delete&shorturl="+url.QueryEscape(short), 200)
	b.check("a deleted link", b.Visit("/two").Status, 410)
	send("action=delete&shorturl="+url.QueryEscape(short), 404)
}

// The plugin asks for the format "JSON", takes the whole body for the short URL,
// and stamps its requests with the blog's local time.
func TestBetterYOURLS(t *testing.T) {
	b := start(t)
	key := b.signingKey("blog")
	for i, zone := range []time.Duration{0, -11 * time.Hour, 11 * time.Hour} {
		for _, keyword := range []string{"", fmt.Sprint("&keyword=post-", i)} {
			permalink := fmt.Sprint("https://blog.example/?p=", i)
			a := b.postSigned(key, timestamp(zone), "title=Hello+world&action=shorturl&format=JSON&url="+url.QueryEscape(permalink)+keyword)
			code, isShortURL := strings.CutPrefix(a.Body, b.URL)
			if !isShortURL {
				t.Fatalf("the answer is %d %s", a.Status, a.Body)
			}
			b.check("where it leads", b.Visit(code).Location(), permalink)
		}
	}
}

func TestEveryKindOfTimedSignature(t *testing.T) {
	b := start(t)
	for i := range 10 { // A signature must never pass for that of another key.
		b.signingKey(fmt.Sprint("other", i))
	}
	key, stamp := b.signingKey("blog"), timestamp(0)
	for parameter, hash := range map[string]crypto.Hash{
		"": crypto.MD5, "&_=1": crypto.SHA256, "&hash=md5": crypto.MD5, "&hash=sha1": crypto.SHA1,
		"&hash=sha256": crypto.SHA256, "&hash=sha384": crypto.SHA384, "&hash=sha512": crypto.SHA512,
	} {
		for _, text := range []string{stamp + key, key + stamp} {
			made := b.json(digest(hash, text), "action=shorturl&keyword=k&url=https://example.com/&timestamp="+stamp+parameter)
			b.check(fmt.Sprint(hash, parameter, ": ", made["message"]), made["status"], "success")
		}
	}
	b.check("the author", servertest.JSON[api.Link](t, b.API("GET", "/links/k", "")).CreatedBy, "blog")
	b.check("the key as it is", b.links(key), 1.0)
}

func TestTimedSignaturesThatAreRefused(t *testing.T) {
	b := start(t)
	key, now := b.signingKey("blog"), timestamp(0)
	refused := func(key, stamp, more, reason string) {
		t.Helper()
		b.refused(digest(crypto.MD5, stamp+key), "action=version&timestamp="+url.QueryEscape(stamp)+more, 403, reason)
	}
	const late = 12*time.Hour + time.Minute
	for _, stamp := range []string{timestamp(late), timestamp(-late), now + "000", now + "x", "NaN", strings.Repeat("0", 99) + now} {
		refused(key, stamp, "", "12 hours")
	}
	refused(key, now, "&hash=crc32", "hash must be")
	refused(key, now, "&hash=sha1", "fits no key")
	refused(b.Key("plain", store.RoleCreate), now, "", "--yourls")
	refused("", now, "", "fits no key") // A key that keeps no secret must not pass for an empty one.
	b.refused(key, "action=version&timestamp="+now, 403, "fits no key")
	b.refused(digest(crypto.MD5, now+key), "action=version&timestamp="+timestamp(time.Hour), 403, "fits no key")
	b.API("DELETE", "/keys/blog", "")
	refused(key, now, "", "fits no key")
}

func TestWrongSignaturesCountAsWrongKeys(t *testing.T) {
	b := start(t)
	key, now := b.signingKey("blog"), timestamp(0)
	status := func(query string) int {
		return b.Do("GET", path+"?action=version&"+query, "", "X-Forwarded-For", "192.0.2.1").Status
	}
	for tries := 0; status("signature=0123&timestamp="+now) != 429; tries++ {
		if tries > 100 {
			t.Fatal("wrong signatures are not limited")
		}
	}
	b.check("a wrong key after them", status("signature=wrong"), 429)
	b.check("another client", b.postSigned(key, now, "action=version").Status, 200)
}
