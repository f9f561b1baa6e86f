package api

import (
	"fmt"
	"reflect"
	"strings"

	"shorten/store"
)

// An Extra is a field of store.Extras as forms, flags, history and CSV know it.
// They have no nesting, so each part of a struct is an Extra of its own, as card_title is.
type Extra struct {
	Name    string
	field   int // its index in store.Extras
	part    int // its index in the struct that the field points to, or whole
	request int // the index of the field with its name in Fields
}

const whole = -1

// flatExtras has the parts in place of their struct. settableExtras has both, the struct first.
var flatExtras, settableExtras = listExtras()

func listExtras() (flat, settable []Extra) {
	for field := range reflect.TypeFor[store.Extras]().Fields() {
		extra := newExtra(jsonName(field), field.Index[0], whole)
		settable = append(settable, extra)
		if field.Type.Kind() != reflect.Pointer {
			flat = append(flat, extra)
			continue
		}
		for part := range field.Type.Elem().Fields() {
			extra := newExtra(extra.Name+"_"+jsonName(part), extra.field, part.Index[0])
			flat, settable = append(flat, extra), append(settable, extra)
		}
	}
	return flat, settable
}

func newExtra(name string, field, part int) Extra {
	return Extra{Name: name, field: field, part: part, request: fieldIndex(name)}
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

// Extras lists every Extra. The caller must not change the list.
func Extras() []Extra { return flatExtras }

// Value returns what the field holds.
func (x Extra) Value(extras *store.Extras) reflect.Value {
	v := reflect.ValueOf(extras).Elem().Field(x.field)
	switch {
	case x.part == whole:
		return v
	case v.IsNil():
		return reflect.Zero(v.Type().Elem().Field(x.part).Type)
	}
	return v.Elem().Field(x.part)
}

// set replaces a struct rather than change it, since links may share it. An empty struct becomes nil.
func (x Extra) set(extras *store.Extras, value reflect.Value) {
	field := reflect.ValueOf(extras).Elem().Field(x.field)
	if x.part != whole {
		changed := reflect.New(field.Type().Elem())
		if !field.IsNil() {
			changed.Elem().Set(field.Elem())
		}
		changed.Elem().Field(x.part).Set(value)
		value = changed
	}
	field.Set(value)
	if field.Kind() == reflect.Pointer && !field.IsNil() && field.Elem().IsZero() {
		field.SetZero()
	}
}

// Text returns the field's value as SetText takes it. The items of a list are
// printed one a line, so a struct among them needs a String method.
func (x Extra) Text(extras *store.Extras) string {
	switch v := x.Value(extras); {
	case v.IsZero():
		return ""
	case v.Kind() == reflect.Bool:
		return "on"
	case v.Kind() == reflect.Slice:
		var lines []string
		for _, item := range v.Seq2() {
			lines = append(lines, fmt.Sprint(item))
		}
		return strings.Join(lines, "\n")
	default:
		return fmt.Sprint(v)
	}
}

// SetText sets the field as Fields.SetText would.
func (x Extra) SetText(extras *store.Extras, text string) error {
	var f Fields
	if err := f.SetText(x.Name, text); err != nil {
		return err
	}
	f.ApplyExtras(extras)
	return nil
}

// gives reports whether the request gives x. Every create asks this of every
// Extra, so it reads Given directly, which is far cheaper than Fields.field.
func (f *Fields) gives(x Extra) bool {
	const given = 0 // the index of Given in a Field
	return reflect.ValueOf(f).Elem().Field(x.request).Field(given).Bool()
}

// HasExtras reports whether the request gives any of the store.Extras.
func (f *Fields) HasExtras() bool {
	for _, x := range settableExtras {
		if f.gives(x) {
			return true
		}
	}
	return false
}

// ApplyExtras copies the given fields to those of the same name.
func (f *Fields) ApplyExtras(to *store.Extras) {
	for _, x := range settableExtras {
		if f.gives(x) {
			x.set(to, f.field(x.Name).value())
		}
	}
}

// ReplaceExtras gives the fields that are given the values of from.
func (f *Fields) ReplaceExtras(from *store.Extras) {
	for _, x := range settableExtras {
		if f.gives(x) {
			f.field(x.Name).value().Set(x.Value(from))
		}
	}
}
