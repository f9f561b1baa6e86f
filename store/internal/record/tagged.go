package record

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
)

// A Field is one well-formed tagged field, in the wire format of protocol buffers.
// In that format a field that is not set takes no room, and a reader can step
// over a field that it does not know.
type Field struct {
	Tag   protowire.Number
	Kind  protowire.Type
	Bytes string // all of it, with the tag
}

// CutField splits off the first field. It reports false if that is malformed.
func CutField(fields string) (first Field, rest string, ok bool) {
	tag, kind, size := protowire.ConsumeField([]byte(fields))
	if size < 0 {
		return Field{}, "", false
	}
	return Field{tag, kind, fields[:size]}, fields[size:], true
}

// value returns a Reader of what follows the tag.
func (f Field) value() Reader {
	r := Reader{Rest: f.Bytes}
	r.Number()
	return r
}

// Text returns the value of a field whose Kind is BytesType, without copying it.
func (f Field) Text() string {
	r := f.value()
	return r.Text()
}

func (f Field) number() int64 {
	r := f.value()
	return r.Number()
}

// AppendTextField appends a field that Field.Text reads.
func AppendTextField(b []byte, tag protowire.Number, text string) []byte {
	return AppendText(protowire.AppendTag(b, tag, protowire.BytesType), text)
}

// A Codec stores the struct T as tagged fields. Each field of T names its tag, as
// in `record:"2"`, and is a string, a bool, an int or int64, or a pointer to such
// a struct, or a slice of strings or of such structs. No method allocates for a T
// that is empty.
type Codec[T any] struct{ layout layout }

// A layout has an entry for each field of a struct, in order.
type layout []fieldLayout

type fieldLayout struct {
	tag   protowire.Number
	kind  protowire.Type
	parts layout // of the struct that the field holds, if it holds one
}

// NewCodec panics if T cannot be stored, or uses a tag twice or one of the reserved ones.
func NewCodec[T any](reserved ...protowire.Number) Codec[T] {
	return Codec[T]{layoutOf(reflect.TypeFor[T](), reserved)}
}

func layoutOf(t reflect.Type, taken []protowire.Number) (fields layout) {
	for field := range t.Fields() {
		number, _ := strconv.Atoi(field.Tag.Get("record")) // Zero is no valid tag.
		entry := fieldLayout{tag: protowire.Number(number), kind: protowire.BytesType}
		if !entry.tag.IsValid() || slices.Contains(taken, entry.tag) {
			panic(fmt.Sprintf("%s.%s needs a record tag of its own", t, field.Name))
		}
		taken = append(taken, entry.tag)
		switch kind := field.Type.Kind(); {
		case kind == reflect.Bool, kind == reflect.Int, kind == reflect.Int64:
			entry.kind = protowire.VarintType
		case kind == reflect.String, field.Type == reflect.TypeFor[[]string]():
		case (kind == reflect.Pointer || kind == reflect.Slice) && field.Type.Elem().Kind() == reflect.Struct:
			entry.parts = layoutOf(field.Type.Elem(), nil)
		default:
			panic(fmt.Sprintf("%s.%s has a type that a record cannot hold", t, field.Name))
		}
		fields = append(fields, entry)
	}
	return fields
}

// IsEmpty reports whether Append would append nothing.
func (c Codec[T]) IsEmpty(value *T) bool {
	v := reflect.ValueOf(value).Elem()
	for i := range c.layout {
		if isSet(v.Field(i)) {
			return false
		}
	}
	return true
}

func isSet(v reflect.Value) bool {
	if v.Kind() == reflect.Slice {
		return v.Len() > 0
	}
	return !v.IsZero()
}

// Append appends the fields that are set.
func (c Codec[T]) Append(b []byte, value *T) []byte {
	if c.IsEmpty(value) {
		return b
	}
	// Reflection sees only a copy and a buffer of its own, so that the caller's stay on the stack.
	return append(b, c.layout.encode(reflect.ValueOf(*value))...)
}

func (l layout) encode(v reflect.Value) (b []byte) {
	for i, entry := range l {
		if field := v.Field(i); isSet(field) {
			b = entry.append(b, field)
		}
	}
	return b
}

func (f fieldLayout) append(b []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.Slice: // Each item is a field with the same tag.
		for i := range v.Len() {
			b = f.append(b, v.Index(i))
		}
		return b
	case reflect.Pointer, reflect.Struct:
		return AppendTextField(b, f.tag, string(f.parts.encode(reflect.Indirect(v))))
	case reflect.String:
		return AppendTextField(b, f.tag, v.String())
	case reflect.Bool:
		return AppendNumbers(protowire.AppendTag(b, f.tag, f.kind), 1)
	}
	return AppendNumbers(protowire.AppendTag(b, f.tag, f.kind), v.Int())
}

// Read returns what Append stored, which shares the text of fields. It also returns
// the fields that T does not have; those of an inner struct are dropped. It
// reports false if the fields are malformed.
func (c Codec[T]) Read(fields string) (value T, unknown string, ok bool) {
	if fields == "" {
		return value, "", true
	}
	decoded := new(T)
	rest, ok := c.layout.decode(reflect.ValueOf(decoded).Elem(), fields)
	return *decoded, string(rest), ok
}

func (l layout) decode(v reflect.Value, fields string) (unknown []byte, ok bool) {
	for fields != "" {
		var field Field
		if field, fields, ok = CutField(fields); !ok {
			return nil, false
		}
		i := slices.IndexFunc(l, func(entry fieldLayout) bool { return entry.tag == field.Tag && entry.kind == field.Kind })
		if i < 0 {
			unknown = append(unknown, field.Bytes...)
		} else if !l[i].read(v.Field(i), field) {
			return nil, false
		}
	}
	return unknown, true
}

func (f fieldLayout) read(v reflect.Value, field Field) bool {
	switch v.Kind() {
	case reflect.Slice:
		v.Grow(1)
		v.SetLen(v.Len() + 1)
		return f.read(v.Index(v.Len()-1), field)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return f.read(v.Elem(), field)
	case reflect.Struct:
		_, ok := f.parts.decode(v, field.Text())
		return ok
	case reflect.String:
		v.SetString(field.Text())
	case reflect.Bool:
		v.SetBool(field.number() != 0)
	default:
		v.SetInt(field.number())
	}
	return true
}

// Clone returns a copy that shares no memory with value.
func (c Codec[T]) Clone(value *T) T {
	clone, _, _ := c.Read(string(c.Append(nil, value))) // What Append wrote is well formed.
	return clone
}

// Size returns about how many bytes of memory value points to. It is never less
// than what Append appends.
func (c Codec[T]) Size(value *T) int {
	if c.IsEmpty(value) {
		return 0
	}
	return sizeOf(reflect.ValueOf(*value))
}

func sizeOf(v reflect.Value) int {
	const overhead = 24 // covers a value's header in memory, and its tag and length in a record
	size := overhead
	switch v.Kind() {
	case reflect.String:
		size += v.Len()
	case reflect.Pointer:
		size += sizeOf(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			size += sizeOf(v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			size += sizeOf(v.Field(i))
		}
	}
	return size
}
