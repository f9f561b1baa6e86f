//go:build unix

package durability

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"shorten/internal/api"
	"shorten/internal/hook/hooktest"
	"shorten/internal/testbed"
	"shorten/store"
)

// A career is the requests of one user, from their arrival to the end of their link.
type career struct {
	name, url string
	key       string // once it has been answered
	steps     []step
	answered  int
}

type step struct {
	method, path, body string
	byUser             bool
	after              stage
}

// A stage is what the data holds of a career.
type stage struct {
	User, Key, Shared, Deleted bool
	Owner, URL                 string
	Failing, ListedAsFailing   bool
	Changes                    int // of the link, with its creation
}

func newCareer(name, origin string, withCheck bool) *career {
	c := &career{name: name, url: origin + "/" + name}
	var now stage
	add := func(s step, change func()) {
		change()
		s.after = now
		c.steps = append(c.steps, s)
	}
	link, body := "/links/"+name, func(format string) string { return strings.NewReplacer("NAME", name, "URL", c.url).Replace(format) }
	add(step{method: "POST", path: "/users", body: body(`{"name": "NAME"}`)}, func() { now.User = true })
	add(step{method: "POST", path: "/keys", body: body(`{"name": "NAME", "user": "NAME"}`)}, func() { now.Key = true })
	add(step{method: "POST", path: "/links", body: body(`{"slug": "NAME", "url": "URL", "tags": ["NAME"]}`), byUser: true},
		func() { now.Owner, now.URL, now.Changes = name, c.url, 1 })
	add(step{method: "POST", path: link + "/share", byUser: true}, func() { now.Shared = true })
	if withCheck {
		add(step{method: "POST", path: "/checks", body: body(`{"tag": "NAME"}`)}, func() { now.Failing, now.ListedAsFailing = true, true })
	}
	add(step{method: "PATCH", path: link, body: body(`{"url": "URL/new"}`), byUser: true},
		func() { now.URL, now.Failing, now.ListedAsFailing, now.Changes = c.url+"/new", false, false, 2 })
	add(step{method: "DELETE", path: link + "/share", byUser: true}, func() { now.Shared = false })
	add(step{method: "DELETE", path: "/keys/" + name}, func() { now.Key = false })
	add(step{method: "DELETE", path: link}, func() { now.Deleted, now.Changes = true, 3 })
	return c
}

type recordsTest struct {
	*site
	key     string
	changes map[string]int // of each stored link
	answers atomic.Int64
}

// testKilledRecords kills the server among writes of users, keys, shares, checks and
// events. What was answered must be there, and the request in flight wholly or not at all.
func (l lab) testKilledRecords(t *testing.T) {
	l.onBothEngines(t, func(t *testing.T, db string) {
		gone := httptest.NewServer(http.NotFoundHandler())
		defer gone.Close()
		r, random := &recordsTest{site: l.newSite(t, db), changes: map[string]int{}}, newRandom()
		r.Flags = append(r.Flags, "--fetch-allow", "127.0.0.1/32")
		r.Start()
		r.key = r.Run("key", "add", "test", "--role", "admin")
		secret := r.Run("hook", "add", hookOrigin, "--event", "link.created", "--event", "link.changed", "--event", "link.deleted")
		kills := 8 * *effort
		for round := range kills {
			var workers sync.WaitGroup
			careers := make([][]*career, 4)
			for w := range careers {
				workers.Go(func() {
					for n, more := 0, true; more; n++ {
						// Requests to one host are paced, so only one worker waits for checks.
						c := newCareer(fmt.Sprintf("u%d-%d-%d", round, w, n), gone.URL, w == 0)
						careers[w] = append(careers[w], c)
						more = r.pursue(c)
					}
				})
			}
			enough := r.answers.Load() + random.Int64N(60)
			testbed.Eventually(t, "some requests are answered", func() bool { return r.answers.Load() >= enough || t.Failed() })
			r.Kill()
			workers.Wait()
			r.verify()
			r.Start()
			for _, c := range slices.Concat(careers...) {
				r.check(c)
			}
		}
		r.checkEvents(secret)
		t.Logf("%d kills, among the writes of %d links", kills, len(r.changes))
	})
}

// pursue reports whether all of a career was answered.
func (r *recordsTest) pursue(c *career) bool {
	for _, s := range c.steps {
		key := r.key
		if s.byUser {
			key = c.key
		}
		a := r.send(apiRequest(key, s.method, s.path, s.body))
		if a.Status/100 != 2 {
			if a.Status != 0 {
				r.t.Errorf("%s %s answers %d: %s", s.method, s.path, a.Status, a.Body)
			}
			return false
		}
		if s.path == "/keys" {
			c.key = decode[api.Key](a.Body).Secret
		}
		c.answered++
		r.answers.Add(1)
	}
	return true
}

func (r *recordsTest) check(c *career) {
	stages := []stage{{}}
	for _, s := range c.steps {
		stages = append(stages, s.after)
	}
	possible, got := stages[c.answered:min(c.answered+2, len(stages))], r.observe(c)
	if !slices.Contains(possible, got) {
		r.t.Fatalf("after %d answers, %s is %+v, want one of %+v", c.answered, c.name, got, possible)
	}
	if c.key != "" {
		equal(r.t, "whether the key of "+c.name+" works", got.Key, r.send(apiRequest(c.key, "GET", "/links?limit=1", "")).Status == 200)
	}
	if got.Changes > 0 {
		r.changes[c.name] = got.Changes
	}
}

func (r *recordsTest) observe(c *career) (s stage) {
	get := func(path string) answer { return r.send(apiRequest(r.key, "GET", path, "")) }
	s.User = get("/users/"+c.name).Status == 200
	s.Key = strings.Contains(get("/keys").Body, `"name":"`+c.name+`"`)
	found := get("/links/" + c.name)
	if found.Status != 200 {
		return s
	}
	link := decode[api.Link](found.Body)
	s.Owner, s.URL, s.Deleted, s.Failing = link.Owner, link.URL, link.State == store.Deleted, link.Check.State == store.CheckFailing
	s.ListedAsFailing = len(decode[api.LinkPage](get("/links?check=failing&tag="+c.name).Body).Links) > 0
	s.Shared = get("/links/"+c.name+"/share").Status == 200
	s.Changes = len(decode[api.ChangePage](get("/links/" + c.name + "/history").Body).Changes)
	return s
}

// checkEvents checks that each stored change has had one event, and that nothing else has.
func (r *recordsTest) checkEvents(secret string) {
	r.Run("add", "example.com", "--slug", "last")
	r.changes["last"] = 1
	testbed.Eventually(r.t, "the last event has come", func() bool {
		return slices.ContainsFunc(r.receiver.Requests(), func(got hooktest.Request) bool { return strings.Contains(got.Body, `"code":"last"`) })
	})
	requests := r.receiver.Requests()
	seen, events := map[string]bool{}, map[string]int{}
	for i, e := range hooktest.Events(r.t, secret, requests) {
		if id := requests[i].ID(); !seen[id] {
			seen[id] = true
			events[e.Data.Link.Code]++
		}
	}
	equal(r.t, "the events of each link", r.changes, events)
}
