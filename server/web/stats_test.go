package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"shorten/server/servertest"
	"shorten/store"
)

func TestOneClickFiltersAllElse(t *testing.T) {
	s := start(t, servertest.Options{})
	s.Add(`{"slug": "fair", "aliases": ["poster"], "tags": ["spring"], "url": "https://example.com/"}`)
	stored, err := s.Store.Get(t.Context(), []store.DomainID{0}, "fair")
	must(t, err)
	now := time.Now()
	s.Store.ClickVia(stored.ID, now, store.Visitor{Country: "DE", Referrer: "de.example"}, store.Route{Code: "poster", Source: "<b>&x"})
	s.Store.ClickVia(stored.ID, now, store.Visitor{Country: "JP", Referrer: "jp.example"}, store.Route{Code: "fair"})
	s.Store.ClickVia(stored.ID, now.AddDate(0, 0, -9), store.Visitor{Country: "DE"}, store.Route{Code: "fair"})
	admin := s.signIn(s.Admin)
	choose := func(page *document, title string) *document {
		return admin.get(value(page.one("title", title), "href"))
	}

	for _, path := range []string{"/-/link?code=fair&range=7d", "/-/overview?range=7d", "/-/overview?range=7d&tag=spring"} {
		all := admin.get(path).want(http.StatusOK, "Up 100%, from 1 in the period before", "jp.example1")
		germany := choose(all, "DE").want(http.StatusOK, "Country: DE", "Level, from 1", "de.example1", "poster1")
		equal(t, "Japan's referrer is shown", strings.Contains(germany.words(), "jp.example"), false)
		both := choose(germany, "<b>&x").want(http.StatusOK, "Country: DE", "Source: <b>&x", "None in the period before")
		equal(t, "the CSV has the filters", strings.Contains(admin.get(value(both.one("id", "csv"), "href")).Body, "total,clicks,1\r\n"), true)
		admin.get(value(germany.one("aria-label", "Remove the filter Country: DE"), "href")).want(http.StatusOK, "jp.example1")
		choose(all, "None").want(http.StatusOK, "Source: None", "jp.example1")
	}
	admin.get("/-/overview").submit("Apply", "tag", "autumn").want(http.StatusOK, "Clicks0")

	link := admin.get("/-/link?code=fair")
	equal(t, "an alias's code for print", value(link.one("download", "poster-print.png"), "href"), "/-/qr.png?code=poster&size=2400")
}
