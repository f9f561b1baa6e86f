package hook

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"

	"shorten/internal/api"
)

const (
	requestTimeout = 15 * time.Second
	// maxAnswer is how much of an answer is read, which lets its connection be used again.
	maxAnswer = 64 << 10
)

// newClient returns a client that follows no redirect. An admin has chosen the address,
// so it may be a private one, but whoever answers there may not choose another.
func newClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxResponseHeaderBytes = maxAnswer
	return &http.Client{
		Transport:     transport,
		Timeout:       requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// A result is what came of an attempt.
type result struct {
	api.Delivery
	retryAfter time.Duration // as the receiver asks
}

// attempt sends an event once.
func (m *Manager) attempt(ctx context.Context, h *Hook, e Event) result {
	r := result{Delivery: api.Delivery{EventID: e.ID, Type: e.Type, At: m.Now().UTC().Truncate(time.Second), Attempt: e.Failures + 1}}
	event, err := m.Describe(ctx, e)
	if err != nil {
		m.logFailure(ctx, err)
		r.Error = "the server could not read the event's data; its log says why"
		return r
	}
	response, err := m.post(ctx, h, e.ID, event)
	if err != nil {
		r.Error = explain(err)
		return r
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswer) // The status alone decides.
	r.Status = response.StatusCode
	if r.Status/100 == 2 {
		return r
	}
	r.Error = strings.TrimSpace(fmt.Sprint("the receiver answered ", r.Status, " ", http.StatusText(r.Status)))
	if r.Status/100 == 3 {
		r.Error += ", and redirects are not followed"
	}
	r.retryAfter = parseRetryAfter(response.Header.Get("Retry-After"), m.Now())
	return r
}

func (m *Manager) post(ctx context.Context, h *Hook, id string, event api.Event) (*http.Response, error) {
	body, mediaType, err := encode(h.Format, event)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if h.Format == api.FormatDiscord {
		// Without this, Discord reports success for a message that it has not saved.
		query := request.URL.Query()
		query.Set("wait", "true")
		request.URL.RawQuery = query.Encode()
	}
	request.Header.Set("Content-Type", mediaType)
	request.Header.Set("User-Agent", m.UserAgent)
	sign(request.Header, h.Key, id, m.Now(), body)
	return m.client.Do(request)
}

// explain names the kind of a failure in words of our own. The error's text may hold
// the secret address, or whatever the receiver has sent.
func explain(err error) string {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "the receiver's name could not be resolved"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "the receiver's certificate is not valid"
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return fmt.Sprintf("the receiver did not answer within %v", requestTimeout)
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return "the connection failed: " + errno.Error()
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return "the receiver speaks plain HTTP, but its address starts with https://"
	}
	return "the receiver gave no valid answer"
}

func parseRetryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return date.Sub(now)
	}
	return 0
}
