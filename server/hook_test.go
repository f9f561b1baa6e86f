package server_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"shorten/internal/api"
	"shorten/internal/hook/hooktest"
	"shorten/internal/service"
	"shorten/internal/testbed"
	"shorten/internal/worker"
	"shorten/server"
	"shorten/server/servertest"
	"shorten/store"
)

// A hooked is a server with one webhook. Nothing is sent until the test starts the jobs.
type hooked struct {
	*servertest.Server
	t        *testing.T
	hook     api.Hook
	receiver *hooktest.Receiver
}

func addHook(t *testing.T, s *servertest.Server, events ...api.EventType) hooked {
	t.Helper()
	receiver := hooktest.NewReceiver(t)
	answer := expect(t, s.API("POST", "/hooks", toJSON(api.NewHook{URL: receiver.URL, Events: events})), 201)
	return hooked{s, t, servertest.JSON[api.Hook](t, answer), receiver}
}

func (h hooked) startJobs(o service.JobOptions) {
	w := worker.New(worker.Options{Log: h.Config().Log, Leases: h.Store.Leases()})
	w.Start(h.t.Context(), h.Jobs(o)...)
	h.t.Cleanup(w.Stop)
}

func (h hooked) await(n int) []api.Event {
	h.t.Helper()
	return hooktest.Events(h.t, h.hook.Secret, h.receiver.Await(n))
}

// lines returns the events' types and texts, with the server's address left out.
func (h hooked) lines(events []api.Event) (lines []string) {
	for _, e := range events {
		lines = append(lines, string(e.Type)+": "+strings.ReplaceAll(e.Text, h.URL, ""))
	}
	return lines
}

func TestWebhooks(t *testing.T) {
	both := newEngines(t)
	both.run(t, "a link's life", testEventsOfALink)
	both.run(t, "purge", testPurgeLeavesNothingInEvents)
	both.run(t, "bulk", testBulkIsOneEvent)
	both.run(t, "clicks and expiry", testEventsOfClicksAndExpiry)
	both.run(t, "dead and alive", testEventsOfChecks)
}

func testEventsOfALink(t *testing.T, s *servertest.Server) {
	all, deletions := addHook(t, s), addHook(t, s, api.LinkDeleted)
	s.API("POST", "/links", `{"slug":"a","url":"https://example.com/1"}`)
	s.API("POST", "/links", `{"slug":"a","url":"https://example.com/taken"}`)
	s.API("PATCH", "/links/a", `{"url":"https://example.com/2","title":"T"}`)
	s.API("PATCH", "/links/a", `{"title":"T"}`)
	s.API("PATCH", "/links/a", `{"password":"sesame"}`)
	s.API("POST", "/links/a/undo", "")
	s.API("DELETE", "/links/a", "")
	s.API("POST", "/links", `{"slug":"a","url":"https://example.com/once","max_clicks":2}`)
	for range 3 {
		s.Do("POST", "/a", "", "User-Agent", testbed.BrowserAgent)
	}
	all.startJobs(service.JobOptions{})

	events := all.await(7)[:7]
	equal(t, []string{
		"link.created: admin created /a → https://example.com/1",
		"link.changed: admin changed url, title of /a → https://example.com/2",
		"link.changed: admin changed password of /a",
		"link.changed: admin changed password of /a → https://example.com/2",
		"link.deleted: admin deleted /a",
		"link.created: admin created /a",
		"link.used_up: /a has used up its clicks",
	}, all.lines(events))
	equal(t, api.Difference{Field: "url", From: "https://example.com/1", To: "https://example.com/2"}, events[1].Data.Fields[0])
	equal(t, store.ActionUndo, events[3].Data.Action)
	equal(t, []string{"link.deleted: admin deleted /a"}, deletions.lines(deletions.await(1)))
	for _, request := range all.receiver.Requests() {
		for _, secret := range []string{"sesame", "password_hash", "$2", s.Admin, all.hook.Secret} {
			if strings.Contains(request.Body, secret) {
				t.Errorf("%s is in %s", secret, request.Body)
			}
		}
	}
}

