package service

import (
	"context"
	"errors"
	"math"
	"net/http"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

func tooMany(what string, wait time.Duration) *api.Problem {
	seconds := max(int(math.Ceil(wait.Seconds())), 1)
	p := api.Problemf(http.StatusTooManyRequests, "too many %s; try again in %d s", what, seconds)
	p.RetryAfter = seconds
	return p
}

// Problem is the one place that gives an error its status and its message. The details of
// a server fault go to the log, and not to the caller.
func (s *Service) Problem(err error) *api.Problem {
	if p, ok := errors.AsType[*api.Problem](err); ok {
		return p
	}
	if limit, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return TooLarge(limit.Limit)
	}
	p := api.Problemf(StatusOf(err), "%v", err)
	if refusal, ok := errors.AsType[*store.Refusal](err); ok {
		p.Field, p.Kind = refusal.Field, refusal.Kind
		return p
	}
	if _, ok := errors.AsType[*store.Clash](err); ok {
		p.Field = "slug"
		return p
	}
	if p.Status < http.StatusInternalServerError {
		return p
	}
	s.metrics.failures.Inc()
	if !errors.Is(err, context.Canceled) && s.limits.errorLog.Allow() {
		s.log.Error("a request failed", "error", err)
	}
	switch {
	case errors.Is(err, store.ErrFull):
		p.Detail = "the server's disk is full; nothing was stored"
	case errors.Is(err, store.ErrDamaged):
		p.Detail = "the server's data is damaged; its log says where"
	case p.Status == http.StatusServiceUnavailable:
		p.Detail, p.RetryAfter = "the server cannot reach its data; try again shortly", 2
	default:
		p.Detail = "the server failed; its log says why"
	}
	return p
}

// StatusOf returns the HTTP status that stands for the kind of an error.
func StatusOf(err error) int {
	for _, kind := range []struct {
		err    error
		status int
	}{
		{store.ErrInvalid, http.StatusBadRequest},
		{store.ErrNotFound, http.StatusNotFound},
		{store.ErrConflict, http.StatusConflict},
		{store.ErrStale, http.StatusPreconditionFailed},
		{store.ErrGone, http.StatusGone},
		{store.ErrUnsupported, http.StatusNotImplemented},
		{store.ErrFull, http.StatusInsufficientStorage},
		{store.ErrUnavailable, http.StatusServiceUnavailable},
		{context.Canceled, http.StatusServiceUnavailable},
	} {
		if errors.Is(err, kind.err) {
			return kind.status
		}
	}
	return http.StatusInternalServerError
}

// TooLarge returns the problem for a request whose body has more than limit bytes.
func TooLarge(limit int64) *api.Problem {
	size, unit := limit>>10, "KiB"
	for _, larger := range []string{"MiB", "GiB"} {
		if size >= 1<<10 {
			size, unit = size>>10, larger
		}
	}
	return api.Problemf(http.StatusRequestEntityTooLarge, "the request's body is larger than %d %s", size, unit)
}
