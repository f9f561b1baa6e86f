package web

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"shorten/internal/api"
)

// A form is what was typed, and what is wrong with it.
type form struct {
	Action  string
	Values  url.Values
	fields  []string // those that the page shows
	problem *api.Problem
}

func (c *call) form(values url.Values, err error, fields ...string) form {
	f := form{Values: values, fields: fields}
	if err != nil {
		f.problem = c.problem(err)
	}
	return f
}

func (f form) status() int {
	if f.problem != nil {
		return f.problem.Status
	}
	return http.StatusOK
}

// Failed reports whether the form was refused.
func (f form) Failed() bool { return f.problem != nil }

// Has reports whether the form shows a field.
func (f form) Has(name string) bool { return slices.Contains(f.fields, name) }

// Alert returns the problem that no field shows.
func (f form) Alert() string {
	if f.problem == nil || f.Has(f.problem.Field) {
		return ""
	}
	return f.problem.Detail
}

// Uses reports whether any of the fields is filled in or at fault, so that they must not be collapsed.
func (f form) Uses(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		field := f.Field(name, "", "")
		return field.Value != "" || field.Error != ""
	})
}

// A field is one input of a form.
type field struct {
	Name, Label, Hint, Value, Error string
	Type, Placeholder               string
}

// Field returns a text input.
func (f form) Field(name, label, hint string) field {
	in := field{Name: name, Label: label, Hint: hint, Value: f.Values.Get(name), Type: "text"}
	if f.problem != nil && f.problem.Field == name {
		in.Error = f.problem.Detail
	}
	if name == "starts_at" || name == "expires_at" || name == "max_clicks" {
		in.Error = strings.NewReplacer("starts_at", "the start", "expires_at", "the expiry", "max_clicks", "the limit").Replace(in.Error)
	}
	return in
}

// As returns the field with another type of input.
func (f field) As(inputType string) field {
	f.Type = inputType
	return f
}

// Like returns the field with an example.
func (f field) Like(example string) field {
	f.Placeholder = example
	return f
}
