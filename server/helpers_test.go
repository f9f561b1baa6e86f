package server_test

import (
	"encoding/json"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"shorten/internal/api"
	"shorten/server"
	"shorten/server/servertest"
)

func start(t *testing.T, configure ...func(*server.Config)) *servertest.Server {
	t.Helper()
	var o servertest.Options
	if len(configure) > 0 {
		o.Configure = configure[0]
	}
	return servertest.Start(t, o)
}

func equal[T any](t *testing.T, want, got T, options ...cmp.Option) {
	t.Helper()
	options = append(options, cmpopts.IgnoreFields(api.Link{}, "ID", "Version")) // They are not in the JSON.
	if diff := cmp.Diff(want, got, options...); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// expect checks an answer's status, and that its body holds some words.
func expect(t *testing.T, a servertest.Answer, status int, words ...string) servertest.Answer {
	t.Helper()
	if a.Status != status {
		t.Errorf("status %d, want %d: %.300s", a.Status, status, a.Body)
	}
	for _, word := range words {
		if !strings.Contains(a.Body, word) {
			t.Errorf("%.300q lacks %q", a.Body, word)
		}
	}
	return a
}

func leadsTo(t *testing.T, a servertest.Answer, status int, location string) {
	t.Helper()
	if a.Status != status || a.Location() != location {
		t.Errorf("got %d to %.200q, want %d to %.200q: %.200s", a.Status, a.Location(), status, location, a.Body)
	}
}

func linkOf(t *testing.T, a servertest.Answer) api.Link {
	t.Helper()
	if a.Status >= 300 {
		t.Fatalf("status %d: %s", a.Status, a.Body)
	}
	return servertest.JSON[api.Link](t, a)
}

// codeOf reads the answer of a text route.
func codeOf(a servertest.Answer) string { return path.Base(strings.TrimSpace(a.Body)) }

func codes(t *testing.T, a servertest.Answer) []string {
	t.Helper()
	found := []string{}
	for _, l := range servertest.JSON[api.LinkPage](t, expect(t, a, 200)).Links {
		found = append(found, l.Code)
	}
	return found
}

func toJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// A reported is a fault that users of other shorteners have met.
type reported struct {
	Why, Input, Body, Location, Code string
	Refused                          bool
}

func readCases(t testing.TB, name string) (cases []reported) {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		var c reported
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}
