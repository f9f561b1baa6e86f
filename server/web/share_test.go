package web_test

import (
	"net/http"
	"strings"
	"testing"

	"shorten/internal/api"
	"shorten/internal/testbed"
	"shorten/server/servertest"
	"shorten/store"
)

const sharingSite = "https://s.example.com"

// share returns the path that shows a link's clicks.
func (s *site) share(code string) string {
	s.t.Helper()
	return strings.TrimPrefix(servertest.JSON[api.Share](s.t, s.API(http.MethodPost, "/links/"+code+"/share", "")).URL, sharingSite)
}

func TestSharedPageShowsClicksAndNothingElse(t *testing.T) {
	s := start(t, hosted(sharingSite))
	s.Add(`{"slug": "hidden-other", "url": "https://example.com/other"}`)
	s.Visit("/hidden-other")
	const secrets = `"url": "https://hidden.example/a", "title": "hidden", "tags": ["hidden"], "rules": [{"device": ["tv"], "deny": true}],
		"split": [{"url": "https://hidden.example/b", "percent": 99}]`
	for code, gate := range map[string]string{"open": ``, "hidden-locked": `"password": "sesame",`, "hidden-limited": `"max_clicks": 5,`} {
		s.Add(`{"slug": "` + code + `", "aliases": ["hidden-alias-` + code + `"], ` + gate + secrets + `}`)
		method := http.MethodPost
		if gate == "" {
			method = http.MethodGet
		}
		s.Do(method, "/hidden-alias-"+code, "password=sesame", "User-Agent", testbed.BrowserAgent, "Referer", "https://news.example/")
		path := s.share(code)
		var page *document
		testbed.Eventually(t, "the click shows", func() bool {
			stats, err := s.Stats(t.Context(), s.Owner, api.Ref{Code: code}, api.StatsQuery{})
			return err == nil && stats.Clicks == 1
		})
		for _, extra := range []string{"", "&range=all", "&format=csv", "&code=hidden-other", "&tag=none", "&via=none", "&destination=https://example.com/"} {
			page = s.visitor().get(path+extra).want(http.StatusOK, "Browsers")
			equal(t, "total of "+code+extra, text(page.one("id", "total")), "1")
			equal(t, "secrets shown by "+code+extra, strings.Count(strings.NewReplacer(`aria-hidden`, "", `type="hidden"`, "").Replace(page.Body), "hidden"), 0)
		}
		equal(t, "names the link", strings.Contains(page.words(), "s.example.com/"+code), gate == "")
		equal(t, "referrer policy", page.Header.Get("Referrer-Policy"), "no-referrer")
	}
}

func TestShareFollowsItsLinkUntilRevoked(t *testing.T) {
	s := start(t, hosted(sharingSite))
	s.Add(`{"slug": "a", "url": "https://example.com/"}`)
	owner, visitor := s.signIn(s.Admin), s.visitor()
	page := owner.get("/-/link?code=a").submit("Share the clicks").follow()
	path := strings.TrimPrefix(text(page.one("id", "shared-address")), sharingSite)
	equal(t, "address when asked again", s.share("a"), path)

	s.API(http.MethodPatch, "/links/a", `{"slug": "b"}`)
	visitor.get(path).want(http.StatusOK, "s.example.com/b")
	visitor.get(path + "&from=never").want(http.StatusBadRequest)
	s.API(http.MethodDelete, "/links/b", "")
	visitor.get(path).want(http.StatusNotFound)
	s.API(http.MethodPost, "/links/b/undo", "")
	visitor.get(path).want(http.StatusOK)

	for _, role := range []store.Role{store.RoleMember, store.RoleCreate, store.RoleRead, store.RoleBackup} {
		key := s.Key(string(role), role)
		for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodDelete} {
			if status := s.Do(method, "/api/v1/links/b/share", "", "X-Api-Key", key).Status; status != http.StatusForbidden && status != http.StatusNotFound {
				t.Errorf("%s by %s answered %d", method, role, status)
			}
		}
		if role.May(store.SeeAllLinks) {
			equal(t, "sharing shown to "+string(role), len(s.signIn(key).get("/-/link?code=b").want(http.StatusOK).all("id", "sharing")), 0)
		}
	}

	owner.get("/-/link?code=b").submit("Stop sharing").follow().want(http.StatusOK, "no longer works")
	equal(t, "second revocation", s.API(http.MethodDelete, "/links/b/share", "").Status, http.StatusNotFound)
	renewed := s.share("b")
	visitor.get(path).want(http.StatusNotFound, "revoked")
	visitor.get("/-/shared").want(http.StatusNotFound)
	testbed.Eventually(t, "views are limited", func() bool { return visitor.get(renewed).Status == http.StatusTooManyRequests })
}
