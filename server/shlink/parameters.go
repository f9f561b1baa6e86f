package shlink

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"shorten/internal/api"
	"shorten/server"
	"shorten/store"
)

// parameters are the values of a query or a body. Reading a value removes it, so that done
// can refuse those that nothing has read. The readers return no error: done reports the
// first.
type parameters struct {
	values url.Values
	err    error // the first error so far
}

// parseForm keeps a semicolon as part of its value, as PHP does.
func parseForm(form string) (*parameters, error) {
	values, err := url.ParseQuery(strings.ReplaceAll(form, ";", "%3B"))
	if err != nil {
		return nil, store.Invalidf("the query or form is malformed: %v", err)
	}
	return &parameters{values: values}, nil
}

// body reads JSON or a form, once all of the query is taken.
func (c *call) body() (*parameters, error) {
	if err := c.query.done(); err != nil {
		return nil, err
	}
	body, err := server.ReadBody(c.w, c.Request, server.MaxBody)
	body = bytes.TrimSpace(body)
	switch {
	case err != nil:
		return nil, err
	case !utf8.Valid(body):
		return nil, store.Invalidf("the body is not valid UTF-8")
	case strings.Contains(c.Header.Get("Content-Type"), "x-www-form-urlencoded") && !bytes.HasPrefix(body, []byte("{")):
		return parseForm(string(body))
	}
	return parseJSON(body)
}

// parseJSON turns a JSON object into the equivalent form values.
func parseJSON(body []byte) (*parameters, error) {
	var members map[string]any
	if err := json.Unmarshal(body, &members); err != nil {
		return nil, store.Invalidf("the body must be one JSON object")
	}
	p := &parameters{values: url.Values{}}
	for name, member := range members {
		if !matters(name) {
			continue
		}
		switch value := member.(type) {
		case nil: // For the other members, null is as good as none.
			if slices.Contains([]string{"title", "validSince", "validUntil", "maxVisits"}, name) {
				p.values.Set(name, "")
			}
		case []any:
			p.values[name+"[]"] = []string{}
			for _, item := range value {
				p.add(name+"[]", item)
			}
		case map[string]any: // Older clients send deviceLongUrls, full of nulls.
			if slices.ContainsFunc(slices.Collect(maps.Values(value)), func(v any) bool { return v != nil }) {
				p.refuse(name, "is not supported")
			}
		default:
			p.add(name, value)
		}
	}
	return p, p.err
}

// matters reports whether a member of a JSON body must be honoured or else
// refused. Shlink ignores the members that it does not know, so clients send
// many. But whoever sends a field of our own API, such as password, expects it to work.
func matters(name string) bool {
	return new(api.Fields).Knows(name) || slices.Contains([]string{
		"longUrl", "deviceLongUrls", "customSlug", "pathPrefix", "findIfExists", "forwardQuery",
		"validSince", "validUntil", "maxVisits", "oldName", "newName",
	}, name)
}

func (p *parameters) add(name string, scalar any) {
	switch value := scalar.(type) {
	case string:
		p.values.Add(name, value)
	case bool:
		p.values.Add(name, strconv.FormatBool(value))
	case float64:
		p.values.Add(name, strconv.FormatFloat(value, 'f', -1, 64))
	default:
		p.refuse(name, "must be a list of strings")
	}
}

func (p *parameters) refuse(name, reason string) {
	p.err = cmp.Or(p.err, store.Invalid(strings.TrimSuffix(name, "[]"), "%.60q %s", name, reason))
}

// done refuses every parameter that has not been read, and returns the first error.
func (p *parameters) done() error {
	for _, name := range slices.Sorted(maps.Keys(p.values)) {
		p.refuse(name, "is unknown here, or not supported")
	}
	return p.err
}

func (p *parameters) ignore(names ...string) {
	for _, name := range names {
		delete(p.values, name)
	}
}

func (p *parameters) list(name string) []string {
	list := p.values[name+"[]"]
	delete(p.values, name+"[]")
	return slices.DeleteFunc(list, func(item string) bool { return item == "" })
}

func (p *parameters) text(name string) string {
	if len(p.values[name]) > 1 {
		p.refuse(name, "is given twice")
	}
	defer delete(p.values, name)
	return p.values.Get(name)
}

func (p *parameters) flag(name string) bool {
	value, err := api.ParseBool(cmp.Or(p.text(name), "false"))
	if err != nil {
		p.refuse(name, "must be true or false")
	}
	return value
}

func (p *parameters) number(name string, otherwise int) int {
	value, err := strconv.ParseInt(cmp.Or(p.text(name), strconv.Itoa(otherwise)), 10, 32)
	if err != nil {
		p.refuse(name, "must be a whole number")
	}
	return int(value)
}

// choice returns one of the choices, by default the first.
func (p *parameters) choice(name string, choices ...string) string {
	value := cmp.Or(p.text(name), choices[0])
	if !slices.Contains(choices, value) {
		p.refuse(name, "must be one of "+strings.Join(choices, ", "))
	}
	return value
}

// order reads orderBy, which must name one of fields. The default is the first field, in
// the given direction.
func (p *parameters) order(direction string, fields ...string) (field string, descending bool) {
	orderBy := cmp.Or(p.text("orderBy"), fields[0]+"-"+direction)
	field, direction, _ = strings.Cut(orderBy, "-")
	if !slices.Contains(fields, field) || !slices.Contains([]string{"", "ASC", "DESC"}, direction) {
		p.refuse("orderBy", "must be one of "+strings.Join(fields, ", ")+", with -ASC or -DESC")
	}
	return field, direction == "DESC"
}

func (p *parameters) instant(name string) time.Time {
	t, err := parseInstant(name, p.text(name))
	p.err = cmp.Or(p.err, err)
	return t
}

func parseInstant(name, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	return api.ParseTime(name, text, time.UTC, time.Now().Add)
}
