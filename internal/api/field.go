package api

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"shorten/store"
)

// A Field is left out, null, or a value.
type Field[T any] struct {
	Given bool
	Null  bool // the field is to be cleared; Value is zero
	Value T
}

// Set returns a field with a value.
func Set[T any](value T) Field[T] { return Field[T]{Given: true, Value: value} }

// Null returns a field that clears.
func Null[T any]() Field[T] { return Field[T]{Given: true, Null: true} }

// IsZero leaves a field that is not given out of JSON.
func (f Field[T]) IsZero() bool { return !f.Given }

// HasValue reports whether the field is given and not null.
func (f Field[T]) HasValue() bool { return f.Given && !f.Null }

// Apply copies a given field to where it is kept.
func (f Field[T]) Apply(to *T) {
	if f.Given {
		*to = f.Value
	}
}

// MarshalJSON implements json.Marshaler.
func (f Field[T]) MarshalJSON() ([]byte, error) {
	if f.Null {
		return []byte("null"), nil
	}
	return json.Marshal(f.Value)
}

func (f *Field[T]) value() reflect.Value { return reflect.ValueOf(&f.Value).Elem() }

func (f *Field[T]) setJSON(name string, value []byte) error {
	*f = Field[T]{Given: true, Null: string(value) == "null"}
	return decodeField(name, value, &f.Value)
}

// decodeField reads JSON into a pointer to a field's value. Like parseField it is not
// generic, which spares every importing package a copy for each type.
func decodeField(name string, value []byte, into any) error {
	if length(value) > store.MaxAliases { // No list may be longer.
		return store.Invalid(name, "the list of %s is too long", name)
	}
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err == nil {
		return nil
	}
	if unknown, ok := strings.CutPrefix(err.Error(), "json: unknown field"); ok {
		holder := "the " + name
		if name == "rules" {
			holder = "a rule"
		}
		return store.Invalid(name, "%s has the unknown field%.60s", holder, unknown)
	}
	return store.Invalid(name, "%s must be %s", name, kindOf(into))
}

// asJSONList returns typed text that is a JSON list, or one item of it, as a list.
func asJSONList(text string) ([]byte, bool) {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "{") {
		text = "[" + text + "]"
	}
	return []byte(text), strings.HasPrefix(text, "[")
}

// length counts the items of a JSON list without decoding them, which could take
// a hundred times the memory of their text.
func length(list []byte) int {
	var items []skipped
	if bytes.HasPrefix(list, []byte("[")) {
		_ = json.Unmarshal(list, &items) // Decoding will report it.
	}
	return len(items)
}

type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }

// kindOf says what a pointer to a field's value can take.
func kindOf(pointer any) string {
	switch pointer.(type) {
	case *bool:
		return "true or false"
	case *int, *int64:
		return "a whole number"
	case *[]string:
		return "a list of strings"
	case *[]store.Rule:
		return `a list of rules such as {"os": ["ios"], "url": "https://example.com"}`
	case *[]store.Split:
		return `a list such as [{"url": "https://example.com/b", "percent": 30}]`
	case **store.Card:
		return "a JSON object with a title, a description or an image"
	}
	return "a string"
}

func (f *Field[T]) setText(name, text string) error {
	repeated := f.Given
	f.Given, f.Null = true, text == "" && (f.Null || !repeated)
	return parseField(name, text, f, repeated)
}

// parseField reads typed text into a field. A list grows each time that it is given.
func parseField(name, text string, f settable, repeated bool) (err error) {
	into := f.value().Addr().Interface()
	switch value := into.(type) {
	case *[]string:
		for item := range strings.SplitSeq(text, ",") {
			if strings.HasSuffix(name, "aliases") {
				item = unescapeCommas(item)
			}
			if item = strings.TrimSpace(item); item != "" {
				*value = append(*value, item)
			}
		}
		return nil
	case *[]store.Rule:
		rules, err := ParseRules(text)
		*value = append(*value, rules...)
		return err
	case *[]store.Split:
		splits, err := parseSplit(text)
		*value = append(*value, splits...)
		return err
	case *string:
		*value = text
	case *bool:
		*value, err = ParseBool(text)
	case *int:
		*value, err = strconv.Atoi(strings.TrimSpace(text))
	case *int64:
		*value, err = strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	default:
		if text != "" {
			err = f.setJSON(name, []byte(text))
		}
	}
	switch {
	case repeated:
		return store.Invalid(name, "%s is given twice", name)
	case err != nil && text != "":
		return store.Invalid(name, "%s must be %s, not %.40q", name, kindOf(into), text)
	}
	return nil
}

// ParseBool also takes the "on" of a checkbox.
func ParseBool(text string) (bool, error) {
	if text == "on" || text == "off" {
		return text == "on", nil
	}
	return strconv.ParseBool(text)
}
