package store

import (
	"errors"
	"fmt"
)

// The kinds of failure that callers tell apart, with errors.Is.
var (
	ErrInvalid     = errors.New("invalid")
	ErrNotFound    = errors.New("not found")
	ErrConflict    = errors.New("conflict")
	ErrStale       = errors.New("stale") // the link is not the version that the caller saw
	ErrGone        = errors.New("gone")
	ErrFull        = errors.New("the disk is full")
	ErrDamaged     = errors.New("the data is damaged")
	ErrUnavailable = errors.New("the database is unavailable")
	ErrUnsupported = errors.New("not supported")
)

// ErrUnconfirmed is an ErrUnavailable for a code that did not exist when the database last
// answered. The code is probably still unknown, but that cannot be checked.
var ErrUnconfirmed = fmt.Errorf("%w", ErrUnavailable)

// ErrLoop is the ErrInvalid of a destination that is one of our own short links.
var ErrLoop = fmt.Errorf("%w", ErrInvalid)

// A Refusal is a failure of some Kind, worded for the person who asked.
type Refusal struct {
	Kind   error
	Field  string // the API's name of the field at fault, if there is one
	Reason string
}

func (r *Refusal) Error() string { return r.Reason }
func (r *Refusal) Unwrap() error { return r.Kind }

// Refuse returns a Refusal that concerns no single field.
func Refuse(kind error, format string, args ...any) error {
	return &Refusal{Kind: kind, Reason: fmt.Sprintf(format, args...)}
}

// Invalidf returns an ErrInvalid that concerns no single field.
func Invalidf(format string, args ...any) error {
	return Refuse(ErrInvalid, format, args...)
}

// Invalid returns an ErrInvalid that blames the value of a field.
func Invalid(field, format string, args ...any) error {
	return &Refusal{Kind: ErrInvalid, Field: field, Reason: fmt.Sprintf(format, args...)}
}

// A Clash is an existing link that stands in the way of a write.
type Clash struct {
	Holder Link
	Code   string // the code that it holds; empty if the new link Repeats it
}

func (c *Clash) Error() string {
	if c.Holder.Deleted {
		return fmt.Sprintf("the slug %q is taken by a deleted link", c.Code)
	}
	return fmt.Sprintf("the slug %q is taken", c.Code)
}

func (c *Clash) Unwrap() error { return ErrConflict }

// Damagedf returns an ErrDamaged that says what is wrong with the data.
func Damagedf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}
