package server_test

import (
	"strings"
	"testing"
	"time"

	"shorten/internal/api"
	"shorten/server/servertest"
	"shorten/store"
)

func TestClicksAreCountedHonestly(t *testing.T) {
	s := start(t, withCountries)
	s.Add(`{"slug":"x","url":"example.com"}`)
	s.Add(`{"slug":"y","url":"example.com"}`)
	s.Visit("/y")
	s.Visit("/x", "User-Agent", slackbot)
	s.Visit("/x", "Purpose", "prefetch")
	expect(t, s.Visit("/x", "Sec-Purpose", "prefetch"), 503)
	s.Do("HEAD", "/x", "", "User-Agent", iPhone)
	s.Visit("/x+")
	for range 2 {
		a := s.Visit("/x", "User-Agent", iPhone, "Referer", "https://news.example/PRIVATE?q", "Country", "DE", "X-Forwarded-For", "203.0.113.77")
		equal(t, "", a.Header.Get("Set-Cookie"))
	}
	stats := servertest.JSON[api.Stats](t, s.API("GET", "/links/x/stats", ""))
	two := func(name string) []store.Share { return []store.Share{{Name: name, Clicks: 2}} }
	equal(t, store.Stats{
		Clicks: 2, BotClicks: 1, From: stats.From, To: stats.To, Interval: store.Hourly, Series: stats.Series,
		Referrers: two("news.example"), Countries: two("DE"), Browsers: two("Safari"), Systems: two("iOS"), Devices: two("mobile"),
		Links: two("x"), Codes: two("x"), Sources: two(""), Destinations: two(""),
	}, stats.Stats)
	expect(t, s.API("GET", "/stats", ""), 200, `"clicks":3,"bot_clicks":1`)
	expect(t, s.API("GET", "/links/x", ""), 200, `"clicks":2,"bot_clicks":1`)
	expect(t, s.Do("GET", "/-/metrics", "", "X-Api-Key", s.Admin), 200, "shorten_redirects_total 6", "shorten_links_created_total 2")
	for _, private := range []string{"203.0.113.77", "PRIVATE", "AppleWebKit"} {
		if strings.Contains(s.API("GET", "/backup", "").Body, private) {
			t.Errorf("the file holds %s", private)
		}
	}
}

func TestDaysAreCutInTheAskersZone(t *testing.T) {
	s := servertest.Start(t, servertest.Options{Plain: true})
	s.Add(`{"url":"example.com"}`)
	for _, at := range []string{"2026-03-28T18:29:00Z", "2026-03-28T18:31:00Z", "2026-03-29T21:59:00Z", "2026-03-29T22:01:00Z"} {
		instant, _ := time.Parse(time.RFC3339, at)
		s.Store.Click(1, instant, store.Visitor{})
	}
	for zone, want := range map[string][]int64{
		"": {2, 2, 0}, "Asia/Kolkata": {1, 1, 2}, "+05:30": {1, 1, 2}, "Europe/Berlin": {2, 1, 1}, "America/St_Johns": {2, 2, 0},
	} {
		stats := servertest.JSON[api.Stats](t, s.API("GET", "/links/1/stats?interval=day&from=2026-03-28&to=2026-03-30&tz="+zone, ""))
		var got []int64
		for _, point := range stats.Series {
			got = append(got, point.Clicks)
		}
		equal(t, want, got)
		equal(t, 4, stats.Clicks)
	}
	for query, word := range map[string]string{
		"tz=Mars": "Mars", "interval=week": "week", "from=03/04/2027": "ambiguous", "from=1d&to=2d": "before",
		"from=1990-01-01&interval=hour": "10000 points", "from=1970-01-02&to=2900-01-01": "100 years",
	} {
		expect(t, s.API("GET", "/stats?"+query, ""), 400, word)
	}
}
