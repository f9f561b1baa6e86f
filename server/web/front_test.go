package web_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"shorten/server/servertest"
)

// A front is a load balancer with no sticky sessions, on a slow network. On
// PostgreSQL it sends the forms to two nodes in turn.
type front struct {
	*site
	nodes []*site
	posts atomic.Int32

	// tamper, if set, gets the answer to the next form before the browser does.
	tamper atomic.Pointer[func(*http.Response) error]
	// held lets a request for /held end.
	held chan struct{}
}

func startFront(t *testing.T) *front {
	t.Helper()
	f := &front{held: make(chan struct{}, 1)}
	balancer := httptest.NewUnstartedServer(f)
	address := "http://" + balancer.Listener.Addr().String()
	options := servertest.Options{BaseURLs: []string{address}}
	if onPostgreSQL() {
		database := newDatabase(t)
		options.Store = openNode(t, database)
		f.nodes = append(f.nodes, start(t, options))
		options.Store, options.Admin = openNode(t, database), f.nodes[0].Admin
	}
	f.site = start(t, options)
	f.nodes = append(f.nodes, f.site)
	copied := *f.Server
	copied.URL = address
	f.site = &site{&copied, t, ""}
	balancer.Start()
	t.Cleanup(balancer.Close)
	return f
}

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/held" {
		select {
		case <-f.held:
		case <-r.Context().Done():
		}
		return
	}
	node := f.nodes[0]
	if r.Method == http.MethodPost {
		node = f.nodes[int(f.posts.Add(1))%len(f.nodes)]
	}
	address, _ := url.Parse(node.URL)
	proxy := httputil.NewSingleHostReverseProxy(address)
	proxy.FlushInterval = -1
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	if r.Method == http.MethodPost {
		if tamper := f.tamper.Swap(nil); tamper != nil {
			proxy.ModifyResponse = *tamper
		}
	}
	proxy.ServeHTTP(w, r)
}

// delayNextAnswer holds it back until the browser gives up on it. That is the
// worst that latency can do, however busy the machine is.
func (f *front) delayNextAnswer() {
	f.tamper.Store(new(func(answer *http.Response) error {
		_, _ = io.Copy(io.Discard, answer.Body)
		f.held <- struct{}{}
		<-answer.Request.Context().Done()
		return answer.Request.Context().Err()
	}))
}

// clicks counts those of a link on every node.
func (f *front) clicks(code string) int64 {
	for _, node := range f.nodes {
		node.link(code) // A node stores its clicks before it reads.
	}
	return f.link(code).Clicks
}
