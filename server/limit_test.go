package server_test

import (
	"fmt"
	"strings"
	"testing"

	"shorten/server"
	"shorten/server/servertest"
)

// untilLimited returns how many requests pass before one gets a 429, or -1.
func untilLimited(t *testing.T, send func(n int) servertest.Answer) int {
	t.Helper()
	for n := range 200 {
		if a := send(n); a.Status == 429 {
			if a.Header.Get("Retry-After") == "" {
				t.Error("no Retry-After")
			}
			return n
		}
	}
	return -1
}

// A slow machine earns a few more than the burst.
func limitedAfter(t *testing.T, burst, got int) {
	t.Helper()
	if got < burst {
		t.Errorf("limited after %d (-1 is never), want %d or a few more", got, burst)
	}
}

// unknown returns a path that looks like a generated code.
func unknown(n int) string { return fmt.Sprintf("/x%05d", n) }

func TestGuessingIsLimitedForEachClient(t *testing.T) {
	s := start(t)
	generated := "/" + s.Add(`{"url":"example.com","forward_path":true}`).Code
	s.Add(`{"slug":"chosen","url":"example.com"}`)
	from := func(path, hops string) servertest.Answer { return s.Visit(path, "X-Forwarded-For", hops) }
	equal(t, -1, untilLimited(t, func(int) servertest.Answer { return from(generated, "203.0.113.1") }))
	for _, indistinct := range []string{"", "10.0.0.1", "100.64.0.1", "fd00::1", "203.0.113.1, 192.168.0.1", "nonsense"} {
		equal(t, -1, untilLimited(t, func(n int) servertest.Answer { return from(unknown(n), indistinct) }))
	}
	// What the client itself puts in the header, on the left, counts for nothing.
	limitedAfter(t, 60, untilLimited(t, func(n int) servertest.Answer {
		return from(unknown(n)+[]string{"", "+", ").", "/x"}[n%4], fmt.Sprintf("198.51.100.%d, 2001:db8::%x, 127.0.0.2", n, n))
	}))
	expect(t, from(generated, "2001:db8:0:1::1"), 301)
	guesses := 1000
	guessAndVisit := func(path string) func(int) servertest.Answer {
		return func(int) servertest.Answer {
			guesses++
			from(unknown(guesses), "2001:db8::ffff")
			return from(path, "2001:db8::ffff")
		}
	}
	for _, ending := range []string{"", "+", ".", "/x"} {
		limitedAfter(t, 0, untilLimited(t, guessAndVisit(generated+ending)))
	}
	for _, chosen := range []string{"/chosen", "/Chosen.", "/no-such-slug"} {
		equal(t, -1, untilLimited(t, guessAndVisit(chosen)))
	}

	untrusting := start(t, func(c *server.Config) { c.TrustedProxies = nil })
	equal(t, -1, untilLimited(t, func(n int) servertest.Answer { return untrusting.Visit(unknown(n), "X-Forwarded-For", "203.0.113.1") }))
}

func TestOnlyGuessesAreMisses(t *testing.T) {
	scrambled, plain := start(t), servertest.Start(t, servertest.Options{Plain: true})
	var early []string
	for range 70 {
		early = append(early, "/"+scrambled.Add(`{"url":"example.com","starts_at":"7d"}`).Code)
	}
	for name, c := range map[string]struct {
		server *servertest.Server
		path   func(n int) string
	}{
		"links that have not started": {scrambled, func(n int) string { return early[n%len(early)] }},
		"one code again and again":    {scrambled, func(int) string { return unknown(1) }},
		"a scanner's paths":           {scrambled, func(n int) string { return fmt.Sprintf("/backup%d.php", n) }},
		"long words":                  {scrambled, func(n int) string { return fmt.Sprintf("/admin%03d", n) }},
		"plain codes":                 {plain, unknown},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, -1, untilLimited(t, func(n int) servertest.Answer {
				return expect(t, c.server.Visit(c.path(n), "X-Forwarded-For", "203.0.113.1"), 404)
			}))
		})
	}
}

func TestWrongKeysAreLimited(t *testing.T) {
	s := start(t)
	with := func(key, address string) servertest.Answer {
		return s.Do("GET", "/api/v1/links", "", "X-Api-Key", key, "X-Forwarded-For", address)
	}
	for address, rightKey := range map[string]int{"203.0.113.1": 429, "10.0.0.1": 200} {
		limitedAfter(t, 10, untilLimited(t, func(int) servertest.Answer { return with("wrong", address) }))
		expect(t, with(s.Admin, address), rightKey)
	}
	expect(t, with(s.Admin, "203.0.113.2"), 200)
}

func TestAnonymousCreatesAreLimited(t *testing.T) {
	s := start(t, func(c *server.Config) { c.Public = true })
	create := func(headers ...string) func(int) servertest.Answer {
		return func(n int) servertest.Answer { return s.Do("POST", "/", fmt.Sprint("url=example.com/", n), headers...) }
	}
	limitedAfter(t, 30, untilLimited(t, create("X-Forwarded-For", "203.0.113.1")))
	expect(t, s.Do("POST", "/api/v1/batch", `{"links":[{"url":"example.org"},{"url":"example.net"}]}`, "X-Forwarded-For", "203.0.113.1"), 200, `"status":429`)
	equal(t, -1, untilLimited(t, create("X-Forwarded-For", "203.0.113.1", "X-Api-Key", s.Admin)))
}

func TestStrangersStoreBoundedBytes(t *testing.T) {
	s := start(t, func(c *server.Config) { c.Public = true })
	long := "https://example.com/" + strings.Repeat("a", 32<<10-20)
	rule := `{"os":["ios"],"url":"` + long + `"}`
	expect(t, s.Do("POST", "/", `{"url":"`+long+`","rules":[`+rule+`]}`, "X-Forwarded-For", "203.0.113.1"), 413, "48 KiB")
	large := func(address func(n int) string) func(int) servertest.Answer {
		return func(n int) servertest.Answer {
			return s.Do("POST", "/", `{"url":"`+long+`","reuse":false}`, "X-Forwarded-For", address(n))
		}
	}
	// Such a link counts as 17, of the 30 of a client and the 300 of all strangers.
	equal(t, 1, untilLimited(t, large(func(int) string { return "203.0.113.2" })))
	forged := untilLimited(t, large(func(n int) string { return fmt.Sprint("198.51.100.", n) }))
	if forged < 10 || forged > 30 {
		t.Errorf("forged addresses stored %d large links", forged)
	}
	expect(t, s.API("POST", "/links", `{"url":"`+long+`","rules":[`+rule+`]}`), 201)
}

func TestWrongPasswordsHaveACeilingForEachLink(t *testing.T) {
	s := start(t)
	// No password opens an imported lock, and none has to be hashed to learn that.
	expect(t, s.API("POST", "/import", `{"code":"a","url":"https://example.com","has_password":true}
{"code":"b","url":"https://example.com","has_password":true}`), 200, `"created":2`)
	guess := func(path string, n int) servertest.Answer {
		return s.Do("POST", path, "password=wrong", "X-Forwarded-For", fmt.Sprint("198.51.100.", n))
	}
	limitedAfter(t, 100, untilLimited(t, func(n int) servertest.Answer { return guess("/a", n) }))
	expect(t, guess("/b", 1), 403)
}
