package postgres

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/jackc/pgx/v5"

	"shorten/encode"
	"shorten/store"
)

// codeKeys gives codes their keys in the table codes. A code that decodes to a
// number has that number as its key, whether it was generated or chosen. New links
// therefore land at one end of the index, and still collide with a slug that spells their code.
type codeKeys struct{ encode.Codec }

func (k codeKeys) key(code string) []byte {
	if number, ok := k.Number(code); ok {
		return numberKey(number)
	}
	return []byte(code)
}

// numberKey starts with a zero, as no slug does.
func numberKey(number uint64) []byte {
	return binary.BigEndian.AppendUint64(make([]byte, 1, 9), number)
}

// A codeRow is a row of the table codes.
type codeRow struct {
	link   *store.Link
	key    []byte
	folded []byte // the case-folded slug, or nil for a generated code
}

func (k codeKeys) appendRows(rows []codeRow, l *store.Link, codes []string) []codeRow {
	for _, code := range codes {
		row := codeRow{link: l, key: k.key(code)}
		if code != l.Generated {
			row.folded = []byte(store.Fold(code))
		}
		rows = append(rows, row)
	}
	return rows
}

func queueCodes(batch *pgx.Batch, rows []codeRow) {
	if len(rows) == 0 {
		return
	}
	slices.SortFunc(rows, func(a, b codeRow) int {
		return cmp.Or(bytes.Compare(a.key, b.key), cmp.Compare(a.link.Domain, b.link.Domain))
	})
	batch.Queue(`INSERT INTO codes (link, domain, key, folded) SELECT unnest($1::int8[]), unnest($2::int8[]), unnest($3::bytea[]), unnest($4::bytea[])`,
		column(rows, func(r codeRow) int64 { return int64(r.link.ID) }),
		column(rows, func(r codeRow) int64 { return int64(r.link.Domain) }),
		column(rows, func(r codeRow) []byte { return r.key }),
		column(rows, func(r codeRow) []byte { return r.folded }))
}
