package cli

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"shorten/internal/api"
)

const (
	// probeEvery is how long a request may be silent before the server is asked whether it lives.
	probeEvery = 10 * time.Second
	// mostProbes is how many probes may go unanswered. They are counted, not timed, so that
	// a command that was itself suspended does not blame the server.
	mostProbes = 6
)

var errHung = errors.New("it has not answered a health check for a minute; if it recovers, it may still do what was asked")

// A watchdog is a transport that gives up on a server that has hung. A timeout could not
// tell that from long, silent work such as verify, so it probes /-/health meanwhile.
type watchdog struct {
	transport http.RoundTripper
	healthURL string
	interval  time.Duration
	gaveUp    atomic.Bool // so that a command with many requests waits only once
}

// watched puts a watchdog on the requests of a client.
func (a *app) watched(client *api.Client) *api.Client {
	w := &watchdog{transport: client.Transport, healthURL: strings.TrimRight(client.BaseURL, "/") + "/-/health", interval: probeEvery}
	if a.probeEvery > 0 {
		w.interval = a.probeEvery
	}
	client.Transport = w
	return client
}

func (w *watchdog) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	if w.gaveUp.Load() {
		cancel()
	}
	call := &watchedCall{watchdog: w, cancel: cancel}
	go call.watch(ctx)
	response, err := w.transport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		cancel()
		return nil, w.explain(err)
	}
	call.body = response.Body
	response.Body = call
	return response, nil
}

// explain replaces the error of a request that the watchdog has ended.
func (w *watchdog) explain(err error) error {
	if err != nil && !errors.Is(err, io.EOF) && w.gaveUp.Load() {
		return errHung
	}
	return err
}

// A watchedCall is one request, from its start until the body of its answer is closed.
type watchedCall struct {
	*watchdog
	cancel context.CancelFunc
	body   io.ReadCloser
	heard  atomic.Bool // whether the server has sent anything in this interval
}

func (c *watchedCall) watch(ctx context.Context) {
	for unanswered := 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(c.interval):
		}
		switch {
		case c.heard.Swap(false):
			unanswered = 0
		case unanswered < mostProbes:
			unanswered++
			go c.probe(ctx)
		default:
			c.gaveUp.Store(true)
			c.cancel()
		}
	}
}

// probe takes any answer for a sign of life, except a proxy's word that it has got none.
func (c *watchedCall) probe(ctx context.Context) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.healthURL, nil)
	if err != nil {
		return
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusBadGateway && response.StatusCode != http.StatusGatewayTimeout {
		c.heard.Store(true)
	}
}

func (c *watchedCall) Read(b []byte) (int, error) {
	n, err := c.body.Read(b)
	c.heard.Store(true)
	return n, c.explain(err)
}

func (c *watchedCall) Close() error {
	defer c.cancel()
	return c.body.Close()
}
