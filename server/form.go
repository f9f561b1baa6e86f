package server

import (
	"bytes"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"regexp"
	"strings"

	"shorten/internal/api"
	"shorten/store"
)

func parseMultipart(contentType string, body []byte, f *api.Fields) error {
	_, parameters, _ := mime.ParseMediaType(contentType)
	parts := multipart.NewReader(bytes.NewReader(body), parameters["boundary"])
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF is a form that was cut short.
			return nil
		}
		var value []byte
		if err == nil {
			value, err = io.ReadAll(part)
		}
		if err != nil {
			return store.Invalidf("the multipart form is malformed")
		}
		if err := f.SetText(part.FormName(), string(value)); err != nil {
			return err
		}
	}
}

// parseForm reads a form whose URL may not be percent-encoded, since curl --data does not
// encode. Ordinary parsing would silently cut such a URL at an ampersand.
func parseForm(body string, f *api.Fields) error {
	for body != "" {
		pair, rest, _ := strings.Cut(body, "&")
		name, value, _ := strings.Cut(pair, "=")
		var err error
		switch {
		case pair == "":
			body = rest
			continue
		case strings.ContainsAny(name, "/:."):
			return store.Invalidf("the body must name its fields, as in url=%.80q", body)
		case name == "url" && strings.ContainsAny(value, "/:?"):
			if value, rest, err = cutTypedURL(body[len("url="):], f); err != nil {
				return err
			}
		default:
			if value, err = url.QueryUnescape(value); err != nil {
				return store.Invalidf("the field %.60q holds a %% that starts no escape; send it with --data-urlencode", name)
			}
		}
		if err := f.SetText(name, value); err != nil {
			return err
		}
		body = rest
	}
	return nil
}

var nextField = regexp.MustCompile(`^&([A-Za-z_][\w.\[\]-]*)=`)

// cutTypedURL finds the end of a URL that was sent as typed.
func cutTypedURL(text string, f *api.Fields) (typed, rest string, err error) {
	query := strings.IndexAny(text, "?#")
	for i := range len(text) {
		if text[i] != '&' {
			continue
		}
		if query < 0 || i < query {
			if nextField.MatchString(text[i:]) {
				return text[:i], text[i+1:], nil
			}
			continue
		}
		const longestName = 40 // No field has a longer name.
		if name, _, ok := strings.Cut(text[i+1:min(i+1+longestName, len(text))], "="); ok && f.Knows(name) {
			return "", "", store.Invalid("url", "&%s= may be part of the URL or a field of its own; "+
				"send the URL with curl --data-urlencode, and any field with a --data of its own", name)
		}
	}
	return text, "", nil
}
