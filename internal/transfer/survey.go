package transfer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"shorten/internal/api"
)

// survey reads every row for what concerns the whole file: the encoding, the
// columns, the program, and the order of day and month.
func (s *Source) survey(chosen choices) error {
	var (
		first, last    *header
		hasRow, usable bool
		unseen         = maps.Clone(chosen)
		dates          dateEvidence
	)
	err := s.scan(s.text(), func(e entry) error {
		if e.aside {
			s.unused.note(e)
			s.notePaging(e)
			return nil
		}
		hasRow = true
		if e.header != last && e.header != nil {
			first, last = cmp.Or(first, e.header), e.header
			usable = usable || last.err == nil
			s.hasCodes = s.hasCodes || last.hasCodes()
			s.program = cmp.Or(s.program, last.program.name)
			for i := 0; i < len(last.names) && len(unseen) > 0; i++ {
				delete(unseen, normalize(last.names[i]))
			}
		}
		if err := checkUnicode(e.line, e.cells); err != nil || e.err != nil {
			return err
		}
		s.unused.note(e)
		for _, c := range e.header.dates {
			dates.note(e.line, e.cells[c])
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case !hasRow:
		return refuse("the file is %s, but holds no links", s.format)
	case first == nil:
		return nil
	case len(unseen) > 0:
		return first.lacks(unseen[slices.Min(slices.Collect(maps.Keys(unseen)))].header)
	case !usable:
		return first.err
	case s.order == unknownOrder:
		s.order, err = dates.order()
	}
	return err
}

// notePaging keeps what the latest page says about further ones.
func (s *Source) notePaging(e entry) {
	name := e.header.names[0]
	on, err := parseBool(e.cells[0])
	if err != nil {
		return
	}
	var more bool
	switch normalize(name) {
	case "listcomplete":
		more = !on
	case "hasmore":
		more = on
	default:
		return
	}
	s.warnings = nil
	if more {
		reason := fmt.Sprintf("%.40q is %t, so there are more pages than the file holds; fetch the rest, and import them too", name, on)
		s.warnings = []api.RowProblem{{Line: e.line, Reason: reason}}
	}
}

func checkUnicode(line int, cells []string) error {
	for _, cell := range cells {
		if !utf8.ValidString(cell) {
			// The cell is not shown, since it may be a password.
			return advise(fmt.Sprintf("line %d is not UTF-8", line),
				api.Advice{Goal: "to name the file's encoding, such as that of Western Windows", Option: "encoding", Value: "windows-1252"})
		}
	}
	return nil
}

// unusedColumns counts the values that no field takes, in the order in which their columns turn up.
type unusedColumns struct {
	list   []api.UnusedColumn
	places map[string]int
}

func (u *unusedColumns) note(e entry) {
	for _, i := range e.header.unused {
		if !isValue(e.cells[i]) {
			continue
		}
		name := e.header.names[i]
		if name == "" {
			name = fmt.Sprintf("column %d", i+1)
		}
		u.list[u.place(name)].Rows++
	}
}

// place returns where a column is in the list, which has room for only so many names.
func (u *unusedColumns) place(name string) int {
	const mostNames, longestName = 1000, 200
	name = name[:min(len(name), longestName)]
	if _, known := u.places[name]; !known && len(u.list) >= mostNames {
		name = "(others)"
	}
	place, known := u.places[name]
	if !known {
		name, place = strings.Clone(name), len(u.list)
		u.places[name] = place
		u.list = append(u.list, api.UnusedColumn{Name: name})
	}
	return place
}

// isValue reports whether leaving a cell out loses anything.
func isValue(cell string) bool {
	cell = strings.TrimSpace(cell)
	return cell != "" && cell != "[]" && cell != "{}" && !isNull(cell)
}
