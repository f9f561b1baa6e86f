package transfer

import (
	"crypto/sha256"
	"io"
	"slices"
)

// Fields names the fields of a link that a row has a place for, whether or not it
// has a value there. The names are the API's, with "state" for being deleted.
type Fields map[string]bool

// Updates reports whether the source was opened with Options.Update.
func (s *Source) Updates() bool { return s.update }

// Digest returns a hash of the file's text.
func (s *Source) Digest() ([]byte, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, s.text())
	return hash.Sum(nil), err
}

// recognisePartial is recognise for a table that has codes and other fields, but no
// destinations. If the text is none, it returns failure.
func recognisePartial(text io.Reader, chosen choices, failure error) (string, scanner, error) {
	s, err := takeSample(text)
	if err != nil {
		return "", nil, err
	}
	t := findTable(s, chosen)
	if t == nil || !t.header.allowPartial() {
		return "", nil, failure
	}
	return t.format(), t.scan, t.check(chosen)
}

// allowingPartial returns a scanner whose rows need no destinations, if they have codes.
func allowingPartial(scan scanner) scanner {
	return func(text io.Reader, emit func(entry) error) error {
		return scan(text, func(e entry) error {
			if e.header != nil && !e.aside {
				e.header.allowPartial()
			}
			return emit(e)
		})
	}
}

// allowPartial accepts a header that has codes and other fields, and whose only fault
// is to have no destinations. It reports whether it did.
func (h *header) allowPartial() bool {
	if h.err == nil || !h.isPartial() || !h.hasCodes() || len(h.columns) < 2 || h.err.Error() != h.incomplete(nil).Error() {
		return false
	}
	h.err = nil
	return true
}

// isPartial reports whether the header has no destinations, so that its rows can only update links.
func (h *header) isPartial() bool { return h.column(fieldURL) == nil }

// A fieldsCache remembers the Fields of the last header, which most rows share.
type fieldsCache struct {
	header *header
	fields Fields
}

func (c *fieldsCache) of(h *header) Fields {
	if h == c.header {
		return c.fields
	}
	c.header, c.fields = h, Fields{}
	for _, column := range h.columns {
		c.fields[linkField(column.field)] = true
	}
	if slices.Contains(h.names, "card") { // It is null, or its parts would be columns.
		c.fields["card_title"], c.fields["card_description"], c.fields["card_image"] = true, true, true
	}
	return c.fields
}

// linkField returns the name of the link's field that a column goes into.
func linkField(f field) string {
	switch f {
	case fieldHasPassword, fieldPasswordHash:
		return "password"
	case fieldPermanent:
		return string(fieldRedirectStatus)
	case fieldDropQuery:
		return string(fieldForwardQuery)
	case fieldIOS, fieldAndroid, fieldDesktop, fieldCountries:
		return string(fieldRules)
	case fieldSplitURL, fieldSplitVariants:
		return "split"
	case fieldDeleted, fieldEnabled:
		return string(fieldState)
	}
	return string(f)
}
