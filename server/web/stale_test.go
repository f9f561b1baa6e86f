package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"shorten/server"
	"shorten/server/servertest"
	"shorten/store"
)

func TestAnOldPageDoesNotActOnANewLinkOrKeyOfTheSameName(t *testing.T) {
	s := start(t, servertest.Options{})
	s.Add(`{"slug": "s24", "url": "https://example.com/old"}`)
	s.Key("phone", store.RoleCreate)
	admin := s.signIn(s.Admin)
	list, edit, live, settings := admin.get("/-/links"), admin.get("/-/edit?code=s24"), admin.get("/-/link?code=s24"), admin.get("/-/settings")
	deleted := admin.get("/-/link?code=s24").submit("Delete").follow()
	s.Add(`{"slug": "s24", "url": "https://example.com/new"}`)
	want := s.link("s24")
	for _, refused := range []*document{
		deleted.submit("Erase for good"), deleted.submit("Restore"), live.submit("Delete"),
	} {
		refused.want(http.StatusPreconditionFailed)
	}
	for _, action := range []string{"Delete", "Add tag"} {
		list.submit(action, append(list.ticks("s24"), "tags", "x")...).want(http.StatusOK, "Nothing would change", "belongs to another link")
	}
	refused := edit.submit("Save changes", "title", "Typed").want(http.StatusPreconditionFailed, "belongs to another link")
	equal(t, "typing", refused.typed("edit", "title"), []string{"Typed"})
	refused.submit("Save changes").want(http.StatusPreconditionFailed)
	equal(t, "new link", s.link("s24"), want)

	bin := admin.get("/-/links?state=deleted")
	code := bin.listed()[0]
	bin.submit("Restore", bin.ticks(code)...).confirm().want(http.StatusOK, "has taken /s24", "use /"+code)

	admin.get("/-/settings").revoke("phone").follow()
	key := s.Key("phone", store.RoleCreate)
	if status := settings.revoke("phone").Status; status < http.StatusBadRequest {
		t.Errorf("revoking the old key answered %d", status)
	}
	s.signIn(key)
}

func TestAConflictIsShownAndKeepsTheTyping(t *testing.T) {
	s := start(t, servertest.Options{})
	s.Add(`{"slug": "a", "url": "https://example.com/", "tags": ["x"]}`)
	form := s.signIn(s.Admin).get("/-/edit?code=a")
	s.API(http.MethodPatch, "/links/a", `{"title": "Theirs", "password": "theirs", "max_clicks": 5, "add_tags": ["y"]}`)
	conflict := form.submit("Save changes", "title", "Mine", "password", "mine", "tags", "x, z").
		want(http.StatusConflict, "TitleTheirsMine", "Passwordset")
	equal(t, "title", s.link("a").Title, "Theirs")
	equal(t, "form", conflict.typed("edit", "title", "password", "max_clicks", "tags"), []string{"Mine", "mine", "5", "x, z, y"})
	conflict.submit("Save changes").follow().want(http.StatusOK, "Saved.")
	link := s.link("a")
	equal(t, "link", []any{link.Title, *link.MaxClicks, link.Tags}, []any{"Mine", int64(5), []string{"x", "z", "y"}})
}

func TestSavingAnOldFormAsItWasIsNoSilentSuccess(t *testing.T) {
	s := start(t, servertest.Options{})
	s.Add(`{"slug": "a", "url": "https://example.com/right"}`)
	form := s.signIn(s.Admin).get("/-/edit?code=a")
	form.submit("Save changes", "url", "https://example.com/wrong").follow()
	form.submit("Save changes").want(http.StatusConflict, "example.com/wrong").submit("Save changes").follow()
	equal(t, "destination", s.link("a").URL, "https://example.com/right")
}

