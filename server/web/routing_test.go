package web_test

import (
	"encoding/xml"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"shorten/internal/api"
	"shorten/server/servertest"
	"shorten/store"
)

func TestTheFormsHaveAnInputForEverySetting(t *testing.T) {
	s := start(t, servertest.Options{})
	s.Add(`{"slug": "a", "url": "https://example.com/"}`)
	for _, path := range []string{"/-/new", "/-/edit?code=a"} {
		form := s.signIn(s.Admin).get(path)
		for _, setting := range new(api.Link).Settings() {
			equal(t, path+" "+setting.Field, len(form.all("id", setting.Field)), 1)
		}
	}
}

func TestAnEditKeepsTheExtrasThatItDoesNotTouch(t *testing.T) {
	s := start(t, servertest.Options{})
	admin := s.signIn(s.Admin)
	admin.get("/-/new").submit("Shorten", "url", "https://example.com/{1}", "slug", "a", "template", "on", "fallback_url", "example.com/else",
		"split", "30 https://example.com/b\r\n10% example.com/c/{1}\r\n", "card_title", "Sale", "card_image", "https://example.com/p.png").follow()
	want := store.Extras{
		Split:    []store.Split{{URL: "https://example.com/b", Percent: 30}, {URL: "https://example.com/c/{1}", Percent: 10}},
		Template: true, FallbackURL: "https://example.com/else", Card: &store.Card{Title: "Sale", Image: "https://example.com/p.png"},
	}
	equal(t, "made", s.link("a").Extras, want)

	form := admin.get("/-/edit?code=a")
	s.API("PATCH", "/links/a", `{"card_title": "Changed meanwhile"}`)
	form.submit("Save changes", "split", "x").want(http.StatusBadRequest, "whole percent")
	form.submit("Save changes", "card_description", "Today").follow().want(http.StatusOK, "kept: the card title.")
	want.Card.Title, want.Card.Description = "Changed meanwhile", "Today"
	equal(t, "edited", s.link("a").Extras, want)
}

func TestTheAddressBarTakesASlug(t *testing.T) {
	s := start(t, servertest.Options{BaseURLs: []string{"http://127.0.0.1:{port}/s"}})
	var description struct {
		URL struct {
			Template string `xml:"template,attr"`
		} `xml:"http://a9.com/-/spec/opensearch/1.1/ Url"`
	}
	announced := value(s.visitor().get("/s/-/login").one("rel", "search"), "href")
	must(t, xml.Unmarshal([]byte(s.Visit(announced).Body), &description))
	for typed, want := range map[string]string{
		"docs": "/s/docs", " bug  123 ": "/s/bug/123", "g two words?": "/s/g/two%20words%3F", "g a/b": "/s/g/a/b", "team/g/two words": "/s/team/g/two%20words",
		"//other.example": "/s/other.example", `\other.example`: "/s/%5Cother.example", "": "/s/",
	} {
		address := strings.Replace(description.URL.Template, "{searchTerms}", url.QueryEscape(typed), 1)
		equal(t, typed, s.Visit(strings.TrimPrefix(address, s.URL)).Location(), want)
	}
}

func TestTheUTMBuilderLeavesTheRestOfTheURL(t *testing.T) {
	s := start(t, servertest.Options{})
	b := openTab(t)
	b.signIn(s)
	const start, rest = "https://example.com/A/../%7e?a=1+2&&b", "&c=%zz;d#top?utm_source=x"
	s.Add(`{"slug": "a", "url": "` + start + "&utm_source=old+news" + rest + `"}`)
	b.open(s.URL + "/-/edit?code=a")
	equal(t, "the source that the URL has", b.eval(element("#utm_source")+".value"), "old news")
	b.do(keys("#utm_source", kb.End+" & more"), keys("#utm_medium", "x"+kb.Backspace))
	b.leave(click("#save"))
	equal(t, "edited", s.link("a").URL, start+"&utm_source=old%20news%20%26%20more"+rest)

	b.open(s.URL + "/-/new")
	b.do(click("#create > details > summary"), click("#utm summary"), keys("#utm_campaign", "spring"), keys("#slug", "b"))
	b.leave(keys("#url", "https://example.com/#top"+kb.Enter))
	equal(t, "typed before the URL", s.link("b").URL, "https://example.com/?utm_campaign=spring#top")
	equal(t, "console", b.complaints(), nil)
}
