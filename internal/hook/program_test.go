package hook_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/api"
	"shorten/internal/hook/hooktest"
	"shorten/internal/testbed"
	"shorten/store/postgres/pgtest"
)

func TestProgram(t *testing.T) {
	program := testbed.Build(t)
	t.Run("kill", func(t *testing.T) { testKill(t, program) })
	t.Run("commands", func(t *testing.T) { testCommands(t, program) })
	t.Run("two nodes", func(t *testing.T) { testTwoNodes(t, program) })
}

// create makes a link, and reports whether the server has confirmed it.
func create(s *testbed.Server, client *http.Client, slug string) bool {
	response, err := client.PostForm(s.URL+"/api/v1/links", url.Values{"url": {"https://example.com/"}, "slug": {slug}})
	if err != nil {
		return false
	}
	response.Body.Close()
	return response.StatusCode == http.StatusCreated
}

// idsByCode returns the distinct IDs under which each link's creation was announced.
func idsByCode(t *testing.T, secret string, requests []hooktest.Request) map[string]map[string]bool {
	t.Helper()
	ids := map[string]map[string]bool{}
	for i, e := range hooktest.Events(t, secret, requests) {
		if ids[e.Data.Link.Code] == nil {
			ids[e.Data.Link.Code] = map[string]bool{}
		}
		ids[e.Data.Link.Code][requests[i].ID()] = true
	}
	return ids
}

// testKill kills the server while it creates links and sends their events. In the end
// each stored link has one event, and no other link has any.
func testKill(t *testing.T, program testbed.Program) {
	s, receiver := program.Serve(t, ""), hooktest.NewReceiver(t)
	secret := s.Run("hook", "add", receiver.URL, "--event", "link.created")
	for round := range 3 {
		var creating sync.WaitGroup
		for writer := range 3 {
			creating.Go(func() {
				client := testbed.Client()
				for i := 0; i < 300 && create(s, client, fmt.Sprintf("k%d-%d-%d", round, writer, i)); i++ {
				}
			})
		}
		before := len(receiver.Requests())
		receiver.Await(before + 10)
		s.Kill()
		creating.Wait()
		s.Start()
	}
	if !create(s, testbed.Client(), "last") {
		t.Fatal("the last link was not created")
	}
	testbed.Eventually(t, "the last event has come", func() bool {
		requests := receiver.Requests()
		return strings.Contains(requests[len(requests)-1].Body, `"code":"last"`)
	})
	want, got := map[string]int{}, map[string]int{}
	for _, row := range strings.Split(s.Run("export", "--format", "csv"), "\n")[1:] {
		code, _, _ := strings.Cut(row, ",")
		want[code] = 1
	}
	for code, ids := range idsByCode(t, secret, receiver.Requests()) {
		got[code] = len(ids)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("events by link (-want +got):\n%s", diff)
	}
}

func testCommands(t *testing.T, program testbed.Program) {
	s, receiver := program.Serve(t, ""), hooktest.NewReceiver(t)
	s.Stop()
	secret := s.Run("hook", "add", receiver.URL)
	s.Run("add", "https://example.com/", "--slug", "a")
	s.Run("rm", "a")
	if n := len(receiver.Requests()); n > 0 {
		t.Fatalf("commands sent %d events", n)
	}
	s.Run("hook", "test", "1")
	s.Start()
	var types []api.EventType
	for _, e := range hooktest.Events(t, secret, receiver.Await(3)) {
		types = append(types, e.Type)
	}
	if diff := cmp.Diff([]api.EventType{api.HookTest, api.LinkCreated, api.LinkDeleted}, types); diff != "" {
		t.Errorf("events (-want +got):\n%s", diff)
	}

	receiver.AnswerWith(http.StatusForbidden)
	for _, c := range [][]string{{"test", "1", "403 Forbidden"}, {"test", "2", "no webhook has the id 2"}, {"rm", receiver.URL, "hook ls"}} {
		out, err := program.Command("--db", s.DB, "hook", c[0], c[1]).CombinedOutput()
		if err == nil || !strings.Contains(string(out), c[2]) || strings.Contains(string(out), hooktest.SecretPath) {
			t.Errorf("hook %s %s: %v: %s", c[0], c[1], err, out)
		}
	}
	if list := s.Run("hook", "ls"); !strings.Contains(list, receiver.Origin+" ") {
		t.Errorf("the list is %s", list)
	}
	s.Run("hook", "rm", "1")
	if list := s.Run("hook", "ls"); list != "" {
		t.Errorf("the list is %s", list)
	}
}

func testTwoNodes(t *testing.T, program testbed.Program) {
	database, receiver := pgtest.New(t).Database(t), hooktest.NewReceiver(t)
	secret := program.Run(t, "--db", database, "hook", "add", receiver.URL, "--event", "link.created")
	program.Run(t, "--db", database, "add", "https://example.com/", "--slug", "before-any-server")
	nodes := []*testbed.Server{program.Serve(t, database), program.Serve(t, database)}
	links := 1
	createOn := func(nodes ...*testbed.Server) {
		client := testbed.Client()
		for range 60 {
			if !create(nodes[links%len(nodes)], client, fmt.Sprint("n", links)) {
				t.Fatalf("link %d was not created", links)
			}
			links++
		}
		testbed.Eventually(t, "each link is announced", func() bool { return len(idsByCode(t, secret, receiver.Requests())) == links })
	}
	createOn(nodes...)
	createOn(nodes...)
	if n := len(receiver.Requests()); n != links {
		t.Errorf("%d links made %d requests", links, n)
	}
	// Whichever node has been sending, the other takes over.
	nodes[0].Stop()
	createOn(nodes[1])
}
