package server

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/acme"
	"golang.org/x/crypto/acme/autocert"
)

// An authorityTransport carries all requests to the certificate authority, for first
// orders and renewals alike. After a refusal it holds further orders back. It also logs
// the failures of challenges and renewals, which autocert does not report.
type authorityTransport struct {
	log     *slog.Logger
	cache   autocert.Cache // keeps each host's backoff, for restarts and other nodes
	started time.Time
	saving  sync.Mutex
}

// allHosts stands for the host of a request that is not an order.
const allHosts = "*"

func (a *authorityTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	host := orderedHost(r)
	if err := a.checkBackoff(r.Context(), host); err != nil {
		a.log.Warn("no certificate is ordered yet", "reason", err)
		if r.Body != nil {
			r.Body.Close()
		}
		return nil, err
	}
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		a.log.Warn("the certificate authority cannot be reached", "error", err)
		return nil, err
	}
	defer response.Body.Close()
	const largestAnswer = 1 << 20
	body, err := io.ReadAll(io.LimitReader(response.Body, largestAnswer))
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))

	var answer authorityAnswer
	_ = json.Unmarshal(body, &answer) // A certificate is no JSON, nor is a gateway's error page.
	if reason := answer.refusal(response); reason != "" {
		a.log.Warn("the certificate authority refuses", "reason", reason)
	}
	now := time.Now()
	wait := requestedWait(response, now)
	switch {
	case wait > 0:
		a.update(r.Context(), host, func(b *backoff) { b.RetryAfter = now.Add(wait) })
	case answer.Identifier.Value != "" && answer.Status == acme.StatusInvalid:
		a.update(r.Context(), answer.Identifier.Value, func(b *backoff) { b.fail(r.URL.String(), now) })
	case answer.Identifier.Value != "" && answer.Status == acme.StatusValid:
		a.update(r.Context(), answer.Identifier.Value, (*backoff).succeed)
	}
	return response, nil
}

// checkBackoff returns an error if it is too early for another request about a host.
func (a *authorityTransport) checkBackoff(ctx context.Context, host string) error {
	b, err := a.load(ctx, host)
	if err != nil {
		return err
	}
	now := time.Now()
	if now.Before(b.RetryAfter) {
		return fmt.Errorf("the authority has asked for a pause until %s", b.RetryAfter.Format(time.RFC3339))
	}
	if next := b.nextOrder(a.started); now.Before(next) {
		return fmt.Errorf("the authority could not validate %s, so the next order waits until %s; check its DNS record and ports 80 and 443",
			host, next.Format(time.RFC3339))
	}
	return nil
}

func backoffName(host string) string { return host + "+backoff" }

func (a *authorityTransport) load(ctx context.Context, host string) (b backoff, err error) {
	data, err := a.cache.Get(ctx, backoffName(host))
	if errors.Is(err, autocert.ErrCacheMiss) {
		return b, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &b)
	}
	return b, err
}

// update changes a host's stored backoff. It only logs a failure.
func (a *authorityTransport) update(ctx context.Context, host string, change func(*backoff)) {
	a.saving.Lock()
	defer a.saving.Unlock()
	b, err := a.load(ctx, host)
	if err == nil {
		change(&b)
		data, _ := json.Marshal(b) // It holds only numbers, text and times.
		err = a.cache.Put(ctx, backoffName(host), data)
	}
	if err != nil {
		a.log.Warn("the certificate authority's answer could not be remembered", "error", err)
	}
}

// orderedHost returns the host in a new order (RFC 8555, section 7.4), or allHosts.
func orderedHost(r *http.Request) string {
	if r.GetBody == nil {
		return allHosts
	}
	body, err := r.GetBody()
	if err != nil {
		return allHosts
	}
	defer body.Close()
	// Whatever fails to decode is no order, and leaves no identifiers.
	var signed struct{ Payload string }
	var order struct{ Identifiers []struct{ Value string } }
	_ = json.NewDecoder(body).Decode(&signed)
	payload, _ := base64.RawURLEncoding.DecodeString(signed.Payload)
	_ = json.Unmarshal(payload, &order)
	if len(order.Identifiers) == 0 {
		return allHosts
	}
	return order.Identifiers[0].Value
}

// An authorityAnswer is an ACME problem or an authorization, or else is empty.
type authorityAnswer struct {
	Type, Detail string
	Status       any // a number in a problem, and a word in an authorization
	Identifier   struct{ Value string }
	Challenges   []struct{ Error struct{ Detail string } }
}

// refusal returns the reason why a request or a challenge has failed, if one has.
func (a authorityAnswer) refusal(response *http.Response) string {
	reason := a.Detail
	for _, challenge := range a.Challenges {
		reason += challenge.Error.Detail
	}
	switch {
	case strings.HasSuffix(a.Type, ":badNonce"): // Routine, and tried again at once.
		return ""
	case reason == "" && response.StatusCode >= http.StatusBadRequest:
		return response.Status
	}
	return reason
}
