package server_test

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"shorten/server"
	"shorten/server/servertest"
	"shorten/store"
)

func TestOnlyThisMachineCreatesWithoutAKey(t *testing.T) {
	s := start(t)
	expect(t, s.Do("POST", "/", "url=example.com"), 201)
	expect(t, s.Do("POST", "/", "url=example.com", "Origin", s.URL, "Sec-Fetch-Site", "same-origin"), 200)
	for _, header := range [][]string{
		{"Host", "rebound.example"}, {"X-Forwarded-For", "127.0.0.1"}, {"Forwarded", "for=127.0.0.1"}, {"X-Forwarded-Host", "a"},
		{"X-Real-IP", "127.0.0.1"}, {"Via", "1.1 proxy"}, {"CF-Connecting-IP", "203.0.113.1"},
		{"Origin", "https://evil.example"}, {"Origin", "null"}, {"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"},
	} {
		expect(t, s.Do("POST", "/", "url=example.org", header...), 401, "shorten key add")
	}
	equal(t, 401, raw(t, s, "POST / HTTP/1.0\r\nHost: localhost\r\nContent-Length: 15\r\n\r\nurl=example.org"))
	expect(t, s.Do("POST", "/", "url=example.org", "Authorization", "Bearer wrong"), 401, "unknown or revoked")

	public := servertest.Start(t, servertest.Options{BaseURLs: []string{"https://s.example.com"}})
	expect(t, public.Do("POST", "/", "url=example.org"), 401)
	expect(t, public.Do("POST", "/", "url=example.org", "Authorization", "bearer "+public.Admin), 201, "https://s.example.com/")
}

func TestRevokedKeyIsGoneAndLeavesNoLinks(t *testing.T) {
	s := start(t)
	key := s.Key("phone", store.RoleCreate)
	expect(t, s.API("GET", "/keys", ""), 200, `"name":"phone"`, `"last_used_at":null`)
	expect(t, s.Do("POST", "/", "url=example.com", "X-Api-Key", key), 201)
	if list := s.API("GET", "/keys", "").Body; strings.Contains(list, "null") || strings.Contains(list, key) {
		t.Errorf("after use: %s", list)
	}
	expect(t, s.API("DELETE", "/keys/phone", ""), 204)
	expect(t, s.Do("POST", "/", "url=example.com", "X-Api-Key", key), 401)
	equal(t, []string{}, codes(t, s.Do("GET", "/api/v1/links", "", "X-Api-Key", s.Key("phone", store.RoleCreate))))
	expect(t, s.API("GET", "/audit", ""), 200, `"action":"revoke_key","key":"phone"`, `"by":"phone","action":"create"`)
	if strings.Contains(s.API("GET", "/backup", "").Body, key) {
		t.Error("the file holds the key")
	}
}

func TestCreateKeyCannotShadowAnothersLink(t *testing.T) {
	s := start(t)
	s.Add(`{"slug":"Wiki","url":"example.com","forward_path":true}`)
	key := s.Key("k", store.RoleCreate)
	expect(t, s.Do("POST", "/", "slug=Mine&url=example.org", "X-Api-Key", key), 201)
	for _, slug := range []string{"wiki", "Wiki.", "Wiki/page", "wiki/page"} {
		expect(t, s.Do("POST", "/", "url=example.org&slug="+slug, "X-Api-Key", key), 409, "taken")
		expect(t, s.Do("PATCH", "/api/v1/links/Mine", "add_aliases="+slug, "X-Api-Key", key), 409, "taken")
	}
	expect(t, s.Do("POST", "/", "slug=mine&url=example.org", "X-Api-Key", key), 201)
}

func TestSignOutEverywhere(t *testing.T) {
	s := start(t)
	reader := s.Key("reader", store.RoleRead)
	ticket, _ := s.Store.IssueTicket(t.Context(), s.Owner.Actor)
	session, _ := s.Store.RedeemTicket(t.Context(), ticket)
	for _, c := range []struct {
		key  string
		want error
	}{{reader, nil}, {s.Admin, store.ErrNotFound}} {
		expect(t, s.Do("DELETE", "/api/v1/login", "", "X-Api-Key", c.key), 204)
		_, err := s.Store.Session(t.Context(), session)
		equal(t, c.want, err, cmpopts.EquateErrors())
	}
}

func TestStrangers(t *testing.T) {
	s := servertest.Start(t, servertest.Options{BaseURLs: []string{"https://s.example.com"}, Configure: func(c *server.Config) { c.Public = true }})
	mine := s.Add(`{"url":"example.com"}`)
	theirs := expect(t, s.Do("POST", "/newurl", "url=example.com", "Origin", "https://app.example"), 201)
	equal(t, "*", theirs.Header.Get("Access-Control-Allow-Origin"))
	equal(t, "", theirs.Header.Get("Access-Control-Allow-Credentials"))
	s.Visit("/" + linkOf(t, theirs).Code)
	s.API("GET", "/stats", "")
	expect(t, s.Do("POST", "/newurl", "url=example.com"), 200, `"clicks":0`)
	for body, status := range map[string]int{
		"slug=free&url=example.com": 403, "slug=" + mine.Code + "&url=example.com": 403, "aliases=a&url=example.com": 403,
		"url=mailto:a@example.com": 400, "rules=os%3Dios+url%3Dtel:1&url=example.com": 400,
	} {
		expect(t, s.Do("POST", "/", body), status)
	}
	expect(t, s.Do("GET", "/api/v1/links", ""), 401)
	preflight := expect(t, s.Do("OPTIONS", "/api/v1/links/x", "", "Origin", "https://app.example"), 204)
	equal(t, "DELETE, GET, HEAD, PATCH, PUT", preflight.Header.Get("Access-Control-Allow-Methods"))
}

func TestLogHoldsNoSecrets(t *testing.T) {
	var log bytes.Buffer
	var key string
	t.Run("serve", func(t *testing.T) {
		s := start(t, func(c *server.Config) { c.AccessLog, c.Log = true, slog.New(slog.NewTextHandler(&log, nil)) })
		key = s.Admin
		s.API("POST", "/links", "slug=x&password=SECRET&url=example.com")
		s.Do("POST", "/x?signature=SECRET", "password=SECRET", "X-Forwarded-For", "203.0.113.9", "X-Api-Key", "SECRET")
	})
	for _, secret := range []string{"SECRET", key, "203.0.113.9", "127.0.0.1"} {
		if strings.Contains(log.String(), secret) || !strings.Contains(log.String(), "path=/x status=303") {
			t.Errorf("looking for %s in:\n%s", secret, &log)
		}
	}
}
