//go:build unix

package postgres

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"shorten/internal/testbed"
	"shorten/store"
	"shorten/store/postgres/pgtest"
)

// A cluster is three real servers, and what they have answered.
type cluster struct {
	t       *testing.T
	servers []*testbed.Server
	client  *http.Client
	key     string

	created [3]atomic.Int64 // by server
	mu      sync.Mutex      // guards the rest
	urls    map[string]string
	codes   []string
}

// call returns the status, and the Location or else the body. 0 is no answer.
func (c *cluster) call(server int, method, path, body string) (int, string) {
	r, _ := http.NewRequest(method, c.servers[server].URL+path, strings.NewReader(body))
	r.Header = http.Header{"Authorization": {"Bearer " + c.key}, "Content-Type": {"application/json"}, "User-Agent": {testbed.BrowserAgent}}
	response, err := c.client.Do(r)
	if err != nil {
		return 0, ""
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, ""
	}
	if response.StatusCode == http.StatusMovedPermanently {
		return response.StatusCode, response.Header.Get("Location")
	}
	return response.StatusCode, string(text)
}

func (c *cluster) follow(server int, code string) (int, string) {
	return c.call(server, http.MethodGet, "/"+code, "")
}

func noService(status int) bool { return status == 0 || status == http.StatusServiceUnavailable }

// work shortens URLs that the other servers are asked for too, and follows each link on the next server.
func (c *cluster) work(server, series int, done *atomic.Bool) {
	for i := 0; !done.Load(); time.Sleep(time.Millisecond) {
		url := fmt.Sprint(page, series, "/", i)
		status, body := c.call(server, http.MethodPost, "/api/v1/links", `{"url":"`+url+`"}`)
		if noService(status) {
			continue
		}
		var link struct{ Code string }
		if json.Unmarshal([]byte(body), &link) != nil || link.Code == "" {
			c.t.Errorf("creating %s: %d %s", url, status, body)
			return
		}
		c.mu.Lock()
		if old, known := c.urls[link.Code]; !known {
			c.urls[link.Code], c.codes = url, append(c.codes, link.Code)
		} else if old != url {
			c.t.Errorf("%s and %s share the code %s", old, url, link.Code)
		}
		c.mu.Unlock()
		if status, to := c.follow((server+1)%len(c.servers), link.Code); to != url && !noService(status) {
			c.t.Errorf("following %s: %d %s", link.Code, status, to)
			return
		}
		c.created[server].Add(1)
		i++
	}
}

// progress waits until each of some servers has answered more creates.
func (c *cluster) progress(servers ...int) {
	for _, i := range servers {
		goal := c.created[i].Load() + 40
		testbed.Eventually(c.t, fmt.Sprint("server ", i, " creates"), func() bool { return c.created[i].Load() >= goal })
	}
}

func (c *cluster) edit(server int, url string) {
	testbed.Eventually(c.t, "the edit is answered", func() bool {
		status, _ := c.call(server, http.MethodPatch, "/api/v1/links/docs", `{"url":"`+url+`"}`)
		return status == http.StatusOK
	})
}

func (c *cluster) await(url string, servers ...int) {
	for _, i := range servers {
		testbed.Eventually(c.t, fmt.Sprint("server ", i, " leads to ", url), func() bool {
			_, to := c.follow(i, "docs")
			return to == url
		})
	}
}

// cacheEverywhere leaves the link in every cache. A server may have seen the edit
// before its notice, which drops the link once more.
func (c *cluster) cacheEverywhere(url string) {
	time.Sleep(3 * pollInterval)
	c.await(url, 0, 1, 2)
}

// inOutage checks a server that cannot reach the database.
func (c *cluster) inOutage(server int, cached string) {
	_, to := c.follow(server, "docs")
	unknown, _ := c.follow(server, "unknown")
	ready, _ := c.follow(server, "-/ready")
	equal(c.t, "a cached link, an unknown one and readiness", []any{to, unknown, ready}, []any{cached, 503, 200})
}

func TestThreeProcesses(t *testing.T) {
	database := pgtest.New(t)
	program, address := testbed.Build(t), database.Database(t)
	p := newProxy(t, database.Host, address)
	c := &cluster{t: t, client: testbed.Client(), urls: map[string]string{}}
	for _, db := range []string{address, address, p.address} {
		c.servers = append(c.servers, program.Serve(t, db, "--base-url", "https://s.example.net"))
	}
	c.key = program.Run(t, "--db", address, "key", "add", "test", "--role", "admin")
	program.Run(t, "--db", address, "add", page, "--slug", "docs")
	c.await(page, 0, 1, 2)

	var done atomic.Bool
	var load sync.WaitGroup
	stop := func() {
		done.Store(true)
		load.Wait()
	}
	defer stop()
	for i := range 9 {
		load.Go(func() { c.work(i%3, i/3, &done) })
	}
	c.progress(0, 1, 2)

	c.servers[1].Kill()
	c.edit(0, page+"killed")
	c.progress(0, 2)
	c.servers[1].Start()
	c.await(page+"killed", 0, 1, 2)
	c.progress(1)

	c.cacheEverywhere(page + "killed")
	database.Crash()
	for i := range c.servers {
		c.inOutage(i, page+"killed")
	}
	ok(t, database.Resume())
	last := page + "restarted"
	c.edit(1, last)
	c.progress(0, 1, 2)
	c.await(last, 0, 1, 2)

	for name, f := range map[string]fate{"cut": cut, "hang": hang, "deaf": deaf} {
		c.cacheEverywhere(last)
		p.set(f)
		c.inOutage(2, last)
		last = page + name
		c.edit(0, last)
		c.await(last, 0, 1)
		c.progress(0, 1)
		p.set(pass)
		c.await(last, 2)
		c.progress(2)
	}
	stop()

	for i, code := range c.codes {
		if status, to := c.follow(i%3, code); to != c.urls[code] {
			t.Errorf("the link %s to %s answers %d %s", code, c.urls[code], status, to)
		}
	}
	for _, s := range c.servers {
		s.Stop()
		if strings.Contains(s.Log(), database.Password) {
			t.Error("a log shows the password")
		}
	}
	seen := map[string]bool{}
	for _, l := range serve(t, address).all(store.Newest) {
		if seen[l.URL] {
			t.Errorf("%s has two links", l.URL)
		}
		seen[l.URL] = true
	}
	t.Log("links:", len(seen))
}
