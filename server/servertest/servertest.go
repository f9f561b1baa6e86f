// Package servertest runs a server within a test's own process, on a real file
// and a real port.
package servertest

import (
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"shorten/internal/api"
	"shorten/internal/check/checktest"
	"shorten/internal/service"
	"shorten/internal/testbed"
	"shorten/server"
	"shorten/store"
	"shorten/store/bolt"
	"shorten/store/storetest"
)

// Options change a test server. The zero Options give the defaults of serve.
type Options struct {
	BaseURLs  []string     // in which {port} is the server's; http://127.0.0.1:{port} if none
	Plain     bool         // plain codes
	Store     *store.Store // a new data file if nil
	Admin     string       // an admin's key in that store; a new one if empty
	Configure func(*server.Config)
	Parts     func(*server.Server) server.Parts
}

// A Server is a running server. Its file is verified when the test ends.
type Server struct {
	*server.Server
	Store   *store.Store // for what a test cannot arrange through the service
	Handler *server.Handler
	URL     string // where it listens, with no sub-path
	Admin   string // an admin's key
	Owner   service.Caller

	t      testing.TB
	client *http.Client
}

// Start starts a server.
func Start(t testing.TB, o Options) *Server {
	t.Helper()
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	listener := httptest.NewUnstartedServer(nil)
	s := &Server{Admin: o.Admin, t: t, client: testbed.Client(), URL: "http://" + listener.Listener.Addr().String()}
	config := server.Config{
		Config: service.Config{Version: "test", Log: log, NewEngine: bolt.NewScratch},
		Local:  o.BaseURLs == nil, TrustedProxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")},
	}
	config.CheckNetwork = checktest.New(t).Network() // No name resolves, so a check asks nobody.
	if o.BaseURLs == nil {
		o.BaseURLs = []string{s.URL}
	}
	var bases []*url.URL
	for _, text := range o.BaseURLs {
		base, err := url.Parse(strings.ReplaceAll(text, "{port}", s.URL[strings.LastIndexByte(s.URL, ':')+1:]))
		must(t, err)
		bases = append(bases, base)
	}
	if config.Domains = config.Domains.Serving(bases); o.Configure != nil {
		o.Configure(&config)
	}
	st := o.Store
	if st == nil {
		st = openStore(t, o.Plain, log)
	}
	_, err := st.Remember(t.Context(), func(settings *store.Settings) { *settings = config.Settings })
	must(t, err)
	s.Store = st
	svc, err := service.New(st, config.Config)
	must(t, err)
	s.Server, err = server.New(svc, config)
	must(t, err)
	var parts server.Parts
	if o.Parts != nil {
		parts = o.Parts(s.Server)
	}
	s.Handler = s.Server.Handler(parts)
	listener.Config = s.HTTPServer(s.Handler)
	listener.Start()
	t.Cleanup(listener.Close)
	s.Owner = service.Caller{Actor: store.Actor{Name: store.LocalName, Role: store.RoleAdmin}}
	if s.Admin == "" {
		s.Admin = s.Key("admin", store.RoleAdmin)
	}
	return s
}

func openStore(t testing.TB, plain bool, log *slog.Logger) *store.Store {
	t.Helper()
	path, codes := filepath.Join(t.TempDir(), "shorten.db"), store.NewCodes(6)
	if plain {
		codes.Length = 0
	}
	must(t, bolt.Create(path, codes))
	file, err := bolt.Open(path, log)
	must(t, err)
	st, err := store.New(file, log)
	must(t, err)
	t.Cleanup(func() {
		must(t, st.Close())
		_, err := bolt.VerifyFile(path)
		must(t, err)
	})
	storetest.RunJobs(t, st)
	return st
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Key makes a key.
func (s *Server) Key(name string, role store.Role) string {
	s.t.Helper()
	key, err := s.AddKey(s.t.Context(), s.Owner, api.NewKey{Name: name, Role: role})
	must(s.t, err)
	return key.Secret
}

// Add creates the link that some JSON describes, as the owner.
func (s *Server) Add(fields string) api.Link {
	s.t.Helper()
	var f api.Fields
	must(s.t, json.Unmarshal([]byte(fields), &f))
	link, _, err := s.Create(s.t.Context(), s.Owner, f)
	must(s.t, err)
	return link
}

// An Answer is a response with its body read.
type Answer struct {
	Status int
	Header http.Header
	Body   string
}

// Location returns where the answer redirects to.
func (a Answer) Location() string { return a.Header.Get("Location") }

// JSON decodes the body of an answer.
func JSON[T any](t testing.TB, a Answer) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(a.Body), &value); err != nil {
		t.Fatalf("%d %q: %v", a.Status, a.Body, err)
	}
	return value
}

// Do sends a request as curl would. headers are names and values in turn.
func (s *Server) Do(method, path, body string, headers ...string) Answer {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, strings.NewReader(body))
	must(s.t, err)
	if body != "" {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := s.client.Transport.RoundTrip(request) // A client would parse Location.
	must(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(s.t, err)
	return Answer{response.StatusCode, response.Header, string(text)}
}

// API calls a path below /api/v1 as an admin.
func (s *Server) API(method, path, body string) Answer {
	s.t.Helper()
	return s.Do(method, s.Config().Domains[0].Path()+"/api/v1"+path, body, "X-Api-Key", s.Admin)
}

// Visit gets a path as a person.
func (s *Server) Visit(path string, headers ...string) Answer {
	s.t.Helper()
	return s.Do(http.MethodGet, path, "", append([]string{"User-Agent", testbed.BrowserAgent}, headers...)...)
}
