package server_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"shorten/server/servertest"
)

func TestIfMatchGuardsEveryChange(t *testing.T) {
	s := start(t)
	ifMatch := func(method, path, body, tag string) servertest.Answer {
		return s.Do(method, "/api/v1/links/x"+path, body, "X-Api-Key", s.Admin, "If-Match", tag)
	}
	first := s.API("POST", "/links", `{"slug":"x","url":"example.com"}`).Header.Get("ETag")
	s.Visit("/x")
	equal(t, first, s.API("GET", "/links/x", "").Header.Get("ETag"))
	second := expect(t, ifMatch("PATCH", "", "title=one", first), 200).Header.Get("ETag")
	for _, request := range [][3]string{{"PATCH", "", "title=two"}, {"DELETE"}, {"DELETE", "?purge=true"}, {"POST", "/undo"}} {
		expect(t, ifMatch(request[0], request[1], request[2], first), 412, "changed since")
	}
	// nginx weakens a tag when it compresses, and Caddy adds to it.
	for _, tag := range []string{second, "*", first + ", " + second, "W/" + second, second[:len(second)-1] + `-gzip"`} {
		expect(t, ifMatch("PATCH", "", "title=one", tag), 200)
	}
	expect(t, ifMatch("DELETE", "", "", second), 200)
	s.Add(`{"slug":"x","url":"example.com","title":"one"}`)
	expect(t, ifMatch("DELETE", "?purge=true", "", second), 412)
	leadsTo(t, s.Visit("/x"), 301, "https://example.com")
}

func TestConcurrentTagChangesAllHold(t *testing.T) {
	s := start(t)
	s.Add(`{"slug":"x","url":"example.com","tags":["old","0"]}`)
	var edits sync.WaitGroup
	for i := range 8 {
		edits.Go(func() {
			expect(t, s.API("PATCH", "/links/x", fmt.Sprintf(`{"add_tags":["%d"],"remove_tags":["old"]}`, i)), 200)
		})
	}
	edits.Wait()
	equal(t, []string{"0", "1", "2", "3", "4", "5", "6", "7"}, slices.Sorted(slices.Values(linkOf(t, s.API("GET", "/links/x", "")).Tags)))
}

func TestTagRenameGoesOnPastDeletions(t *testing.T) {
	s := start(t)
	const links = 300
	for i := range links {
		s.Add(fmt.Sprintf(`{"slug":"s%d","url":"example.com","tags":["old"]}`, i))
	}
	s.API("DELETE", "/links/s0", "")
	var deleting sync.WaitGroup
	deleting.Go(func() {
		for i := 1; i < links; i += 10 {
			expect(t, s.API("DELETE", fmt.Sprint("/links/s", i), ""), 200)
		}
	})
	expect(t, s.API("PATCH", "/tags/old", `{"name":"new"}`), 200)
	deleting.Wait()
	equal(t, []string{}, codes(t, s.API("GET", "/links?tag=old&state=all", "")))
	equal(t, []string{"new"}, linkOf(t, s.API("POST", "/links/s0/undo", "")).Tags)
}
