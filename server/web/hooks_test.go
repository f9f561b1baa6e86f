package web_test

import (
	"net/http"
	"strings"
	"testing"

	"shorten/internal/api"
	"shorten/internal/hook/hooktest"
	"shorten/server/servertest"
	"shorten/store"
)

func TestWebhooksPage(t *testing.T) {
	s, receiver := start(t, servertest.Options{}), hooktest.NewReceiver(t)
	admin := s.signIn(s.Admin)
	admin.get("/-/settings").want(200, "Webhooks").one("href", "/-/hooks")

	refused := admin.get("/-/hooks").submit("Add webhook", "url", "example.com", "event", "link.dead").want(400, "must be a whole URL")
	made := refused.submit("Add webhook", "url", receiver.URL).want(200, "not shown again")
	secret := text(made.one("id", "secret"))
	hooks, err := s.Hooks(t.Context(), s.Owner)
	must(t, err)
	equal(t, "events", hooks[0].Events, []api.EventType{api.LinkDead})

	made.submit("Test webhook 1").follow().want(200, "The test was delivered.", "hook.test")
	hooktest.Verify(t, secret, receiver.Requests()[0])
	receiver.AnswerWith(http.StatusNotFound)
	page := admin.get("/-/hooks").submit("Test webhook 1").follow().want(200, "The test failed", "Failed", "404 Not Found")
	if words := page.words(); strings.Contains(words, secret) || strings.Contains(words, hooktest.SecretPath) {
		t.Errorf("a secret is in %s", words)
	}

	other := s.signIn(s.Key("other", store.RoleCreate))
	other.get("/-/hooks").want(403)
	for _, form := range []string{"remove=1", "test=1", "url=" + receiver.URL} {
		other.do(http.MethodPost, "/-/hooks", form).want(403)
	}
	page.submit("Remove the webhook").follow().want(200, "The webhook was removed.")
	hooks, err = s.Hooks(t.Context(), s.Owner)
	must(t, err)
	equal(t, "hooks", len(hooks), 0)
}
