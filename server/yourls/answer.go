package yourls

import (
	"encoding/json"
	"encoding/xml"
	"net/http"
	"net/url"
)

// A format is one of the encodings in which YOURLS answers.
type format int

const (
	xmlFormat format = iota
	jsonFormat
	simpleFormat
)

// formatOf takes every unknown name for simple, as YOURLS does. The WordPress
// plugin Better YOURLS relies on that: it asks for "JSON", and reads a bare URL.
func formatOf(values url.Values) format {
	switch values.Get("format") {
	case "", "xml":
		return xmlFormat
	case "json":
		return jsonFormat
	}
	return simpleFormat
}

// An answer can be sent in any format. Statistics have no simple form.
type answer struct {
	members object
	simple  string
}

// An object is a JSON or XML object that keeps the order of its members. Clients rely on
// that order for the ranking of link_1 to link_10.
type object []member

type member struct {
	name  string // ours, never a user's
	value any
}

func success(simple string, members ...member) answer {
	return answer{append(members, member{"message", "success"}, member{"statusCode", "200"}), simple}
}

func (o object) MarshalJSON() ([]byte, error) {
	text := []byte{'{'}
	for i, m := range o {
		value, err := json.Marshal(m.value)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			text = append(text, ',')
		}
		text = append(text, `"`+m.name+`":`...)
		text = append(text, value...)
	}
	return append(text, '}'), nil
}

func (o object) MarshalXML(e *xml.Encoder, start xml.StartElement) error {
	if err := e.EncodeToken(start); err != nil {
		return err
	}
	for _, m := range o {
		if err := e.EncodeElement(m.value, element(m.name)); err != nil {
			return err
		}
	}
	return e.EncodeToken(start.End())
}

func element(name string) xml.StartElement { return xml.StartElement{Name: xml.Name{Local: name}} }

// send writes the answer in a format. It ignores errors, which mean that the client has
// left.
func (a answer) send(w http.ResponseWriter, status int, f format) {
	begin := func(mediaType string) {
		w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		w.WriteHeader(status)
	}
	switch f {
	case xmlFormat:
		begin("application/xml")
		_, _ = w.Write([]byte(xml.Header))
		_ = xml.NewEncoder(w).EncodeElement(a.members, element("root"))
	case jsonFormat:
		begin("application/json")
		_ = json.NewEncoder(w).Encode(a.members)
	case simpleFormat:
		begin("text/plain")
		_, _ = w.Write([]byte(a.simple)) // ShareX would copy a newline along.
	}
}
