package api

import (
	"fmt"
	"net/http"
)

// A Problem is an error in the format of RFC 9457.
type Problem struct {
	Title      string `json:"title"`
	Status     int    `json:"status"`
	Detail     string `json:"detail"`
	Field      string `json:"field,omitempty"`
	RetryAfter int    `json:"-"` // seconds; it travels as a header
	Advised
	Kind error `json:"-"` // the kind of the store.Refusal that it stands for, if any
}

func (p *Problem) Error() string { return p.Detail }

func (p *Problem) Unwrap() error { return p.Kind }

// Problemf returns a problem with the usual title of its status.
func Problemf(status int, format string, args ...any) *Problem {
	return &Problem{Title: http.StatusText(status), Status: status, Detail: fmt.Sprintf(format, args...)}
}
