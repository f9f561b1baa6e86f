package web_test

import (
	"net/url"
	"testing"

	"shorten/server/servertest"
)

func TestTypedWordsFillATemplate(t *testing.T) {
	s := start(t, servertest.Options{})
	s.Add(`{"slug": "t3", "aliases": ["team/t3"], "template": true, "url": "https://example.com/{1}/x/{3}#{rest}"}`)
	s.Add(`{"slug": "t2", "template": true, "url": "https://example.com/{2}/{1}"}`)
	s.Add(`{"slug": "g", "template": true, "url": "https://example.com/?q={rest}"}`)
	s.Add(`{"slug": "path", "forward_path": true, "url": "https://example.com/"}`)
	for typed, want := range map[string]string{
		"t3 a b c d": "a/x/c#d", "t3  a  b c d e/f": "a/x/c#d%20e/f", "t3 a/b c d": "a/x/c#d", "team/t3 a b c d": "a/x/c#d",
		"t2 a b c": "b%20c/a", "t2/a b/c": "c/a%20b", "g two words": "?q=two%20words", "path a b": "a%20b",
	} {
		path := s.Visit("/-/go?q=" + url.QueryEscape(typed)).Location()
		equal(t, typed, s.Visit(path).Location(), "https://example.com/"+want)
	}
	equal(t, "too few words", s.Visit("/-/go?q=t3+a+b").Location(), "/t3/a/b")
}
