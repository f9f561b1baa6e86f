package store

import (
	"google.golang.org/protobuf/encoding/protowire"

	"shorten/store/internal/record"
)

// The tags of the optional fields at the end of a link's record. They have the
// wire format of protocol buffers, so a field that is not set takes no room,
// and a reader can step over one that it does not know. A tag is never reused.
const tagOrigin protowire.Number = 1

func (l *Link) appendTaggedFields(b []byte) []byte {
	if l.Origin != "" {
		b = protowire.AppendTag(b, tagOrigin, protowire.BytesType)
		b = protowire.AppendString(b, l.Origin)
	}
	return append(b, l.UnknownFields...)
}

// readTaggedFields reports whether the fields are well formed. The link shares
// their text, so reading them allocates nothing.
func (l *Link) readTaggedFields(fields string) bool {
	var unknown []byte
	for fields != "" {
		tag, kind, size := protowire.ConsumeField([]byte(fields))
		if size < 0 {
			return false
		}
		field := fields[:size]
		fields = fields[size:]
		if tag == tagOrigin && kind == protowire.BytesType {
			l.Origin = textOfField(field)
		} else {
			unknown = append(unknown, field...)
		}
	}
	l.UnknownFields = string(unknown)
	return true
}

// textOfField returns what follows the tag and the length in a well-formed field.
func textOfField(field string) string {
	r := record.Reader{Rest: field}
	r.Number()
	return r.Text()
}
