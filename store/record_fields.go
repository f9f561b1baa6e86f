package store

import (
	"google.golang.org/protobuf/encoding/protowire"

	"shorten/store/internal/record"
)

// tagOrigin is the one tagged field that is not among the Extras. It comes
// first, and is read without reflection, since plain imported links have it.
const tagOrigin protowire.Number = 1

var extrasCodec = record.NewCodec[Extras](tagOrigin)

func (l *Link) appendTaggedFields(b []byte) []byte {
	if l.Origin != "" {
		b = record.AppendTextField(b, tagOrigin, l.Origin)
	}
	b = extrasCodec.Append(b, &l.Extras)
	return append(b, l.UnknownFields...)
}

// readTaggedFields reports whether the fields are well formed.
func (l *Link) readTaggedFields(fields string) (ok bool) {
	for fields != "" {
		first, rest, ok := record.CutField(fields)
		if !ok || first.Tag != tagOrigin || first.Kind != protowire.BytesType {
			break
		}
		l.Origin, fields = first.Text(), rest
	}
	if fields == "" {
		return true
	}
	l.Extras, l.UnknownFields, ok = extrasCodec.Read(fields)
	return ok
}