func TestANoticeThatIsNoLongerTrueIsNotRepeated(t *testing.T) {
	s := start(t, servertest.Options{})
	s.Add(`{"slug": "a", "url": "https://example.com/"}`)
	page := s.signIn(s.Admin).get("/-/link?code=a")
	page.submit("Delete").follow().want(http.StatusOK, "Deleted.").submit("Restore").follow()
	page.submit("Delete").follow().want(http.StatusOK, "has changed again since")
}

func TestTagsAddedAtOnceAllSurvive(t *testing.T) {
	s := start(t, servertest.Options{})
	s.Add(`{"slug": "a", "url": "https://example.com/"}`)
	var tabs sync.WaitGroup
	for i := range 8 {
		admin, tag := s.signIn(s.Admin), fmt.Sprint("t", i)
		list, edit := admin.get("/-/links"), admin.get("/-/edit?code=a")
		if i%2 == 0 {
			tabs.Go(func() { list.submit("Add tag", append(list.ticks("a"), "tags", tag)...).confirm() })
		} else {
			tabs.Go(func() {
				edit.submit("Save changes", "tags", strings.Join(append(edit.typed("edit", "tags"), tag), ","))
			})
		}
	}
	tabs.Wait()
	equal(t, "tags", len(s.link("a").Tags), 8)
}

func TestTypingOutlivesTheSession(t *testing.T) {
	options := hosted("https://s.example.com")
	options.Configure = func(c *server.Config) { c.Public = true } // A stranger could send the form too.
	s := start(t, options)
	s.Add(`{"slug": "a", "url": "https://example.com/"}`)
	openTicket := func(d *document) *document {
		return d.get(strings.TrimPrefix(s.ticket(), "https://s.example.com")).submit("Sign in")
	}
	ways := map[string]func(*document) *document{
		"a key": func(d *document) *document {
			return d.submit("Sign in", "key", "mistyped").submit("Sign in", "key", s.Admin)
		},
		"a link":                openTicket,
		"a link in another tab": func(d *document) *document { openTicket(d); return d.submit("Sign in") },
	}
	typed := []string{
		"url", "https://example.com/kept", "slug", "kept", "tags", "a, b", "password", "sesame", "max_clicks", "3",
		"expires_at", "2099-01-01T00:00", "rule.1.os", "ios", "rule.1.action", "deny",
	}
	for way, signIn := range ways {
		for _, f := range []struct{ path, id, button string }{{"/-/new", "create", "Shorten"}, {"/-/edit?code=a", "edit", "Save changes"}} {
			form := s.signIn(s.Admin).get(f.path)
			form.submit("Sign out")
			back := signIn(form.submit(f.button, typed...).want(http.StatusUnauthorized)).follow().want(http.StatusOK, "has not been sent yet")
			for i := 0; i < len(typed); i += 2 {
				equal(t, way+" to "+f.path+": "+typed[i], back.typed(f.id, typed[i]), typed[i+1:i+2])
			}
			equal(t, "shows the key", strings.Contains(back.Body, s.Admin), false)
		}
	}
	equal(t, "links", s.codes(), []string{"a"})

	form := s.signIn(s.Admin).get("/-/new")
	form.submit("Sign out")
	long := "https://example.com/" + strings.Repeat("x", 5000)
	asked := form.submit("Shorten", "url", long).want(http.StatusUnauthorized, "open it in another tab")
	ways["a link in another tab"](asked).follow().submit("Shorten").follow().want(http.StatusOK, "Your link is ready")
}

func TestABookmarkletsURLOutlivesASignInLink(t *testing.T) {
	s := start(t, hosted("https://s.example.com"))
	u := s.visitor()
	u.get("/-/new?url=https%3A%2F%2Fexample.com%2Fa").want(http.StatusOK, "paste a key")
	u.get("/-/tags").want(http.StatusUnauthorized) // A script's request is no page to go on to.
	for _, want := range []string{"https://example.com/a", ""} {
		form := u.get(strings.TrimPrefix(s.ticket(), "https://s.example.com")).submit("Sign in").follow()
		equal(t, "URL", form.typed("create", "url"), []string{want})
	}
}
