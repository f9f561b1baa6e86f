//go:build unix

package durability

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"shorten/internal/hook/hooktest"
	"shorten/internal/testbed"
	"shorten/store/postgres/pgtest"
)

const (
	firstHost, secondHost = "s.example.com", "go.example.org"
	// hookOrigin is in stored data, so it cannot name a port. A site's receiver stands in for it, as a proxy.
	hookOrigin = "http://hooks.example"
)

// A site is a server with two domains, and the receiver of its webhooks.
type site struct {
	*testbed.Server
	t        *testing.T
	client   *http.Client
	receiver *hooktest.Receiver
}

// newSite returns a site that is not yet started.
func (l lab) newSite(t *testing.T, db string) *site {
	s := &site{t: t, client: testbed.Client(), receiver: hooktest.NewReceiver(t)}
	s.Server = l.program.NewServer(t, db, "--base-url", "https://"+firstHost, "--base-url", "https://"+secondHost, "--country-header", "Country")
	s.Env = []string{"HTTP_PROXY=" + s.receiver.Origin, "NO_PROXY=localhost"}
	return s
}

// Start spares a node the wait for the leases of one that was killed.
func (s *site) Start() {
	s.t.Helper()
	if isPostgres(s.DB) {
		_ = pgtest.Exec(s.DB, `DELETE FROM job_leases`) // A new database has no tables.
	}
	s.Server.Start()
}

// holdHooks leaves the requests to a path unanswered, so that their events stay queued with no failure.
func (s *site) holdHooks(path string) (release func()) {
	released := make(chan struct{})
	s.receiver.Answer(func(_ http.ResponseWriter, r hooktest.Request) {
		if r.Target == hookOrigin+path {
			select {
			case <-released:
			case <-s.t.Context().Done():
			}
		}
	})
	return func() { close(released) }
}

// A request goes to the first host, as a GET from a browser, unless it says otherwise.
type request struct {
	Method string            `json:"method,omitempty"`
	Host   string            `json:"host,omitempty"`
	Path   string            `json:"path"`
	Header map[string]string `json:"header,omitempty"`
	Body   string            `json:"body,omitempty"`
}

func apiRequest(key, method, path, body string) request {
	return request{Method: method, Path: "/api/v1" + path, Header: map[string]string{"X-Api-Key": key}, Body: body}
}

// An answer has the status 0 if none has come, or only a part of one.
type answer struct {
	Status   int
	Location string
	Body     string
	Cookies  []*http.Cookie
}

func (s *site) send(r request) answer {
	sent := must(http.NewRequest(cmp.Or(r.Method, http.MethodGet), s.URL+r.Path, strings.NewReader(r.Body)))
	sent.Host = cmp.Or(r.Host, firstHost)
	sent.Header.Set("User-Agent", testbed.BrowserAgent)
	sent.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if strings.HasPrefix(r.Body, "{") {
		sent.Header.Set("Content-Type", "application/json")
	}
	for name, value := range r.Header {
		sent.Header.Set(name, value)
	}
	response, err := s.client.Do(sent)
	if err != nil {
		return answer{}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return answer{}
	}
	return answer{response.StatusCode, response.Header.Get("Location"), string(body), response.Cookies()}
}

// expect sends a request that must get a status.
func (s *site) expect(status int, r request) answer {
	s.t.Helper()
	a := s.send(r)
	if a.Status != status {
		s.t.Fatalf("%s %s answers %d, want %d: %.500s\n%s", r.Method, r.Path, a.Status, status, a.Body, s.Log())
	}
	return a
}

func decode[T any](text string) (value T) {
	must(0, json.Unmarshal([]byte(text), &value))
	return value
}

// pathOf returns what follows the first host in an address that the program has printed.
func pathOf(address string) string { return strings.TrimPrefix(address, "https://"+firstHost) }
