package transfer

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/hex"
	"io"
	"maps"
	"slices"
	"strings"
)

// A sqlReader finds the rows of a program's table of links in a dump.
type sqlReader struct {
	sqlLexer
	glossary glossary
	created  map[string][]string // the columns of the tables whose names would fit
	table    string              // the table of links, once it is known
	header   *header
	cells    []string
	emit     func(entry) error
}

func scanSQL(chosen choices) scanner {
	return func(text io.Reader, emit func(entry) error) error {
		r := &sqlReader{glossary: newGlossary(chosen), created: map[string][]string{}, emit: emit}
		r.in, r.line = bufio.NewReaderSize(text, chunk), 1
		for r.next(); r.kind != sqlEnd; r.next() {
			r.statement()
		}
		if r.err == nil && r.table == "" && !slices.ContainsFunc(slices.Collect(maps.Values(r.created)), r.holdsLinks) {
			return refuse("the SQL has no table of links, such as YOURLS's yourls_url or Polr's links")
		}
		return r.err
	}
}

// statement reads up to a semicolon.
func (r *sqlReader) statement() {
	const mostTables = 100
	inserts, creates := r.is("INSERT") || r.is("REPLACE"), r.is("CREATE")
	if inserts {
		r.next()
		r.skip("LOW_PRIORITY", "DELAYED", "IGNORE", "INTO")
		if table, ok := r.tableName(); ok {
			r.insert(table)
		} else if r.kind == sqlName { // what passed for the name was a damaged keyword
			r.unexpected()
		}
	} else if creates {
		r.skip("CREATE", "OR", "REPLACE")
		if r.is("TABLE") {
			r.skip("TABLE", "IF", "NOT", "EXISTS")
			if table, ok := r.tableName(); ok && len(r.created) < mostTables {
				r.created[table] = r.columnNames()
			}
		}
	}
	for ; r.kind != ';' && r.kind != sqlEnd; r.next() {
		if !inserts && !creates && r.is("VALUES") {
			r.fail(refuse("line %d: the statement has VALUES but does not start with INSERT; is a semicolon missing above it?", r.line))
		}
	}
	if inserts && r.kind == sqlEnd {
		r.fail(cutShort(r.line))
	}
}

// tableName passes a name, and reports whether a program's table of links could have it.
func (r *sqlReader) tableName() (string, bool) {
	name := string(r.text)
	if r.next(); r.kind == '.' {
		r.next()
		name = string(r.text)
		r.next()
	}
	fits := func(p program) bool { return p.table != "" && strings.HasSuffix(strings.ToLower(name), p.table) }
	return name, slices.ContainsFunc(r.glossary.programs, fits)
}

// columnNames passes a list of columns or of their definitions, if one follows.
func (r *sqlReader) columnNames() (names []string) {
	if r.kind != '(' {
		return nil
	}
	keys := []string{"PRIMARY", "KEY", "UNIQUE", "INDEX", "FULLTEXT", "CONSTRAINT", "FOREIGN", "CHECK"}
	for depth := 1; depth > 0 && r.kind != sqlEnd && len(names) < maxColumns; {
		starts := depth == 1 && (r.kind == '(' || r.kind == ',')
		switch r.next(); {
		case r.kind == '(':
			depth++
		case r.kind == ')':
			depth--
		case starts && !slices.ContainsFunc(keys, r.is):
			names = append(names, strings.ToLower(string(r.text)))
		}
	}
	r.next()
	return names
}

func (r *sqlReader) holdsLinks(columns []string) bool {
	return slices.ContainsFunc(r.glossary.programs, func(p program) bool { return p.table != "" && hasAll(columns, p.tableColumns) })
}

func (r *sqlReader) insert(table string) {
	names := r.columnNames()
	if names == nil {
		names = r.created[table]
	}
	// Only YOURLS's columns are known well enough to do without their names.
	if names == nil && !strings.HasSuffix(strings.ToLower(table), "url") || names != nil && !r.holdsLinks(names) {
		return
	}
	if !r.is("VALUES") && !r.is("VALUE") {
		r.unexpected()
	}
	for more := true; more && r.err == nil; more = r.kind == ',' {
		r.next()
		r.row(table, names)
	}
	if r.kind != ';' && !r.is("ON") {
		r.unexpected()
	}
}

func (r *sqlReader) row(table string, names []string) {
	if r.kind != '(' {
		r.unexpected()
	}
	e := entry{line: r.line}
	r.cells, r.inRow, r.room = r.cells[:0], true, MaxRow
	for more := true; more && len(r.cells) < maxColumns; more = r.kind == ',' {
		r.next()
		r.cells = append(r.cells, r.literal())
	}
	if r.inRow = false; r.kind != ')' || r.err != nil {
		r.unexpected()
		return
	}
	if names == nil {
		names = []string{"keyword", "url", "title", "timestamp", "ip", "clicks"}
		if len(r.cells) == len(names)-1 {
			names = slices.Delete(names, 4, 5)
		}
		if len(r.cells) != len(names) && table != r.table && !strings.HasSuffix(table, "yourls_url") { // another program's table
			r.next()
			return
		}
	}
	if r.table = cmp.Or(r.table, table); r.table != table {
		r.fail(refuse("line %d: the dump has two tables of links, %.64q and %.64q; dump one at a time", r.line, r.table, table))
		return
	}
	if r.header == nil || !slices.Equal(r.header.names, names) {
		r.header = r.glossary.header(names...)
	}
	if e.header, e.cells = r.header, r.cells; len(r.cells) != len(names) {
		e.err = refuse("the row of %.60q has %d values and the table %d columns", r.cells[0], len(r.cells), len(names))
	}
	if err := r.emit(e); err != nil {
		r.fail(err)
	}
	r.next()
}

// literal passes one value.
func (r *sqlReader) literal() (value string) {
	if r.kind == sqlWord && r.text[0] == '_' { // a character set, as in _binary 'text'
		r.next()
	}
	switch {
	case r.is("NULL"):
	case r.is("X"):
		r.next()
		value = r.unhex(r.text)
	case r.kind == sqlWord && bytes.HasPrefix(r.text, []byte("0x")):
		value = r.unhex(r.text[2:])
	case r.kind == sqlString || r.kind == sqlWord && r.text[0] <= '9':
		value = string(r.text)
	default:
		r.unexpected()
	}
	if r.next(); r.kind == '.' { // a fraction
		r.next()
		value += "." + string(r.text)
		r.next()
	}
	return value
}

func (r *sqlReader) unhex(digits []byte) string {
	value, err := hex.AppendDecode(nil, digits)
	if err != nil {
		r.unexpected()
	}
	return string(value)
}

// unexpected ends the file: after a stray quote, no later value can be trusted.
func (r *sqlReader) unexpected() {
	if r.kind == sqlEnd || r.peek() == 0 {
		r.fail(cutShort(r.line))
	}
	if len(r.text) == 0 {
		r.text = append(r.text, r.kind)
	}
	r.fail(refuse("line %d: the SQL has %.40q where a list of plain values should go on; is a quote missing?", r.line, r.text))
}
