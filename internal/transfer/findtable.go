package transfer

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

const delimiters = ",;\t|"

// findTable takes for the header the line, and for the delimiter the character,
// that give the most known columns, or failing that the most columns.
func findTable(s sample, chosen choices) *table {
	var best *table
	g := newGlossary(chosen)
	rows := 0 // the lines so far that hold a URL; only a title with one stands above a header
	for i, line := range s.lines {
		if strings.Contains(line, "://") {
			rows++
			continue
		}
		for delimiter := range strings.SplitSeq(delimiters, "") {
			names, err := split(nil, line, delimiter)
			if err != nil || filled(names) == 0 {
				continue
			}
			if len(names) == 1 {
				delimiter = ""
			}
			t := &table{header: g.header(names...), headerLine: s.numbers[i], delimiter: delimiter, eol: s.eol}
			if (rows == 0 || rows < 3 && len(t.header.columns) > 1) && (best == nil || t.betterThan(best)) {
				best = t
			}
		}
	}
	if best != nil {
		best.header.guarded = true
		best.measure(s.lines[slices.Index(s.numbers, best.headerLine)+1:])
	}
	return best
}

func (t *table) betterThan(other *table) bool {
	a, b := t.header, other.header
	return cmp.Or(cmp.Compare(len(a.columns), len(b.columns)), cmp.Compare(filled(a.names), filled(b.names))) > 0
}

// measure sets how many cells a row may have. One more than the header has is
// a delimiter inside a cell, unless every row ends in a delimiter.
func (t *table) measure(rows []string) {
	t.width, t.fewest = len(t.header.names), 1
	for _, c := range t.header.columns {
		if c.field != fieldTitle && c.field != fieldTags {
			t.fewest = max(t.fewest, c.index+1)
		}
	}
	unpadded := func(row string) bool {
		cells, err := split(nil, row, t.delimiter)
		return err == nil && (len(cells) != t.width+1 || cells[t.width] != "")
	}
	if len(rows) > 1 && !slices.ContainsFunc(rows, unpadded) && strings.HasSuffix(rows[0], t.delimiter) && t.delimiter != "" {
		t.width++
	}
}

// check says why the header will not do, if it will not, starting with the user's own slips.
func (t *table) check(chosen choices) error {
	if err := checkUnicode(t.headerLine, t.header.names); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		if !slices.ContainsFunc(t.header.names, func(have string) bool { return normalize(have) == name }) {
			return t.header.lacks(chosen[name].header)
		}
	}
	return t.header.err
}

var urlStart = regexp.MustCompile(`^\s*"?([A-Za-z][\w+.-]*://|www\.)`)

func newList(headerLine int, eol byte) *table {
	return &table{header: newGlossary(nil).header("url"), headerLine: headerLine, eol: eol, width: 1, fewest: 1}
}

// findList recognises URLs without a header. If all hold the same delimiter they
// are more likely a table, whose other cells must not end up in the URLs.
func findList(s sample) *table {
	first := slices.IndexFunc(s.lines, urlStart.MatchString)
	if first < 0 || !(sample{lines: s.lines[first:]}).mostly(urlStart.MatchString) {
		return nil
	}
	const mostTitleLines = 3
	if above := (sample{lines: s.lines[:first]}).statements(); len(above) > mostTitleLines || slices.ContainsFunc(above, isRowWithURL) {
		return nil
	}
	urls := slices.DeleteFunc(slices.Clone(s.lines), func(line string) bool { return !urlStart.MatchString(line) })
	for delimiter := range strings.SplitSeq(delimiters, "") {
		single := func(line string) bool {
			cells, _ := split(nil, line, delimiter)
			return len(cells) < 2
		}
		if len(urls) > 1 && !slices.ContainsFunc(urls, single) {
			return nil
		}
	}
	title := 0
	for i, line := range s.lines[:first] {
		if !strings.Contains(line, " ") && strings.ContainsAny(line, ".:") { // an address after all
			break
		}
		title = s.numbers[i]
	}
	return newList(title, s.eol)
}
