package server

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"shorten/internal/api"
	"shorten/store"
)

// parameters returns a request's query, and refuses what it does not know.
func parameters(r *http.Request, known ...string) (url.Values, error) {
	if r.URL.RawQuery == "" {
		return nil, nil
	}
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, store.Invalidf("the query is malformed: %v", err)
	}
	for name := range values {
		if !slices.Contains(known, name) {
			return nil, store.Invalidf("unknown parameter %.60q; this route takes [%s]", name, strings.Join(known, " "))
		}
	}
	return values, nil
}

// boolParameter reads a parameter that is true or false. One that is given with no value
// is true.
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
