package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"shorten/server/servertest"
	"shorten/store"
)

func TestEditChangesOnlyWhatWasTouched(t *testing.T) {
	s := start(t, servertest.Options{})
	s.Add(`{"slug": "a", "url": "https://example.com/", "aliases": ["b"], "tags": ["x", "y"], "password": "sesame", "max_clicks": 9,
		"expires_at": "2099-10-25T01:30:17Z", "redirect_status": 307, "forward_query": true,
		"rules": [{"os": ["ios"], "deny": true}, {"device": ["tv"], "url": "https://example.com/tv"}]}`)
	admin := s.signIn(s.Admin)
	admin.cookies["shorten_zone"] = "Europe/Berlin"
	form := admin.get("/-/edit?code=a").want(http.StatusOK, "Times are in Europe/Berlin")
	want := s.link("a")
	form.submit("Save changes").follow().want(http.StatusOK, "nothing to change")
	equal(t, "untouched link", s.link("a"), want)
	s.API(http.MethodPatch, "/links/a", `{"slug": "c", "url": "https://example.com/newer", "tags": ["y", "z"], "rules": null}`)

	want = s.link("c")
	form.submit("Save changes", "title", "New", "aliases", "d", "tags", "x, y, w", "starts_at", "2098-07-01T12:00", "max_clicks", "", "forward_query", "").
		follow().want(http.StatusOK, "Saved.", "was kept: the destination, slug, aliases, tags and rules.")
	got := s.link("c")
	want.Title, want.Aliases, want.Tags, want.MaxClicks, want.ForwardQuery = "New", []string{"d", "a"}, []string{"y", "w", "z"}, nil, false
	want.StartsAt, want.State, want.UpdatedAt = new(time.Date(2098, 7, 1, 10, 0, 0, 0, time.UTC)), store.Scheduled, got.UpdatedAt
	want.Version = got.Version
	equal(t, "edited link", got, want)

	refused := admin.get("/-/edit?code=c").submit("Save changes", "title", "Newer", "url", "not a url").want(http.StatusBadRequest)
	refused.submit("Save changes", "url", want.URL, "remove_password", "on", "password", "x").want(http.StatusBadRequest, "not both")
	refused.submit("Save changes", "url", want.URL, "remove_password", "on").follow()
	got = s.link("c")
	equal(t, "corrected link", []any{got.Title, got.HasPassword, *got.ExpiresAt}, []any{"Newer", false, *want.ExpiresAt})
}

func TestAnAliasWithACommaSurvivesAnEdit(t *testing.T) {
	s := start(t, servertest.Options{})
	s.Add(`{"slug": "a", "url": "https://example.com/", "aliases": ["b,c"]}`)
	form := s.signIn(s.Admin).get("/-/edit?code=a")
	form.submit("Save changes", "aliases", form.typed("edit", "aliases")[0]+", d").follow().want(http.StatusOK, "change this:", "/d will stop working")
	equal(t, "aliases", s.link("a").Aliases, []string{"b,c", "d"})
}

func TestUndoDeleteRestoreAndErase(t *testing.T) {
	s := start(t, servertest.Options{})
	s.Add(`{"slug": "a", "url": "https://example.com/"}`)
	admin := s.signIn(s.Admin)
	admin.get("/-/edit?code=a").submit("Save changes", "title", "First").follow()
	page := admin.get("/-/edit?code=a").submit("Save changes", "slug", "b").follow()
	undone := page.want(http.StatusOK, "/b will stop working").submit("Undo the change").follow()
	equal(t, "title", s.link("a").Title, "First")
	restored := undone.submit("Delete").follow().submit("Restore").follow()
	equal(t, "what Undo will do after a restore", text(restored.one("class", "difference")), "TitleFirstnone")
	page = restored.submit("Undo the change").follow()
	undone.submit("Undo the change").want(http.StatusPreconditionFailed, "out of date")
	equal(t, "undo buttons when nothing is left", len(page.all("id", "undo")), 0)

	page = page.submit("Delete").follow().submit("Restore").follow()
	equal(t, "state", s.link("a").State, store.Active)
	page.submit("Delete").follow().submit("Erase for good").follow().want(http.StatusOK, "Erased")
	equal(t, "destination", s.link("a").URL, "")
}

func TestClicksAreShownInTheBrowsersZone(t *testing.T) {
	s := start(t, servertest.Options{})
	s.Add(`{"slug": "a", "url": "https://example.com/"}`)
	stored, err := s.Store.Get(t.Context(), []store.DomainID{0}, "a")
	must(t, err)
	for range 1200 {
		s.Store.Click(stored.ID, time.Date(2025, 3, 10, 23, 30, 0, 0, time.UTC), store.Visitor{Referrer: "example.org", Country: "DE", Device: "mobile"})
	}
	for zone, day := range map[string]string{"": "Mar 10, 2025", "Asia/Tokyo": "Mar 11, 2025", "Mars/Olympus": "Mar 10, 2025"} {
		admin := s.signIn(s.Admin)
		admin.cookies["shorten_zone"] = zone
		for _, path := range []string{"/-/link?code=a", "/-/overview"} {
			page := admin.get(path)
			page.submit("Show", "from", "2025-03-08", "to", "2025-03-14").want(http.StatusOK, day+" · 1,200 clicks", "example.org1,200", "DE1,200", "Mobile1,200")
			page.submit("Show", "from", "2025-03-14", "to", "2025-03-08").want(http.StatusBadRequest, "must be before")
		}
	}
}

