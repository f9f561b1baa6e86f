package yourls

import (
	"cmp"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"shorten/internal/api"
	"shorten/server"
)

// readParameters joins the query and the body. With an error it returns what
// it could read, so that the error comes in the format asked for.
func readParameters(w http.ResponseWriter, r *http.Request) (url.Values, error) {
	values := url.Values{}
	err := cmp.Or(addForm(values, r.URL.RawQuery), addBody(values, w, r))
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	_, isProblem := errors.AsType[*api.Problem](err)
	if err != nil && !tooLarge && !isProblem {
		err = api.Problemf(http.StatusBadRequest, "the query or form is cut short, or has a %% that starts no escape")
	}
	for name, list := range values {
		if len(slices.Compact(slices.Clone(list))) > 1 || !utf8.ValidString(list[0]) {
			err = cmp.Or[error](err, api.Problemf(http.StatusBadRequest, "the parameter %.20q has two values, or is not valid UTF-8", name))
		}
	}
	return values, err
}

// addForm keeps a semicolon as part of its value, as PHP does.
func addForm(values url.Values, form string) error {
	more, err := url.ParseQuery(strings.ReplaceAll(form, ";", "%3B"))
	for name, list := range more {
		values[name] = append(values[name], list...)
	}
	return err
}

func addBody(values url.Values, w http.ResponseWriter, r *http.Request) error {
	if err := server.LimitBody(w, r, server.MaxBody); err != nil {
		return err
	}
	kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if kind == "multipart/form-data" {
		return addParts(values, r)
	}
	body, err := io.ReadAll(r.Body)
	switch {
	case err != nil || len(body) == 0:
		return err
	case kind != "application/x-www-form-urlencoded":
		return api.Problemf(http.StatusBadRequest, "the body must be a form, URL-encoded or multipart")
	}
	return addForm(values, strings.TrimRight(string(body), "\r\n"))
}

func addParts(values url.Values, r *http.Request) error {
	parts, err := r.MultipartReader()
	if err != nil {
		return err
	}
	form, err := parts.ReadForm(server.MaxBody) // All of it fits, so nothing goes to disk.
	if err != nil {
		return err
	}
	if len(form.File) > 0 {
		return api.Problemf(http.StatusBadRequest, "the form holds a file; this server takes only URLs")
	}
	for name, list := range form.Value {
		values[name] = append(values[name], list...)
	}
	return nil
}
