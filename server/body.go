package server

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"

	"shorten/internal/api"
	"shorten/internal/service"
	"shorten/store"
)

// MaxBody is the largest body of a request that creates or changes one thing.
const MaxBody = 256 << 10

// LimitBody refuses a body that declares more than limit bytes. If the body turns out to
// be longer than that, reading it fails.
func LimitBody(w http.ResponseWriter, r *http.Request, limit int64) error {
	if r.ContentLength > limit {
		return service.TooLarge(limit)
	}
	r.Body = http.MaxBytesReader(w, r.Body, limit)
	return nil
}

// ReadBody returns a body of at most limit bytes, without a byte order mark.
func ReadBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	if err := LimitBody(w, r, limit); err != nil {
		return nil, err
	}
	body, err := io.ReadAll(r.Body)
	return bytes.TrimPrefix(body, []byte("\uFEFF")), unreadable(err)
}

// unreadable blames the client for a body that did not arrive.
func unreadable(err error) error {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); err == nil || tooLarge {
		return err
	}
	return store.Invalidf("the request's body did not arrive whole")
}

func readJSON(w http.ResponseWriter, r *http.Request, limit int64, value any) error {
	body, err := ReadBody(w, r, limit)
	if err != nil {
		return err
	}
	return api.DecodeJSON(body, value)
}

// readFields reads a link's fields from JSON or a form. It recognises JSON by its content
// too, since curl labels every body as a form by default.
func readFields(w http.ResponseWriter, r *http.Request) (f api.Fields, err error) {
	body, err := ReadBody(w, r, MaxBody)
	if err != nil {
		return f, err
	}
	kind := strings.ToLower(r.Header.Get("Content-Type"))
	switch {
	case strings.HasPrefix(kind, "multipart/"):
		err = parseMultipart(r.Header.Get("Content-Type"), body, &f)
	case strings.Contains(kind, "json") || bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")):
		err = api.DecodeJSON(body, &f)
	default:
		err = parseForm(strings.TrimRight(string(body), "\r\n"), &f)
	}
	return f, err
}
