package api

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"shorten/store"
)

// Fields are what a request says of a link. A create starts from an empty link,
// and a patch from the stored one. Each of the store.Extras has a field of the same
// name here, and so has each part of one; see Extra.
type Fields struct {
	URL             Field[string]        `json:"url,omitzero"`
	Slug            Field[string]        `json:"slug,omitzero"`
	Aliases         Field[[]string]      `json:"aliases,omitzero"`
	AddAliases      Field[[]string]      `json:"add_aliases,omitzero"`
	RemoveAliases   Field[[]string]      `json:"remove_aliases,omitzero"`
	Domain          Field[string]        `json:"domain,omitzero"`
	Title           Field[string]        `json:"title,omitzero"`
	Tags            Field[[]string]      `json:"tags,omitzero"`
	AddTags         Field[[]string]      `json:"add_tags,omitzero"`
	RemoveTags      Field[[]string]      `json:"remove_tags,omitzero"`
	StartsAt        Field[string]        `json:"starts_at,omitzero"`
	ExpiresAt       Field[string]        `json:"expires_at,omitzero"`
	MaxClicks       Field[int64]         `json:"max_clicks,omitzero"`
	Password        Field[string]        `json:"password,omitzero"`
	RedirectStatus  Field[int]           `json:"redirect_status,omitzero"`
	ForwardQuery    Field[bool]          `json:"forward_query,omitzero"`
	ForwardPath     Field[bool]          `json:"forward_path,omitzero"`
	Rules           Field[[]store.Rule]  `json:"rules,omitzero"`
	Split           Field[[]store.Split] `json:"split,omitzero"`
	Template        Field[bool]          `json:"template,omitzero"`
	Card            Field[*store.Card]   `json:"card,omitzero"`
	CardTitle       Field[string]        `json:"card_title,omitzero"`
	CardDescription Field[string]        `json:"card_description,omitzero"`
	CardImage       Field[string]        `json:"card_image,omitzero"`
	FallbackURL     Field[string]        `json:"fallback_url,omitzero"`
	Owner           Field[string]        `json:"owner,omitzero"`
	Reuse           Field[bool]          `json:"reuse,omitzero"`
}

// settable is a *Field of any type.
type settable interface {
	IsZero() bool
	value() reflect.Value
	setJSON(name string, value []byte) error
	setText(name, value string) error
}

// fieldNames has the JSON names of Fields in order, and fieldIndexes their places by name.
var fieldNames, fieldIndexes = listFields()

func listFields() (names []string, indexes map[string]int) {
	indexes = map[string]int{}
	for field := range reflect.TypeFor[Fields]().Fields() {
		names = append(names, jsonName(field))
		indexes[jsonName(field)] = field.Index[0]
	}
	return names, indexes
}

// fieldIndex panics for a name that Fields lacks.
func fieldIndex(name string) int {
	index, known := fieldIndexes[name]
	if !known {
		panic("api.Fields has no field " + name)
	}
	return index
}

func (f *Fields) field(name string) settable {
	return reflect.ValueOf(f).Elem().Field(fieldIndex(name)).Addr().Interface().(settable)
}

// Knows reports whether name is a field.
func (f *Fields) Knows(name string) bool {
	_, known := fieldIndexes[name]
	return known
}

func unknownField(name string) error {
	return store.Invalidf("unknown field %.60q; the fields are %s", name, strings.Join(fieldNames, ", "))
}

// UnmarshalJSON refuses unknown fields and wrong types by name.
func (f *Fields) UnmarshalJSON(data []byte) error {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(data, &members); err != nil {
		return store.Invalidf("a link must be a JSON object")
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if !f.Knows(name) {
			return unknownField(name)
		}
		if err := f.field(name).setJSON(name, members[name]); err != nil {
			return err
		}
	}
	return nil
}

// SetText sets a field from a form or a flag. Empty text clears it. A list may
// be set many times, and has commas between its items, or lines between rules and splits.
func (f *Fields) SetText(name, text string) error {
	if !f.Knows(name) {
		return unknownField(name)
	}
	if !utf8.ValidString(text) {
		return store.Invalid(name, "%s is not valid UTF-8", name)
	}
	return f.field(name).setText(name, text)
}
