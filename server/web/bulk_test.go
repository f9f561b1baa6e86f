package web_test

import (
	"fmt"
	"net/http"
	"testing"

	"shorten/internal/api"
	"shorten/server/servertest"
)

// confirm makes the change that a dry run shows, and returns the page that follows.
func (d *document) confirm() *document {
	d.t.Helper()
	return d.submit(text(d.want(http.StatusOK).one("id", "confirm"))).follow()
}

func (d *document) open(id string) *document {
	d.t.Helper()
	return d.get(value(d.one("id", id), "href"))
}

func TestAllThatMatchAreShownFirstAndUndoneAsOne(t *testing.T) {
	s := start(t, servertest.Options{})
	s.Add(`{"slug": "other", "url": "https://example.com/"}`)
	for i := range 30 {
		s.Add(fmt.Sprintf(`{"slug": "n%d", "url": "https://example.com/", "tags": ["old"]}`, i))
	}
	list := s.signIn(s.Admin).get("/-/links?tag=old").want(http.StatusOK, "All that match (30 links)")
	dryRun := list.submit("Add tag", "matching", "on", "tags", "<b>").want(http.StatusOK, "Add the tag to 30 links?", "old, <b>")
	equal(t, "tags after the dry run", s.link("n0").Tags, []string{"old"})
	dryRun.confirm()
	done := dryRun.confirm().want(http.StatusOK, "Tag added to 30 links") // The second press does nothing anew.
	equal(t, "tags", [][]string{s.link("n0").Tags, s.link("other").Tags}, [][]string{{"old", "<b>"}, {}})

	s.API(http.MethodPatch, "/links/n7", `{"title": "Since"}`)
	done.open("last-bulk").submit("Undo the change of 30 links").follow().
		want(http.StatusOK, "Undone for 29 links", "1 of 30 could not be changed: /n7", "changed since")
	equal(t, "tags after the undo", [][]string{s.link("n0").Tags, s.link("n7").Tags}, [][]string{{"old"}, {"old", "<b>"}})
}

func TestReplaceInThePages(t *testing.T) {
	s := start(t, servertest.Options{})
	s.Add(`{"slug": "a", "url": "https://old.example.com/a", "tags": ["t"]}`)
	s.Add(`{"slug": "b", "url": "https://old.example.com/b"}`)
	form := s.signIn(s.Admin).get("/-/links?tag=t").open("replace")
	refused := form.submit("Show what would change", "from", "old.example.com", "to", "not a url").want(http.StatusBadRequest, "is no URL")
	refused.submit("Show what would change", "to", "example.com/blog").
		want(http.StatusOK, "https://example.com/blog/a").confirm().want(http.StatusOK, "Changed 1 link")
	equal(t, "destinations", []string{s.link("a").URL, s.link("b").URL}, []string{"https://example.com/blog/a", "https://old.example.com/b"})
}

func TestALinkThatChangesAfterTheDryRunIsNotDeleted(t *testing.T) {
	s := start(t, servertest.Options{})
	s.Add(`{"slug": "a", "url": "https://example.com/"}`)
	list := s.signIn(s.Admin).get("/-/links")
	dryRun := list.submit("Delete", list.ticks("a")...)
	_, err := s.Update(t.Context(), s.Owner, api.Ref{Code: "a"}, api.Fields{Title: api.Set("Since")})
	must(t, err)
	dryRun.confirm().want(http.StatusOK, "No link was changed", "has changed since")
	equal(t, "links", s.codes(), []string{"a"})
}
