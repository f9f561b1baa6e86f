package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"shorten/server/servertest"
	"shorten/store"
)

func hosted(base ...string) servertest.Options { return servertest.Options{BaseURLs: base} }

func TestTicketIsSpentOnlyByItsButton(t *testing.T) {
	s := start(t, hosted("https://s.example.com"))
	path := strings.TrimPrefix(s.ticket(), "https://s.example.com")
	s.visitor().get(path).want(http.StatusOK)
	page := s.visitor().get(path).want(http.StatusOK)
	equal(t, "cookie of a GET", page.Header.Get("Set-Cookie"), "")
	equal(t, "referrer policy", page.Header.Get("Referrer-Policy"), "strict-origin")
	equal(t, "next page", page.submit("Sign in").want(http.StatusSeeOther).Location(), "/-/new")
	s.visitor().get(path).submit("Sign in").want(http.StatusUnauthorized, "has been used or has expired")
}

func TestCookie(t *testing.T) {
	for base, want := range map[string]string{
		"http://s.example.com":   "Path=/; Max-Age=7776000; HttpOnly; SameSite=Lax",
		"https://s.example.com":  "Path=/; Max-Age=7776000; HttpOnly; Secure; SameSite=Lax",
		"https://example.com/s/": "Path=/s; Max-Age=7776000; HttpOnly; Secure; SameSite=Lax",
	} {
		s := start(t, hosted(base))
		cookie := s.visitor().get(s.prefix+"/").submit("Sign in", "key", " "+s.Admin+"\n").Header.Get("Set-Cookie")
		_, attributes, _ := strings.Cut(cookie, "; ")
		equal(t, base, attributes, want)
	}
}

func TestSessionEnds(t *testing.T) {
	s := start(t, hosted("https://s.example.com"))
	admin, phone := s.signIn(s.Admin), s.signIn(s.Key("phone", store.RoleCreate))
	form := phone.get("/-/new").want(http.StatusOK, "Shorten a link")
	admin.get("/-/settings").revoke("phone").follow().want(http.StatusOK, "The key was revoked")
	phone.get("/-/links").follow().want(http.StatusOK, "paste a key")
	form.submit("Shorten", "url", "https://example.com/").want(http.StatusUnauthorized, "not signed in")

	admin = s.signIn(s.Admin)
	session := admin.cookies["shorten_session"]
	admin.get("/-/links").submit("Sign out").want(http.StatusSeeOther)
	admin.cookies["shorten_session"] = session
	admin.get("/-/links").follow().want(http.StatusOK, "paste a key") // with the cookie that it was told to forget
}

func TestWrongKey(t *testing.T) {
	page := start(t, hosted("https://s.example.com")).visitor().get("/").submit("Sign in", "key", "guess").want(http.StatusUnauthorized)
	equal(t, "error", text(page.one("id", "key-note")), "The key is unknown or revoked")
	equal(t, "cookie", page.Header.Get("Set-Cookie"), "")
}

func TestSignInLeadsOnlyToOurPages(t *testing.T) {
	s := start(t, hosted("https://s.example.com"))
	for next, want := range map[string]string{
		"/-/link?code=a%2Fb": "/-/link?code=a%2Fb", "//example.org": "/-/new", "https://example.org": "/-/new", "/-/../docs": "/-/new", "": "/-/new",
	} {
		equal(t, next, s.visitor().get("/-/login?next="+url.QueryEscape(next)).submit("Sign in", "key", s.Admin).Location(), want)
	}
}

func TestCrossSiteWritesAreRefused(t *testing.T) {
	s := start(t, hosted("https://s.example.com"))
	s.Add(`{"slug": "docs", "url": "https://example.com/docs"}`)
	admin := s.signIn(s.Admin)
	body := "url=https%3A%2F%2Fexample.org&slug=new&do=delete&link=s.example.com%2Fdocs&name=new&key=" + s.Admin
	for _, path := range []string{"new", "login", "logout", "links", "link?code=docs", "edit?code=docs", "settings", "import"} {
		for _, header := range [][]string{
			{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "https://example.org"}, {"Origin", "null"},
		} {
			admin.do(http.MethodPost, "/-/"+path, body, header...).want(http.StatusForbidden, "another site")
		}
	}
	admin.get("/-/new?" + body).want(http.StatusOK)
	admin.get("/-/links?" + body).want(http.StatusOK)
	equal(t, "links", s.codes(), []string{"docs"})
	// A proxy has replaced the Host.
	admin.do(http.MethodPost, "/-/new", body, "Origin", "https://s.example.com").want(http.StatusSeeOther)
}

func TestRolesAreOfferedAllAndOnlyWhatTheyCanUse(t *testing.T) {
	s := start(t, hosted("https://s.example.com"))
	s.Add(`{"slug": "docs", "url": "https://example.com/docs"}`)
	shown := s.signIn(s.Admin).get("/-/links").ticks("docs")[1]
	pages := []string{"/-/overview", "/-/link?code=docs", "/-/qr.png?code=docs", "/-/edit?code=docs", "/-/export?format=csv", "/-/export?format=jsonl", "/-/backup", "/-/import"}
	for role, statuses := range map[store.Role][]int{
		store.RoleAdmin:  {200, 200, 200, 200, 200, 200, 200, 200},
		store.RoleRead:   {200, 200, 200, 403, 200, 403, 403, 403},
		store.RoleCreate: {200, 404, 404, 404, 200, 403, 403, 403},
	} {
		u := s.signIn(s.Key("as "+string(role), role))
		offered := u.crawl("/-/links")
		for i, path := range pages {
			if path == "/-/backup" && onPostgreSQL() {
				continue
			}
			u.get(path).want(statuses[i])
			equal(t, string(role)+" is offered "+path, offered[path] != nil, statuses[i] == http.StatusOK)
			s.visitor().get(path).follow().want(http.StatusOK, "paste a key")
		}
		equal(t, string(role)+" sees keys", strings.Contains(offered["/-/settings"].Body, "Revoke"), role == store.RoleAdmin)
		for _, path := range []string{"/-/links", "/-/link?code=docs", "/-/edit?code=docs", "/-/settings", "/-/import"} {
			if role == store.RoleAdmin {
				continue
			}
			form := "do=delete&title=x&name=x&link=" + url.QueryEscape(shown)
			answer := u.do(http.MethodPost, path, form)
			if role == store.RoleCreate && path == "/-/links" {
				// A bulk change reports each link that fails, in its dry run and afterwards.
				answer.want(http.StatusOK, "No link has the code")
				equal(t, "the dry run shows the link", strings.Contains(answer.Body, "example.com/docs"), false)
				u.do(http.MethodPost, path, form+"&confirmed=1").follow().want(http.StatusOK, "No link was changed")
			} else if answer.Status != 403 && answer.Status != 404 {
				t.Errorf("%s posts to %s: %d", role, path, answer.Status)
			}
		}
		if role == store.RoleRead {
			u.do(http.MethodPost, "/-/new", "url=example.com").want(http.StatusForbidden)
			equal(t, "buttons that change", len(offered["/-/links"].all("name", "do"))+len(offered["/-/link?code=docs"].all("name", "do")), 0)
		}
	}
	equal(t, "links", s.codes(), []string{"docs"})
}
