package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"slices"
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

func parseMultipart(contentType string, body []byte, f *api.Fields) error {
	_, parameters, _ := mime.ParseMediaType(contentType)
	parts := multipart.NewReader(bytes.NewReader(body), parameters["boundary"])
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF is a form that was cut short.
			return nil
		}
		var value []byte
		if err == nil {
			value, err = io.ReadAll(part)
		}
		if err != nil {
			return invalid("the multipart form is malformed")
		}
		if err := f.SetText(part.FormName(), string(value)); err != nil {
			return err
		}
	}
}

// parseForm reads a form in which the URL may not be encoded, for curl --data
// does not encode. Ordinary parsing would cut it at an ampersand, silently.
func parseForm(body string, f *api.Fields) error {
	for body != "" {
		pair, rest, _ := strings.Cut(body, "&")
		name, value, _ := strings.Cut(pair, "=")
		var err error
		switch {
		case pair == "":
			body = rest
			continue
		case strings.ContainsAny(name, "/:."):
			return invalid("the body must name its fields, as in url=%.80q", body)
		case name == "url" && strings.ContainsAny(value, "/:?"):
			if value, rest, err = cutTypedURL(body[len("url="):], f); err != nil {
				return err
			}
		default:
			if value, err = url.QueryUnescape(value); err != nil {
				return invalid("the field %.60q holds a %% that starts no escape; send it with --data-urlencode", name)
			}
		}
		if err := f.SetText(name, value); err != nil {
			return err
		}
		body = rest
	}
	return nil
}

var nextField = regexp.MustCompile(`^&([A-Za-z_][\w.\[\]-]*)=`)

// cutTypedURL finds the end of a URL that was sent as typed.
func cutTypedURL(text string, f *api.Fields) (typed, rest string, err error) {
	query := strings.IndexAny(text, "?#")
	for i := range len(text) {
		if text[i] != '&' {
			continue
		}
		if query < 0 || i < query {
			if nextField.MatchString(text[i:]) {
				return text[:i], text[i+1:], nil
			}
			continue
		}
		const longestName = len("redirect_status=")
		if name, _, ok := strings.Cut(text[i+1:min(i+1+longestName, len(text))], "="); ok && f.Knows(name) {
			return "", "", store.Invalid("url", "&%s= may be part of the URL or a field of its own; "+
				"send the URL with curl --data-urlencode, and any field with a --data of its own", name)
		}
	}
	return text, "", nil
}

// parameters returns a request's query, and refuses what it does not know.
func parameters(r *http.Request, known ...string) (url.Values, error) {
	if r.URL.RawQuery == "" {
		return nil, nil
	}
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, invalid("the query is malformed: %v", err)
	}
	for name := range values {
		if !slices.Contains(known, name) {
			return nil, invalid("unknown parameter %.60q; this route takes [%s]", name, strings.Join(known, " "))
		}
	}
	return values, nil
}

func boolParameter(values url.Values, name string) (bool, error) {
	if values.Get(name) == "" {
		return values.Has(name), nil
	}
	value, err := api.ParseBool(values.Get(name))
	if err != nil {
		return false, store.Invalid(name, "%s must be true or false", name)
	}
	return value, nil
}