func TestList(t *testing.T) {
	s := start(t, servertest.Options{})
	admin := s.signIn(s.Admin)
	admin.get("/-/links").want(http.StatusOK, "No links yet", "Shorten a link")
	for i := range 30 {
		s.Add(fmt.Sprintf(`{"slug": "n%02d", "url": "https://example.com/%[1]d", "tags": ["t%d"]}`, i, i%10))
	}
	listed := (*document).listed
	list := admin.get("/-/links")
	first := list.submit("Apply", "sort", "oldest")
	equal(t, "both pages", append(listed(first), listed(admin.get(value(first.one("rel", "next"), "href")))...), s.codes())
	equal(t, "search", listed(list.submit("Apply", "q", "N2", "tag", "t3")), []string{"n23"})
	list.submit("Apply", "q", "nothing").want(http.StatusOK, "No links match")

	tagged := admin.get(value(list.one("class", "tag"), "href"))
	equal(t, "clicked tag", listed(tagged), []string{"n29", "n19", "n09"})
	two := tagged.ticks("n09", "n19")
	refused := tagged.submit("Add tag", two...).want(http.StatusBadRequest, "Type the tag")
	tagged.submit("Delete").want(http.StatusBadRequest, "Tick from 1")
	refused.submit("Add tag", "tags", "x, y").confirm().want(http.StatusOK, "Tag added to 2 links") // They are still ticked.
	tagged.submit("Remove tag", append(two, "tags", "z")...).want(http.StatusOK, "Nothing would change")
	tagged = tagged.submit("Remove tag", append(two, "tags", "x")...).confirm().want(http.StatusOK, "Tag removed from 2 links")
	equal(t, "tags", s.link("n19").Tags, []string{"t9", "y"})
	s.API(http.MethodPatch, "/links/n29", `{"title": "Changed since"}`)
	left := tagged.submit("Delete", tagged.ticks("n09", "n19", "n29")...).confirm().want(http.StatusOK, "Deleted 2 links", "1 of 3 could not be changed")
	equal(t, "left", listed(left), []string{"n29"})
	deleted := list.submit("Apply", "state", "deleted")
	deleted.submit("Restore", deleted.ticks("n09", "n19")...).confirm().want(http.StatusOK, "Restored 2 links")
	equal(t, "links", len(s.codes()), 30)
}

func TestTheListKeepsItsFilterAndPlace(t *testing.T) {
	s := start(t, servertest.Options{})
	s.Add(`{"slug": "other", "url": "https://example.com/"}`)
	for i := range 52 {
		s.Add(fmt.Sprintf(`{"slug": "n%02d", "url": "https://example.com/%[1]d", "tags": ["t"]}`, i))
	}
	open := func(d *document, name, want string) *document {
		address, _, _ := strings.Cut(value(d.one(name, want), "href"), "#")
		return d.get(address).want(http.StatusOK)
	}
	second := open(s.signIn(s.Admin).get("/-/links?tag=t&sort=oldest"), "rel", "next").want(http.StatusOK, "52 links")
	last := open(second, "rel", "next")
	equal(t, "previous page", open(last, "rel", "prev").listed(), second.listed())
	saved := open(open(last, "class", "short"), "id", "edit").submit("Save changes", "title", "New").follow()
	last = open(saved, "class", "back")
	equal(t, "after an edit", last.listed(), []string{"n50", "n51"})
	after := last.submit("Delete", last.ticks("n50", "n51")...).confirm().want(http.StatusOK, "Deleted 2 links", "50 links")
	equal(t, "after the last rows are gone", after.listed(), second.listed())
}

func TestRulesAreEditedAsRows(t *testing.T) {
	s := start(t, servertest.Options{})
	s.Add(`{"slug": "a", "url": "https://example.com/", "rules": [{"os": ["macOS", "ios"], "deny": true}, {"device": ["tv"], "deny": true}]}`)
	before := s.link("a")
	form := s.signIn(s.Admin).get("/-/edit?code=a").
		submit("Add another rule", "title", "Kept", "rule.3.language", "de, fr", "rule.3.url", " https://example.com/ch ").
		submit("Move up rule 3").submit("Remove rule 3").want(http.StatusOK)
	equal(t, "link before saving", s.link("a"), before)
	refused := form.submit("Save changes", "rule.3.url", "https://example.com/half").want(http.StatusBadRequest, "Rule 3 needs a condition")
	refused.submit("Save changes", "rule.3.device", "console").follow()
	equal(t, "title", s.link("a").Title, "Kept")
	equal(t, "rules", s.link("a").Rules, []store.Rule{
		{OS: []string{"ios", "macos"}, Deny: true}, {Language: []string{"de", "fr"}, URL: "https://example.com/ch"},
		{Device: []string{"console"}, URL: "https://example.com/half"},
	})
}
