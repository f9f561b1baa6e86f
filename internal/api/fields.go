package api

import (
	"encoding/json"
	"maps"
	"slices"
	"unicode/utf8"

	"shorten/store"
)

// Fields are what a request says of a link. A create starts from an empty link,
// and a patch from the stored one.
type Fields struct {
	URL            Field[string]       `json:"url,omitzero"`
	Slug           Field[string]       `json:"slug,omitzero"`
	Aliases        Field[[]string]     `json:"aliases,omitzero"`
	AddAliases     Field[[]string]     `json:"add_aliases,omitzero"`
	RemoveAliases  Field[[]string]     `json:"remove_aliases,omitzero"`
	Domain         Field[string]       `json:"domain,omitzero"`
	Title          Field[string]       `json:"title,omitzero"`
	Tags           Field[[]string]     `json:"tags,omitzero"`
	AddTags        Field[[]string]     `json:"add_tags,omitzero"`
	RemoveTags     Field[[]string]     `json:"remove_tags,omitzero"`
	StartsAt       Field[string]       `json:"starts_at,omitzero"`
	ExpiresAt      Field[string]       `json:"expires_at,omitzero"`
	MaxClicks      Field[int64]        `json:"max_clicks,omitzero"`
	Password       Field[string]       `json:"password,omitzero"`
	RedirectStatus Field[int]          `json:"redirect_status,omitzero"`
	ForwardQuery   Field[bool]         `json:"forward_query,omitzero"`
	ForwardPath    Field[bool]         `json:"forward_path,omitzero"`
	Rules          Field[[]store.Rule] `json:"rules,omitzero"`
	Reuse          Field[bool]         `json:"reuse,omitzero"`
}

const fieldNames = "url, slug, aliases, add_aliases, remove_aliases, domain, title, tags, add_tags, remove_tags, starts_at, expires_at, " +
	"max_clicks, password, redirect_status, forward_query, forward_path, rules, reuse"

type settable interface {
	setJSON(name string, value []byte) error
	setText(name, value string) error
}

func (f *Fields) field(name string) settable {
	switch name {
	case "url":
		return &f.URL
	case "slug":
		return &f.Slug
	case "aliases":
		return &f.Aliases
	case "add_aliases":
		return &f.AddAliases
	case "remove_aliases":
		return &f.RemoveAliases
	case "domain":
		return &f.Domain
	case "title":
		return &f.Title
	case "tags":
		return &f.Tags
	case "add_tags":
		return &f.AddTags
	case "remove_tags":
		return &f.RemoveTags
	case "starts_at":
		return &f.StartsAt
	case "expires_at":
		return &f.ExpiresAt
	case "max_clicks":
		return &f.MaxClicks
	case "password":
		return &f.Password
	case "redirect_status":
		return &f.RedirectStatus
	case "forward_query":
		return &f.ForwardQuery
	case "forward_path":
		return &f.ForwardPath
	case "rules":
		return &f.Rules
	case "reuse":
		return &f.Reuse
	}
	return nil
}

// Knows reports whether name is a field.
func (f *Fields) Knows(name string) bool { return f.field(name) != nil }

func unknownField(name string) error {
	return store.Refuse(store.ErrInvalid, "unknown field %.60q; the fields are %s", name, fieldNames)
}

// UnmarshalJSON refuses unknown fields and wrong types by name.
func (f *Fields) UnmarshalJSON(data []byte) error {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(data, &members); err != nil {
		return store.Refuse(store.ErrInvalid, "a link must be a JSON object")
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
// be set many times, and has commas between its items, or lines between rules.
func (f *Fields) SetText(name, text string) error {
	if !f.Knows(name) {
		return unknownField(name)
	}
	if !utf8.ValidString(text) {
		return store.Invalid(name, "%s is not valid UTF-8", name)
	}
	return f.field(name).setText(name, text)
}