func testPurgeLeavesNothingInEvents(t *testing.T, s *servertest.Server) {
	h := addHook(t, s)
	s.Add(`{"slug":"a","url":"https://example.com/private1","title":"private2"}`)
	s.API("PATCH", "/links/a", `{"url":"https://example.com/private3"}`)
	expect(t, s.API("DELETE", "/links/a?purge=true", ""), 200)
	var everything strings.Builder
	for record, err := range store.AllRecords(t.Context(), s.Store.Records(), "stored/") {
		if err != nil {
			t.Fatal(err)
		}
		everything.Write(record.Value)
	}
	if !strings.Contains(everything.String(), string(api.LinkChanged)) {
		t.Fatal("no event waits")
	}
	h.startJobs(service.JobOptions{})
	events := h.await(3)
	equal(t, []string{"link.created: local created /a", "link.changed: admin changed /a", "link.deleted: admin deleted /a"}, h.lines(events))
	equal(t, true, events[0].Data.Purged)
	everything.WriteString(toJSON(events) + s.API("GET", "/hooks", "").Body + s.API("GET", "/backup", "").Body)
	if strings.Contains(everything.String(), "private") {
		t.Error("the purged link is left somewhere")
	}
}

func testBulkIsOneEvent(t *testing.T, s *servertest.Server) {
	h := addHook(t, s, api.LinkCreated, api.LinkChanged)
	h.startJobs(service.JobOptions{})
	var rows strings.Builder
	for i := range 1200 {
		fmt.Fprintf(&rows, "c%d,https://old.example.com/%[1]d\n", i)
	}
	file := "code,url\n" + rows.String()
	for _, path := range []string{"/import?dry_run=true", "/import", "/import"} {
		expect(t, s.API("POST", path, file), 200)
	}
	const replace = `{"replace":{"from":"https://old.example.com","to":"https://new.example.com"},"dry_run":%t}`
	expect(t, s.API("POST", "/bulk", fmt.Sprintf(replace, true)), 200)
	id := servertest.JSON[api.BulkReport](t, s.API("POST", "/bulk", fmt.Sprintf(replace, false))).ID
	h.await(2)
	expect(t, s.API("POST", "/import?update=true", file+"fresh,https://example.com/\n"), 200)
	s.Add(`{"slug":"last","url":"https://example.com/"}`)
	equal(t, []string{
		"bulk.imported: admin imported 1200 links to ",
		"bulk.changed: admin changed 1200 links on  in the bulk change " + id,
		"bulk.imported: admin imported 1 link to  and changed 1200",
		"link.created: local created /last → https://example.com/",
	}, h.lines(h.await(4)))
}

func testEventsOfClicksAndExpiry(t *testing.T, s *servertest.Server) {
	clicks, expiries := addHook(t, s, api.LinkClicks), addHook(t, s, api.LinkExpired)
	s.Add(`{"slug":"a","url":"https://example.com/"}`)
	s.Add(`{"slug":"b","url":"https://example.com/"}`)
	expect(t, s.API("PATCH", "/links/b", toJSON(map[string]any{"expires_at": time.Now().Add(time.Hour)})), 200)
	for _, path := range []string{"/a", "/b", "/b"} {
		s.Visit(path)
	}
	s.Do("GET", "/a", "")
	s.Store.FlushClicks(t.Context())
	expect(t, s.API("PATCH", "/links/b", toJSON(map[string]any{"expires_at": time.Now().Add(2 * time.Second)})), 200)
	clicks.startJobs(service.JobOptions{})
	events := clicks.await(1)
	equal(t, []string{"link.clicks: 3 clicks (and 1 by bots): /b (2), /a (1)"}, clicks.lines(events))
	equal(t, api.LinkClickCount{Code: "a", ShortURL: s.URL + "/a", Clicks: 1, BotClicks: 1}, events[0].Data.Clicks.Links[1])
	events = expiries.await(1)
	equal(t, []string{"link.expired: /b has expired"}, expiries.lines(events))
	equal(t, store.Expired, events[0].Data.Link.State)
}

