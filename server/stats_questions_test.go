package server_test

import (
	"bytes"
	"image/png"
	"testing"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"

	"shorten/internal/api"
	"shorten/server/servertest"
	"shorten/store"
)

func shares(pairs ...any) (list []store.Share) {
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, store.Share{Name: pairs[i].(string), Clicks: int64(pairs[i+1].(int))})
	}
	return list
}

func TestWhichFlyerWorked(t *testing.T) {
	s := start(t, withCountries)
	s.Add(`{"slug":"fair","aliases":["poster","flyer"],"tags":["spring"],"url":"https://example.com/all",
		"rules":[{"country":["DE"],"url":"https://example.com/de"}]}`)
	generated := s.Add(`{"url":"https://example.com/plain"}`).Code
	for path, country := range map[string]string{
		"/poster": "DE", "/POSTER.": "DE", "/poster?utm_source=%3DSUM(1)": "FR", "/flyer?utm_source=mail": "DE", "/" + generated: "DE",
	} {
		s.Visit(path, "User-Agent", iPhone, "Country", country, "Referer", "https://www.t.example/")
	}
	ask := func(path string) api.Stats {
		return servertest.JSON[api.Stats](t, expect(t, s.API("GET", path, ""), 200))
	}

	fair := ask("/links/fair/stats")
	equal(t, shares("poster", 3, "flyer", 1), fair.Codes)
	equal(t, shares("", 2, "=SUM(1)", 1, "mail", 1), fair.Sources)
	equal(t, shares("https://example.com/de", 3, "https://example.com/all", 1), fair.Destinations)
	equal(t, shares("fair", 4, generated, 1), ask("/stats").Links)
	for query, want := range map[string][]store.Share{
		"tag=spring": shares("poster", 3, "flyer", 1), "tag=spring&country=de": shares("poster", 2, "flyer", 1), "tag=unused": {},
		"source=(none)&via=poster": shares("poster", 2), "via=" + generated: shares(generated, 1), "source=mail&device=mobile": shares("flyer", 1),
		"destination=https://example.com/all": shares("poster", 1), "referrer=news.example": {},
		"via=POSTER": shares("poster", 3), "via=" + s.URL + "/Flyer": shares("flyer", 1), "via=" + s.URL + "/" + generated: shares(generated, 1),
		"via=former": {}, "via=%00%ff": {}, "source=+mail+": shares("flyer", 1),
		"referrer=WWW.t.example&via=flyer": shares("flyer", 1), "referrer=https://www.t.example/page&via=flyer": shares("flyer", 1),
	} {
		equal(t, want, ask("/stats?"+query).Codes)
	}
	expect(t, s.API("GET", "/stats?format=csv", ""), 200, "list,name,clicks\r\ntotal,clicks,5\r\n", "\r\nsources,'=SUM(1),1\r\n", "\r\ncodes,poster,3\r\n")
	for query, word := range map[string]string{
		"/stats?format=xml": "json or csv", "/stats?source=(other)": "many names", "/stats?country=DE&country=FR": "only once",
		"/links/fair/stats?tag=spring": "not both", "/stats?domain=nowhere.example": "no domain",
		"/stats?country=Germany": "ISO code", "/stats?country=uk": "ISO code", "/stats?referrer=two+words": "host name", "/stats?from=2999-01-01": "in the future",
	} {
		expect(t, s.API("GET", query, ""), 400, word)
	}

	expect(t, s.API("DELETE", "/links/fair?purge=true", ""), 200)
	equal(t, shares("", 5), ask("/stats").Destinations)
}

func TestStatsOfADomainAndOfAKey(t *testing.T) {
	s := servertest.Start(t, servertest.Options{BaseURLs: []string{"http://a.example", "http://b.example"}})
	key := s.Key("phone", store.RoleCreate)
	s.Add(`{"slug":"x","tags":["t"],"url":"https://example.com/1"}`)
	s.Add(`{"slug":"x","domain":"b.example","url":"https://example.com/2"}`)
	expect(t, s.Do("POST", "/api/v1/links", `{"slug":"own","tags":["t"],"url":"https://example.com/3"}`, "X-Api-Key", key, "Content-Type", "application/json"), 201)
	s.Visit("/x", "Host", "a.example")
	s.Visit("/x", "Host", "b.example")
	s.Visit("/own", "Host", "a.example")
	links := func(key, query string) []store.Share {
		return servertest.JSON[api.Stats](t, expect(t, s.Do("GET", "/api/v1/stats?"+query, "", "X-Api-Key", key), 200)).Links
	}
	equal(t, shares("own", 1, "x", 1), links(s.Admin, "domain=a.example"))
	equal(t, shares("http://b.example/x", 1), links(s.Admin, "domain=b.example"))
	equal(t, []store.Share{}, links(s.Admin, "domain=b.example&tag=t"))
	for _, query := range []string{"", "tag=t", "domain=a.example"} {
		equal(t, shares("own", 1), links(key, query))
	}
	equal(t, shares("http://b.example/x", 1), links(s.Admin, "via=http://b.example/x"))
	for _, via := range []string{"x", "X", "http://b.example/x"} {
		equal(t, []store.Share{}, links(key, "via="+via))
	}
}

func TestEachAliasHasItsQRCode(t *testing.T) {
	s := servertest.Start(t, servertest.Options{BaseURLs: []string{"https://s.example.com"}})
	s.Add(`{"slug":"fair","aliases":["plakät"],"url":"https://example.com/"}`)
	for asked, want := range map[string]string{"fair": "fair", "plakät": "plak%C3%A4t", "https://s.example.com/plak%C3%A4t": "plak%C3%A4t"} {
		picture, err := png.Decode(bytes.NewReader([]byte(expect(t, s.API("GET", "/links/"+api.Segment(asked)+"/qr.png?size=500", ""), 200).Body)))
		equal(t, nil, err)
		bitmap, err := gozxing.NewBinaryBitmapFromImage(picture)
		equal(t, nil, err)
		code, err := qrcode.NewQRCodeReader().Decode(bitmap, nil)
		equal(t, nil, err)
		equal(t, []any{500, "https://s.example.com/" + want}, []any{picture.Bounds().Dx(), code.GetText()})
	}
	expect(t, s.API("GET", "/links/fair/qr.svg?size=900", ""), 200, `width="900" height="900"`)
	for _, size := range []string{"0", "5", "-1", "4097", "big"} {
		expect(t, s.API("GET", "/links/fair/qr.png?size="+size, ""), 400, "to 4096")
	}
}
