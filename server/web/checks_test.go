package web_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"shorten/internal/check/checktest"
	"shorten/internal/service"
	"shorten/internal/worker"
	"shorten/server"
	"shorten/server/servertest"
	"shorten/store"
)

// withDestinations lets a server check the site whose URL it returns, which answers as its addresses say.
func withDestinations(t *testing.T, o servertest.Options) (servertest.Options, string) {
	internet := checktest.New(t)
	o.Configure = func(config *server.Config) {
		config.CheckNetwork, config.FetchAllow = internet.Network(), checktest.Loopback()
	}
	return o, internet.Site("site.test", checktest.Pages)
}

// addChecked adds a link with each kind of result, under the tag "checked".
func (s *site) addChecked(destinations string) {
	for slug, path := range map[string]string{
		"fine": "/a?title=%3Cb%3EManual", "gone": "/b?status=404", "old": "/c?status=301&Location=/new", "walled": "/d?status=403",
	} {
		s.Add(fmt.Sprintf(`{"slug": %q, "url": %q, "tags": ["checked"]}`, slug, destinations+path))
	}
}

func TestChecksInThePages(t *testing.T) {
	o, destinations := withDestinations(t, servertest.Options{})
	s := start(t, o)
	jobs := worker.New(worker.Options{Log: slog.New(slog.DiscardHandler)})
	jobs.Start(t.Context(), s.Jobs(service.JobOptions{})...)
	defer jobs.Stop()
	s.addChecked(destinations)
	u := s.signIn(s.Admin)

	u.get("/-/link?code=gone").submit("Check now").follow().want(http.StatusOK, "1 failing", "The page is missing", "Failing since")
	u.get("/-/link?code=gone").want(http.StatusOK, "Active Failing")
	equal(t, "another link", s.link("fine").Check.State, store.CheckUnchecked)

	page := u.get("/-/checks").submit("Check all links").follow()
	for strings.Contains(page.words(), "A check is running") {
		page = u.get("/-/checks")
	}
	page.want(http.StatusOK, "Checked 4: 1 ok, 1 moved, 1 failing, 1 unknown", "2 links need attention")
	u.get("/-/overview").want(http.StatusOK, "2 links need attention")
	equal(t, "failing links", u.get("/-/links?check=failing").listed(), []string{"gone"})
	u.get("/-/links?q=manual").want(http.StatusOK, "<b>Manual")

	page = u.get("/-/checks?moves").want(http.StatusOK, "1 link would change").submit("Follow the moves").follow().want(http.StatusOK, "1 link changed")
	equal(t, "the moved link", s.link("old").URL, destinations+"/new")
	page.submit("Undo the change of 1 link").follow().want(http.StatusOK, "Undone for 1 link")

	reader := s.signIn(s.Key("reader", store.RoleRead))
	equal(t, "a reader's buttons", len(reader.get("/-/checks").want(http.StatusOK, "1 link needs attention").all("name", "do")), 0)
	reader.do(http.MethodPost, "/-/checks", "do=check", "Sec-Fetch-Site", "same-origin").want(http.StatusForbidden)
}