func testEventsOfChecks(t *testing.T, plain *servertest.Server) {
	s := servertest.Start(t, servertest.Options{Store: plain.Store, Admin: plain.Admin, Configure: func(c *server.Config) {
		c.FetchAllow, c.DeadAfter = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}, time.Nanosecond
	}})
	h, site := addHook(t, s, api.LinkDead, api.LinkAlive), hooktest.NewReceiver(t)
	h.startJobs(service.JobOptions{})
	s.Add(toJSON(map[string]string{"slug": "a", "url": site.URL}))
	check := func(status, times int) {
		site.AnswerWith(status)
		for range times {
			expect(t, s.API("POST", "/checks", ""), 200)
		}
	}
	check(http.StatusNotFound, 4)
	equal(t, http.StatusNotFound, h.await(1)[0].Data.Link.Check.Status)
	check(http.StatusOK, 2)
	equal(t, []string{
		"link.dead: The destination is dead: /a → " + site.URL,
		"link.alive: The destination is no longer dead: /a → " + site.URL,
	}, h.lines(h.await(2)))
}

func TestWebhookHearsOfAFailedBackup(t *testing.T) {
	h := addHook(t, start(t))
	notAFolder := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(notAFolder, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	h.startJobs(service.JobOptions{BackupDir: notAFolder})
	event := h.await(1)[0]
	equal(t, api.BackupFailed, event.Type)
	if !strings.Contains(event.Data.Error, "not a directory") || !strings.Contains(event.Text, event.Data.Error) {
		t.Errorf("the event is %+v", event)
	}
}

func TestWebhookKeepsItsSecrets(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { log.Close() })
	logged := func() string {
		text, _ := os.ReadFile(log.Name())
		return string(text)
	}
	h := addHook(t, start(t, func(c *server.Config) { c.Log = slog.New(slog.NewTextHandler(log, nil)) }))
	h.receiver.Answer(func(w http.ResponseWriter, r hooktest.Request) { http.Error(w, r.Target, http.StatusNotFound) })
	h.Add(`{"url":"https://example.com/"}`)
	h.startJobs(service.JobOptions{})
	testbed.Eventually(t, "the failure is logged", func() bool { return strings.Contains(logged(), "a webhook fails") })
	everything := expect(t, h.API("POST", "/hooks/1/test", ""), 200, `"status":404`).Body +
		expect(t, h.API("GET", "/hooks", ""), 200, h.receiver.Origin, "404 Not Found").Body +
		expect(t, h.API("DELETE", "/hooks/1", ""), 204).Body +
		expect(t, h.API("DELETE", "/hooks/1", ""), 404).Body +
		expect(t, h.API("GET", "/audit", ""), 200, `"action":"add_hook","key":"webhook 1"`, `"remove_hook"`).Body + logged()
	if strings.Contains(everything, hooktest.SecretPath) || strings.Contains(everything, h.hook.Secret) {
		t.Errorf("a secret is in %s", everything)
	}
}

func TestChatsGetTheirShapes(t *testing.T) {
	s, receiver := start(t), hooktest.NewReceiver(t)
	send := func(request api.NewHook) (got hooktest.Request, fields map[string]any) {
		hook := servertest.JSON[api.Hook](t, expect(t, s.API("POST", "/hooks", toJSON(request)), 201))
		expect(t, s.API("POST", fmt.Sprintf("/hooks/%d/test", hook.ID), ""), 200, `"status":200`)
		got = receiver.Requests()[hook.ID-1]
		hooktest.Verify(t, hook.Secret, got)
		_ = json.Unmarshal([]byte(got.Body), &fields) // The caller looks for its field.
		return got, fields
	}
	_, slack := send(api.NewHook{URL: receiver.Origin + "/services/T1/B1/token"})
	equal[any](t, "admin sent this test from "+s.URL, slack["text"])
	request, discord := send(api.NewHook{URL: receiver.Origin + "/api/webhooks/123456789012345678/token?thread_id=7"})
	equal[any](t, "admin sent this test from <"+s.URL+">", discord["content"])
	equal(t, "/api/webhooks/123456789012345678/token?thread_id=7&wait=true", request.Target)
	request, _ = send(api.NewHook{URL: strings.Replace(receiver.URL, "//", "//me:pass@", 1), Format: api.FormatNtfy})
	equal(t, "admin sent this test from "+s.URL, request.Body)
	equal(t, "Basic bWU6cGFzcw==", request.Header.Get("Authorization"))
}
