package transfer

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
)

// A table is CSV or TSV, or a list, which has one column and no delimiter.
// encoding/csv would lose the rows after a stray quote, and has no row limit.
type table struct {
	header     *header
	headerLine int
	delimiter  string
	eol        byte
	width      int  // of a full row, with any unnamed cells at its end
	fewest     int  // the cells up to the last one that a link depends on
	ragged     bool // the format lets a row end early
}

func (t *table) isUsable() bool { return t != nil && t.header.err == nil }

func (t *table) format() string {
	switch t.delimiter {
	case "":
		return "list of URLs"
	case "\t":
		return "TSV"
	}
	return "CSV"
}

func (t *table) scan(text io.Reader, emit func(entry) error) error {
	var cells []string
	return eachLine(text, t.eol, func(w *window, end int) (int, error) {
		if w.line <= t.headerLine {
			return end, nil
		}
		line := string(w.ahead[:end])
		if strings.HasPrefix(line, "#") && (t.delimiter == "" || !strings.Contains(line, "://")) {
			return end, nil
		}
		var err error
		if cells, err = split(cells[:0], line, t.delimiter); errors.Is(err, errOpenQuote) {
			if cells, end, err = t.splitLines(cells, w, end); err != nil && !errors.Is(err, errOpenQuote) {
				return 0, err
			}
		}
		if err == nil && t.isFiller(cells) {
			return end, nil
		}
		e := entry{line: w.line, header: t.header}
		if err != nil {
			e.err = refuse("%v", err)
		} else {
			cells, e.err = t.fit(cells, w.ahead[end-1] == t.eol)
		}
		e.cells = cells
		return end, emit(e)
	})
}

// splitLines reads a row whose first line, which ends at first, leaves a quote
// open. Unless the lines after it make a sound row, they stay rows of their own.
func (t *table) splitLines(cells []string, w *window, first int) ([]string, int, error) {
	const mostBrokenCells = 16
	for end, closed := first, 0; closed < mostBrokenCells; {
		start := end
		var err error
		if end, err = w.lineEnd(start); errors.Is(err, io.EOF) || errors.Is(err, errTooFar) {
			break
		} else if err != nil {
			return nil, 0, err
		}
		if line := w.ahead[start:end]; bytes.Count(line, []byte(`"`)) == 2*bytes.Count(line, []byte(`""`)) {
			continue
		}
		closed++
		cells, err = split(cells[:0], string(w.ahead[:end]), t.delimiter)
		if err == nil && len(cells) >= t.fewest && len(cells) <= t.width && !slices.ContainsFunc(cells, t.holdsRow) {
			return cells, end, nil
		}
		if !errors.Is(err, errOpenQuote) {
			break
		}
	}
	return cells[:0], first, errOpenQuote
}

// holdsRow reports whether a cell looks like the rows between two stray quotes.
func (t *table) holdsRow(cell string) bool {
	eol := string(t.eol)
	return strings.Contains(cell, eol) && (t.delimiter == "" || strings.Count(cell, t.delimiter) >= t.fewest-1 &&
		(strings.Contains(cell, t.delimiter+"http") || strings.Contains(cell, t.delimiter+" http") ||
			!t.header.isPartial() && t.header.column(fieldURL).index == 0 && strings.Contains(cell, eol+"http")))
}

// isFiller reports whether a row is empty, or the header again as in joined files.
func (t *table) isFiller(cells []string) bool {
	cells[0] = strings.TrimPrefix(cells[0], "\uFEFF")
	return filled(cells) == 0 || slices.Equal(cells, t.header.names)
}

// fit gives a row the header's width. Only cells that change nothing about a
// redirect may be left out, and not where the file may have been cut.
func (t *table) fit(cells []string, ended bool) ([]string, error) {
	named := len(t.header.names)
	switch {
	case len(cells) > t.width || t.width > named && filled(cells) > named:
		return cells, refuse("the row has %d cells and the header %d; put quotes around a cell that holds %q", len(cells), named, t.delimiter)
	case len(cells) < t.fewest || !ended && !t.ragged && len(cells) < filled(t.header.names):
		return cells, refuse("the row has only %d of the header's %d cells; if it was not cut off, add its empty cells, or drop those columns from the file", len(cells), named)
	case t.delimiter == "" && strings.ContainsAny(cells[0], " \t"):
		return cells, refuse("%.60q is not one URL; more than one column needs a header, such as url,title", cells[0])
	}
	for len(cells) < named {
		cells = append(cells, "")
	}
	return cells, nil
}

// filled counts the cells up to the last that is not empty.
func filled(cells []string) int {
	n := len(cells)
	for n > 0 && strings.TrimSpace(cells[n-1]) == "" {
		n--
	}
	return n
}
