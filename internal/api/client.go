package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"shorten/store"
)

// ErrNoAnswer is the kind of error for a server that cannot be reached or has broken off
// its answer, and for an answer from something else, such as a proxy.
var ErrNoAnswer = errors.New("no answer from the server")

// A Client calls the API.
type Client struct {
	BaseURL   string
	Key       string
	Transport http.RoundTripper
}

// A Request is one call. Its path starts below /api/v1.
type Request struct {
	Method, Path string
	Query        url.Values
	Body         any // an io.Reader is sent as it is, all else as JSON
	Size         int64
	Accept       string
}

// On returns a request about one link. below is empty, or starts with a slash.
func (r Ref) On(method, below string) Request {
	return Request{Method: method, Path: "/links/" + Segment(r.Code) + below, Query: values("domain", r.Domain)}
}

// Segment escapes text as one part of a path.
func Segment(text string) string {
	if strings.Trim(text, ".") == "" {
		return strings.Repeat("%2E", len(text))
	}
	return url.PathEscape(text)
}

// An Answer is the body of a successful response. It must be closed.
type Answer struct {
	io.ReadCloser
	Size int64 // -1 if it is not known
}

// Read fails with ErrNoAnswer if the answer breaks off.
func (a *Answer) Read(b []byte) (int, error) {
	n, err := a.ReadCloser.Read(b)
	if err == nil || err == io.EOF {
		return n, err
	}
	return n, store.Refuse(errors.Join(ErrNoAnswer, err), "%v", err)
}

// Open sends a request and returns the body of its answer. A refusal is a *Problem.
func (c *Client) Open(ctx context.Context, r Request) (*Answer, error) {
	body, raw := r.Body.(io.Reader)
	if !raw && r.Body != nil {
		text, err := json.Marshal(r.Body)
		if err != nil {
			return nil, err
		}
		body = bytes.NewReader(text)
		r.Size = int64(len(text))
	}
	address := strings.TrimRight(c.BaseURL, "/") + "/api/v1" + r.Path
	if query := r.Query.Encode(); query != "" {
		address += "?" + query
	}
	request, err := http.NewRequestWithContext(ctx, r.Method, address, body)
	if err != nil {
		return nil, err
	}
	request.ContentLength = r.Size
	for name, value := range map[string]string{
		"Authorization": when(c.Key != "", "Bearer "+c.Key),
		"Content-Type":  when(body != nil && !raw, "application/json"),
		"Accept":        r.Accept,
	} {
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	// No redirect is followed: it could take the key elsewhere.
	response, err := c.Transport.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoAnswer, err)
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return &Answer{response.Body, response.ContentLength}, nil
	}
	defer response.Body.Close()
	var problem Problem
	err = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&problem)
	if err != nil || problem.Detail == "" || problem.Status != response.StatusCode {
		return nil, store.Refuse(ErrNoAnswer, "%s answers %s; is that the base URL of a shorten server?", c.BaseURL, response.Status)
	}
	if problem.Status == http.StatusNotFound && strings.HasPrefix(problem.Detail, "the API has no route") {
		problem.Detail += "; the server may be older than this command, and need a restart or an upgrade"
		problem.Kind = store.ErrUnsupported
	}
	return nil, &problem
}

// Do sends a request and decodes its answer into result, unless that is nil.
func (c *Client) Do(ctx context.Context, r Request, result any) error {
	body, err := c.Open(ctx, r)
	if err != nil {
		return err
	}
	text, err := io.ReadAll(body)
	err = errors.Join(err, body.Close())
	if err != nil || result == nil {
		return err
	}
	if json.Unmarshal(text, result) != nil {
		return store.Refuse(ErrNoAnswer, "%s answers no JSON; is that the base URL of a shorten server?", c.BaseURL)
	}
	return nil
}
