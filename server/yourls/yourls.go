// Package yourls serves YOURLS's yourls-api.php by translating it into the operations of
// package service.
package yourls

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"shorten/internal/api"
	"shorten/internal/service"
	"shorten/server"
)

// The release of YOURLS whose API this follows, and that release's database version.
const (
	apiLevel      = "1.10.0"
	databaseLevel = "506"
)

// A translator answers YOURLS's actions with a server's operations.
type translator struct{ srv *server.Server }

// An action is one value of the parameter "action", with the parameters that it takes.
type action struct {
	run        func(context.Context, service.Caller, url.Values) (answer, error)
	parameters []string
}

// New returns the handler of /yourls-api.php.
func New(srv *server.Server) http.Handler { return translator{srv} }

func (t translator) action(name string) (action, bool) {
	a, ok := map[string]action{
		"shorturl":  {t.shorten, []string{"url", "keyword", "title"}},
		"expand":    {t.expand, []string{"shorturl"}},
		"url-stats": {t.linkStats, []string{"shorturl"}},
		"stats":     {t.stats, []string{"filter", "limit", "start"}},
		"db-stats":  {t.totals, nil},
		"version":   {version, []string{"db"}},
		"delete":    {t.delete, []string{"shorturl"}},
	}[name]
	return a, ok
}

func (t translator) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if server.AllowAnyOrigin(w, r, "GET, POST") {
		return
	}
	var result answer
	status := http.StatusOK
	values, err := readParameters(w, r)
	if err == nil {
		result, err = t.answer(w, r, values)
	}
	if err != nil {
		status, result = t.failure(w, err)
	}
	result.send(w, status, formatOf(values))
}

func (t translator) answer(w http.ResponseWriter, r *http.Request, values url.Values) (answer, error) {
	if r.Method != http.MethodGet && r.Method != http.MethodPost {
		w.Header().Set("Allow", "GET, POST")
		return answer{}, api.Problemf(http.StatusMethodNotAllowed, "this route takes GET, POST")
	}
	who, err := t.identify(r, values)
	if err != nil {
		return answer{}, err
	}
	if values.Get("format") == "jsonp" {
		return answer{}, api.Problemf(http.StatusBadRequest, "format must be xml, json or simple; in place of jsonp, any page may fetch json")
	}
	a, ok := t.action(values.Get("action"))
	if !ok {
		return answer{}, api.Problemf(http.StatusBadRequest, "action must be shorturl, expand, url-stats, stats, db-stats, version or delete")
	}
	// An unknown name is often the tail of a URL that was not encoded. "_" only defeats caches.
	known := append(a.parameters, "action", "format", "signature", "timestamp", "hash", "username", "password", "_")
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, name) {
			return answer{}, api.Problemf(http.StatusBadRequest, "the parameter %.60q is not supported here; if it is part of a URL, encode that", name)
		}
	}
	result, err := a.run(r.Context(), who, values)
	if err == nil && result.simple == "" && formatOf(values) == simpleFormat {
		err = api.Problemf(http.StatusBadRequest, "statistics need the format xml or json")
	}
	return result, err
}

// A codedError has one of the codes by which YOURLS says why a link was not made.
type codedError struct {
	error
	code string
}

func (e codedError) Unwrap() error { return e.error }

func (t translator) failure(w http.ResponseWriter, err error) (int, answer) {
	p := *t.srv.Problem(err)
	switch p.Status { // YOURLS has neither of these.
	case http.StatusUnauthorized:
		p.Status = http.StatusForbidden
	case http.StatusConflict:
		p.Status = http.StatusBadRequest
	}
	server.ProblemHeaders(w, &p)
	status := strconv.Itoa(p.Status)
	members := object{{"status", "fail"}, {"message", p.Detail}, {"errorCode", status}, {"statusCode", status}}
	if coded, ok := errors.AsType[codedError](err); ok {
		members = append(members, member{"code", coded.code})
	}
	return p.Status, answer{members, p.Detail}
}
