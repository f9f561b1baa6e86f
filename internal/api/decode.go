package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"shorten/store"
)

// DecodeJSON decodes a body that must be one value with no unknown field.
func DecodeJSON(body []byte, value any) error {
	if !utf8.Valid(body) { // The decoder would replace the bytes, silently.
		return store.Invalidf("the body is not valid UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(value)
	wrong, wrongType := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case err == nil && len(bytes.TrimSpace(body[decoder.InputOffset():])) > 0:
		return store.Invalidf("the body goes on after its JSON")
	case err == nil || errors.Is(err, store.ErrInvalid):
		return err
	case wrongType && wrong.Field != "":
		return store.Invalid(wrong.Field, "%s cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	return store.Invalidf("the body is not the JSON that this route takes: %.200s", strings.TrimPrefix(err.Error(), "json: "))
}
