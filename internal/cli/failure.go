package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"shorten/internal/api"
	"shorten/internal/service"
	"shorten/store"
	"shorten/store/bolt"
)

// A failure is what a command prints under --json when it fails: the API's problem, or
// one of the same shape if the API gave none.
type failure struct {
	Kind string `json:"kind"` // one word to branch on; docs/commands.md lists them
	*api.Problem
	subject
}

// A subject says which of a command's several inputs has failed.
type subject struct {
	Input string `json:"input,omitempty"` // the URL or the code, as it was given
	Line  int    `json:"line,omitempty"`  // of standard input
}

var (
	// errReported ends a command that has said already what failed.
	errReported = errors.New("failed")
	// errSomeFailed is the kind of failure whose result names the links or rows that failed.
	errSomeFailed = errors.New("some failed")
	// errNoData must never pass for store.ErrNotFound, or a script would take a wrong
	// path for a missing link.
	errNoData = errors.New("no data file")
	// errInterrupted stands for a signal, whatever error that has led to.
	errInterrupted = errors.New("interrupted")
)

// withKind returns an error with the message of err, which errors.Is also finds to be of a kind.
func withKind(kind, err error) error {
	return store.Refuse(errors.Join(kind, err), "%v", err)
}

// interruption words the error of a command that a signal has ended.
func interruption(err error) error {
	if errors.Is(err, context.Canceled) {
		return errInterrupted
	}
	return withKind(errInterrupted, err)
}

// fail says on standard error why a command, or one of its inputs, has failed.
func (a *app) fail(err error, about subject) {
	// The API advises a header, which is of no use on the command line.
	if problem, ok := errors.AsType[*api.Problem](err); ok && problem.Status == http.StatusUnauthorized && a.key == "" {
		err = api.Problemf(problem.Status, "this needs a key: run `shorten key add NAME` on the server, and give the key with --key or SHORTEN_KEY")
	}
	switch {
	case errors.Is(err, errReported):
	case a.json:
		f := failureOf(err)
		f.subject = about
		_ = printJSON(a.stderr, f) // There is nowhere left to report an error.
	case errors.Is(err, errSomeFailed): // The result has said it.
	case about.Line > 0:
		a.warn("line %d: %v", about.Line, err)
	default:
		a.warn("%v", err)
	}
}

func failureOf(err error) failure {
	// These are failures that no status of the API tells apart.
	for _, own := range []struct {
		err    error
		kind   string
		status int
	}{
		{errInterrupted, "interrupted", http.StatusServiceUnavailable},
		{api.ErrNoAnswer, "unreachable", http.StatusBadGateway},
		{bolt.ErrLocked, "in_use", http.StatusLocked},
		{errNoData, "no_data", http.StatusServiceUnavailable},
		{errSomeFailed, "some_failed", http.StatusUnprocessableEntity},
		{store.ErrUnsupported, "unsupported", http.StatusNotImplemented},
	} {
		if errors.Is(err, own.err) {
			return failure{Kind: own.kind, Problem: api.Problemf(own.status, "%v", err)}
		}
	}
	problem := api.Problemf(service.StatusOf(err), "%v", err)
	if answered, ok := errors.AsType[*api.Problem](err); ok {
		*problem = *answered
		problem.Detail = fmt.Sprint(err)
	}
	return failure{Kind: kindOf(problem.Status), Problem: problem}
}

func kindOf(status int) string {
	kind := map[int]string{
		http.StatusUnauthorized:       "unauthorized",
		http.StatusForbidden:          "forbidden",
		http.StatusNotFound:           "not_found",
		http.StatusMethodNotAllowed:   "unsupported",
		http.StatusConflict:           "conflict",
		http.StatusGone:               "gone",
		http.StatusTooManyRequests:    "rate_limited",
		http.StatusNotImplemented:     "unsupported",
		http.StatusServiceUnavailable: "unavailable",
	}[status]
	if status < http.StatusInternalServerError {
		return cmp.Or(kind, "invalid")
	}
	return cmp.Or(kind, "failed")
}
