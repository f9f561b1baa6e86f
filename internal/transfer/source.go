// Package transfer reads the files that shorteners export, and writes our own.
//
// Each format has a scanner that cuts the text into named cells. One table of
// names (fields.go) gives the cells their meaning, one table of programs
// (programs.go) adds what a file leaves unsaid, and one conversion makes a link.
package transfer

import (
	"errors"
	"io"
	"iter"

	"shorten/internal/api"
	"shorten/store"
)

// The limits of an import, in bytes. A row holds a link with every rule at its
// longest, even if JSON spells each character of the URLs in six.
const (
	MaxFile = 16 << 30
	MaxRow  = 16 << 20
)

// maxColumns is as many as a spreadsheet has.
const maxColumns = 16384

// Options decide what a file leaves open.
type Options struct {
	Columns   map[string]string // from a header to one of our fields, or to "ignore"
	DateOrder string            // "dmy" or "mdy"
	Encoding  string            // a WHATWG name, such as "windows-1252"
	Domains   store.Domains     // where this server answers
	Update    bool              // the rows may change links, so they name their Fields, and a table needs no destinations
}

// A Row is one link of a file or, if Err is set, the reason why it is none.
// Err does not repeat the line.
type Row struct {
	Line   int
	Record api.Record // whose destinations may be paths on the link's own host
	// Spellings are other ways to type the code, which the old program accepted.
	// Unlike aliases they are not in the file, and may be given up.
	Spellings []string
	// RandomCode, if set, is the one code that the row cannot do without. Its
	// others are custom names, which it gives up where they are taken.
	RandomCode string
	// OwnerColumn is the header that gave CreatedBy, if its writer may have meant one of our users.
	OwnerColumn string
	Warnings    []string // about what the record lacks of the row
	Fields      Fields   // set only for an update
	Err         error
}

// An entry is a row as its format has it. The next entry may reuse cells.
type entry struct {
	line   int
	header *header
	cells  []string
	err    error
	aside  bool // the cells stand beside the links, as a page's count does
}

// A scanner passes each entry of a text to emit, and stops at emit's first error.
type scanner func(text io.Reader, emit func(entry) error) error

// A Source is a file of links in a known format.
type Source struct {
	text     func() io.Reader
	format   string
	scan     scanner
	order    dateOrder
	domains  store.Domains
	program  string
	update   bool
	fields   fieldsCache
	hasCodes bool // some row has a column for them
	unused   unusedColumns
	warnings []api.RowProblem
}

// Open recognises the format from the content, and reads the file through once,
// so that a fault of the whole file is known before any row is used.
func Open(file io.ReaderAt, size int64, o Options) (*Source, error) {
	if size > MaxFile {
		return nil, refuse("the file is larger than %d GiB; split it", MaxFile>>30)
	}
	chosen, err := parseChoices(o.Columns)
	if err != nil {
		return nil, err
	}
	s := &Source{domains: o.Domains, update: o.Update, unused: unusedColumns{list: []api.UnusedColumn{}, places: map[string]int{}}}
	if s.order, err = parseDateOrder(o.DateOrder); err != nil {
		return nil, err
	}
	if err := refuseOtherFile(io.NewSectionReader(file, 0, size)); err != nil {
		return nil, err
	}
	if s.text, err = decoded(file, size, o.Encoding); err != nil {
		return nil, err
	}
	s.format, s.scan, err = recognise(s.text(), chosen)
	if err != nil && o.Update {
		s.format, s.scan, err = recognisePartial(s.text(), chosen, err)
	}
	if err != nil {
		return nil, err
	}
	if o.Update {
		s.scan = allowingPartial(s.scan)
	}
	if err := s.survey(chosen); err != nil {
		return nil, err
	}
	return s, nil
}

// Format names the file's format for people.
func (s *Source) Format() string { return s.format }

// Program names the shortener that wrote the file, if its headers show that.
func (s *Source) Program() string { return s.program }

// Unused lists the columns that have values, and that no row takes.
func (s *Source) Unused() []api.UnusedColumn { return s.unused.list }

// Warnings lists what the file as a whole lacks.
func (s *Source) Warnings() []api.RowProblem { return s.warnings }

// Rows yields the rows from the start of the file. An error is the last thing
// yielded.
func (s *Source) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		d := new(draft)
		err := s.scan(s.text(), func(e entry) error {
			if !e.aside && !yield(s.convert(e, d), nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(Row{}, err)
		}
	}
}

var errStopped = errors.New("no more rows are wanted")
