package postgres

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"shorten/store"
)

// fingerprint is short enough to index cheaply. Two links may share it, so a match
// is confirmed with Link.Repeats.
func fingerprint(l *store.Link) int64 {
	sum := l.Fingerprint()
	return int64(binary.BigEndian.Uint64(sum[:]))
}

// tagText puts each tag, which cannot hold a comma, between two.
func tagText(tags ...string) []byte {
	if len(tags) == 0 {
		return nil
	}
	return []byte("," + strings.Join(tags, ",") + ",")
}

// searchText returns at least the text that a search needs beside the link's sort columns.
func searchText(r linkRow) []byte {
	switch {
	case !r.SortsByAllItsText():
		return []byte(r.SearchText())
	case len(r.Tags) > 0:
		return bytes.ToLower(tagText(r.Tags...))
	}
	return nil
}

// A linkRow is a link, and the fingerprint that it answers to, or 0.
type linkRow struct {
	*store.Link
	fingerprint int64
}

// column returns one value of each row, as an array for unnest.
func column[R, T any](rows []R, value func(R) T) []T {
	values := make([]T, len(rows))
	for i, row := range rows {
		values[i] = value(row)
	}
	return values
}

// The columns of links that linkArrays fills, beside id and fingerprint.
const (
	linkColumns = `owner, added, created, deleted, guarded, tags, by_code, by_title, by_url, search, record`
	linkSource  = `(SELECT unnest($1::int8[]) id, unnest($2::int8[]) fingerprint,
		unnest($3::int8[]) AS owner, unnest($4::int8[]) added, unnest($5::int8[]) created,
		unnest($6::bool[]) deleted, unnest($7::bool[]) guarded, unnest($8::bytea[]) tags, unnest($9::bytea[]) by_code,
		unnest($10::bytea[]) by_title, unnest($11::bytea[]) by_url, unnest($12::bytea[]) AS search, unnest($13::bytea[]) record) given`
	insertLinks = `INSERT INTO links (id, fingerprint, ` + linkColumns + `) SELECT id, nullif(fingerprint, 0), ` + linkColumns + ` FROM ` + linkSource
)

func linkArrays(rows []linkRow) []any {
	number := func(sort store.Sort) []int64 {
		return column(rows, func(r linkRow) int64 { return r.Position(sort).Number })
	}
	text := func(sort store.Sort) [][]byte {
		return column(rows, func(r linkRow) []byte { return []byte(r.Position(sort).Text) })
	}
	return []any{
		column(rows, func(r linkRow) int64 { return int64(r.ID) }),
		column(rows, func(r linkRow) int64 { return r.fingerprint }),
		column(rows, func(r linkRow) int64 { return int64(r.Owner) }),
		number(store.Newest), number(store.ByCreated),
		column(rows, func(r linkRow) bool { return r.Deleted }),
		column(rows, func(r linkRow) bool { return r.Guarded() }),
		column(rows, func(r linkRow) []byte { return tagText(r.Tags...) }),
		text(store.ByCode), text(store.ByTitle), text(store.ByURL),
		column(rows, searchText),
		column(rows, func(r linkRow) []byte { return r.AppendRecord(make([]byte, 0, 48+len(r.URL))) }),
	}
}

// sortLinkRows orders rows by their unique keys, so that two nodes which write the
// same keys do not each wait for the other.
func sortLinkRows(rows []linkRow) {
	slices.SortFunc(rows, func(a, b linkRow) int {
		return cmp.Or(cmp.Compare(a.fingerprint, b.fingerprint), cmp.Compare(a.ID, b.ID))
	})
}

// queueLinks stores new links.
func queueLinks(batch *pgx.Batch, k codeKeys, rows []linkRow) {
	sortLinkRows(rows)
	batch.Queue(insertLinks, linkArrays(rows)...)
	codes := make([]codeRow, 0, len(rows))
	for _, row := range rows {
		codes = k.appendRows(codes, row.Link, row.Codes())
	}
	queueCodes(batch, codes)
	queueOrigins(batch, rows)
}
