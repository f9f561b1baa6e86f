package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"shorten/internal/api"
	"shorten/store"
)

// MaxBody is the size of a request that creates or changes one thing.
const MaxBody = 256 << 10

func invalid(format string, args ...any) error {
	return store.Refuse(store.ErrInvalid, format, args...)
}

// LimitBody refuses a body that declares more than limit bytes, and makes one
// fail that turns out to have more.
func LimitBody(w http.ResponseWriter, r *http.Request, limit int64) error {
	if r.ContentLength > limit {
		return tooLarge(limit)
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
	return invalid("the request's body did not arrive whole")
}

func readJSON(w http.ResponseWriter, r *http.Request, limit int64, value any) error {
	body, err := ReadBody(w, r, limit)
	if err != nil {
		return err
	}
	return decodeJSON(body, value)
}

func decodeJSON(body []byte, value any) error {
	if !utf8.Valid(body) { // The decoder would replace the bytes, silently.
		return invalid("the body is not valid UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(value)
	switch wrong, wrongType := errors.AsType[*json.UnmarshalTypeError](err); {
	case err == nil && len(bytes.TrimSpace(body[decoder.InputOffset():])) > 0:
		return invalid("the body goes on after its JSON")
	case err == nil || errors.Is(err, store.ErrInvalid):
		return err
	case wrongType && wrong.Field != "":
		return store.Invalid(wrong.Field, "%s cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	return invalid("the body is not the JSON that this route takes: %.200s", strings.TrimPrefix(err.Error(), "json: "))
}

// readFields reads a link from JSON or a form, whatever curl has called it.
func readFields(w http.ResponseWriter, r *http.Request) (f api.Fields, err error) {
	body, err := ReadBody(w, r, MaxBody)
	if err != nil {
		return f, err
	}
	switch kind := strings.ToLower(r.Header.Get("Content-Type")); {
	case strings.HasPrefix(kind, "multipart/"):
		err = parseMultipart(r.Header.Get("Content-Type"), body, &f)
	case strings.Contains(kind, "json") || bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")):
		err = decodeJSON(body, &f)
	default:
		err = parseForm(strings.TrimRight(string(body), "\r\n"), &f)
	}
	return f, err
}
