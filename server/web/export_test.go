package web_test

import (
	"net/http"
	"strings"
	"testing"

	"shorten/server/servertest"
)

func TestSettingsExportsRedirects(t *testing.T) {
	s := start(t, servertest.Options{})
	s.Add(`{"slug": "open", "url": "https://example.com/open"}`)
	page := s.signIn(s.Admin).get("/-/settings")
	equal(t, "empty report", page.submit("See what is left out").Body, "Nothing is left out.\n")

	s.Add(`{"slug": "locked", "url": "https://example.com/locked", "password": "open sesame"}`)
	equal(t, "report", page.submit("See what is left out").Body, "/locked: left out, since it has a password\n")
	file := page.submit("Export redirects", "format", "netlify").want(http.StatusOK)
	equal(t, "is a download", strings.HasPrefix(file.Header.Get("Content-Disposition"), "attachment"), true)
	equal(t, "has the link", strings.Contains(file.Body, "\n/open https://example.com/open 301\n"), true)
}
