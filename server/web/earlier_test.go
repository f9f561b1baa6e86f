package web_test

import (
	"net/http"
	"strings"
	"testing"

	"shorten/server/servertest"
)

func TestAnEarlierResultShowsItsTrueState(t *testing.T) {
	s := start(t, servertest.Options{})
	form := s.signIn(s.Admin).get("/")
	send := func() *document { return form.submit("Shorten", "url", "https://example.com/", "slug", "a").follow() }
	equal(t, "notes on the first result", len(send().want(http.StatusOK, "Your link is ready").all("id", "repeated")), 0)
	send().want(http.StatusOK, "Your link is ready", "its earlier result", "make a new link")
	s.API(http.MethodDelete, "/links/a", "")
	send().want(http.StatusOK, "has been deleted", "its earlier result")
	s.API(http.MethodDelete, "/links/a?purge=true", "")
	s.Add(`{"slug": "a", "url": "https://example.org/"}`)
	send().want(http.StatusOK, "has been deleted")
}

func TestTheNoticeNamesAPasswordThatWasKept(t *testing.T) {
	s := start(t, servertest.Options{})
	s.Add(`{"slug": "a", "url": "https://example.com/"}`)
	admin := s.signIn(s.Admin)
	for _, c := range []struct {
		change string
		named  bool
	}{{`{"password": "sesame"}`, true}, {`{"max_clicks": 5}`, false}, {`{"password": null}`, true}} {
		form := admin.get("/-/edit?code=a")
		s.API(http.MethodPatch, "/links/a", c.change)
		saved := form.submit("Save changes", "title", c.change).follow().want(http.StatusOK, "was kept")
		equal(t, c.change, strings.Contains(strings.ToLower(saved.words()), "was kept: the password"), c.named)
	}
}
