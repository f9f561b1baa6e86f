package server_test

import (
	"testing"

	"shorten/server/servertest"
)

func TestWWWBeforeAServedHostIsThatHost(t *testing.T) {
	s := servertest.Start(t, servertest.Options{BaseURLs: []string{"https://a.example", "https://b.example", "https://www.c.example", "https://c.example"}})
	for _, domain := range []string{"a.example", "b.example", "www.c.example", "c.example"} {
		s.Add(`{"slug":"x","url":"https://example.com/` + domain + `","domain":"` + domain + `"}`)
	}
	for host, domain := range map[string]string{
		"www.a.example": "a.example", "www.b.example": "b.example", "WWW.b.example.:443": "b.example",
		"www.c.example": "www.c.example", "www.other.example": "a.example",
	} {
		leadsTo(t, s.Visit("/x", "Host", host), 301, "https://example.com/"+domain)
	}
	for _, loop := range []string{"www.a.example/x", "http://WWW.b.example./y"} {
		expect(t, s.API("POST", "/links", `{"url":"`+loop+`"}`), 400, "short link of this server")
	}
	expect(t, s.API("POST", "/links", `{"url":"wwwa.example/x"}`), 201)
}
