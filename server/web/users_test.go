package web_test

import (
	"net/http"
	"strings"
	"testing"

	"shorten/server/servertest"
	"shorten/store"
)

// accept opens the sign-in link that a page shows, in a new browser.
func (d *document) accept() *user {
	d.t.Helper()
	u := d.visitor()
	u.get(strings.TrimPrefix(text(d.one("id", "sign-in-link")), d.URL)).submit("Sign in").want(http.StatusSeeOther)
	return u
}

func TestPagesSayNothingOfOwnersUntilThereAreUsers(t *testing.T) {
	s := start(t, servertest.Options{})
	s.Add(`{"slug": "x", "url": "https://example.com/"}`)
	admin := s.signIn(s.Admin)
	mentions := func() (pages int) {
		for _, path := range []string{"/-/links", "/-/link?code=x"} {
			if strings.Contains(strings.ToLower(admin.get(path).want(http.StatusOK).words()), "owner") {
				pages++
			}
		}
		return pages
	}
	equal(t, "pages that speak of owners", mentions(), 0)
	s.API(http.MethodPost, "/users", `{"name": "ana"}`)
	equal(t, "pages that speak of owners", mentions(), 2)
}

func TestAUserFromInvitationToRemoval(t *testing.T) {
	s := start(t, servertest.Options{})
	s.Add(`{"slug": "theirs", "url": "https://example.com/"}`)
	admin := s.signIn(s.Admin)
	page := admin.get("/-/users").submit("Add user", "name", "Ana B").follow().want(http.StatusOK, "The user was added")
	admin.get("/-/users").submit("Add user", "name", "ana b").want(http.StatusConflict, "has that name already")
	ana := page.submit("Make an invitation").accept()

	ana.get("/-/new").submit("Shorten", "url", "example.com/ana", "slug", "mine").want(http.StatusSeeOther)
	equal(t, "the links that she may tick", len(ana.get("/-/links").all("name", "link")), 1)
	equal(t, "her links", ana.get("/-/links?owner=ana+b").listed(), []string{"mine"})
	equal(t, "buttons to edit another's link", len(ana.get("/-/link?code=theirs").all("id", "edit")), 0)
	admin.get("/-/link?code=theirs").submit("Give the link", "owner", "Ana B").follow().want(http.StatusOK, "belongs to Ana B")
	equal(t, "buttons to edit it now", len(ana.get("/-/link?code=theirs").all("id", "edit")), 1)

	made := ana.get("/-/settings").submit("Make key", "name", "phone").want(http.StatusOK, "Acts as Ana B")
	rotated := made.submit("Make a new secret")
	for page, status := range map[*document]int{made: http.StatusUnauthorized, rotated: http.StatusOK} {
		equal(t, "a key's status", s.Do(http.MethodGet, "/api/v1/links", "", "X-Api-Key", text(page.one("id", "secret"))).Status, status)
	}

	phone := ana.get("/-/sessions").submit("Sign in another browser").accept()
	phone.get("/-/sessions").submit("End this session").follow().want(http.StatusOK, "signed out")
	ana.get("/-/settings").want(http.StatusSeeOther)

	// Saving a stale form keeps what somebody else has changed.
	s.API(http.MethodPatch, "/users/Ana%20B", `{"role": "read"}`)
	page.submit("Save", "email", "ana@example.com").want(http.StatusSeeOther)
	phone.get("/-/settings").want(http.StatusOK, "with the role read")

	s.Add(`{"slug": "later", "url": "https://example.com/"}`)
	page.submit("Give the links", "owner", "admins").follow().want(http.StatusOK, "1 link passed to Ana B")
	page.submit("Remove the user", "to", "nobody").want(http.StatusBadRequest, "No user is named")
	page.submit("Remove the user").follow().want(http.StatusOK, "3 links passed to admins")
	phone.get("/-/settings").want(http.StatusSeeOther)
	s.API(http.MethodPost, "/users", `{"name": "Ana B"}`)
	page.submit("Sign them out").want(http.StatusConflict, "another user now")
}

func TestAnInvitationNamesItsUserUntilItIsSpent(t *testing.T) {
	s := start(t, servertest.Options{})
	s.API(http.MethodPost, "/users", `{"name": "Ana B"}`)
	invitation := s.signIn(s.Admin).get("/-/user?name=Ana+B").submit("Make an invitation")
	path := strings.TrimPrefix(text(invitation.one("id", "sign-in-link")), s.URL)
	s.visitor().get(path).want(http.StatusOK, "Ana B").submit("Sign in").want(http.StatusSeeOther)
	spent := s.visitor().get(path)
	equal(t, "names the user", strings.Contains(spent.words(), "Ana B"), false)
	spent.submit("Sign in").want(http.StatusUnauthorized, "ask an admin for a new one")
}

func TestPagesShowARoleFromGroups(t *testing.T) {
	s := start(t, servertest.Options{})
	admin := s.signIn(s.Admin)
	person := store.ExternalPerson{Identity: store.Identity{Issuer: "https://auth.example.com", Subject: "1"}, Username: "gil", GroupRole: store.RoleEdit}
	_, err := s.Store.SignOn(t.Context(), person)
	must(t, err)
	equal(t, "lapsed", strings.Contains(admin.get("/-/users").want(http.StatusOK, "from a group").words(), "Lapsed"), false)
	admin.get("/-/user?name=gil").want(http.StatusOK, "comes from their groups").submit("Save", "name", "Gil").want(http.StatusSeeOther)

	person.GroupRole = ""
	_, err = s.Store.SignOn(t.Context(), person)
	equal(t, "refused", err != nil, true)
	admin.get("/-/users").want(http.StatusOK, "Lapsed")
	admin.get("/-/user?name=gil").want(http.StatusOK, "It has lapsed")
}
