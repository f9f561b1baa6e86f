package transfer

import (
	"fmt"
	"regexp"
	"strings"

	"shorten/internal/api"
	"shorten/store"
)

// A dateOrder says how to read 01/02/2024.
type dateOrder string

const (
	unknownOrder dateOrder = ""
	dayFirst     dateOrder = "dmy"
	monthFirst   dateOrder = "mdy"
)

func parseDateOrder(name string) (dateOrder, error) {
	switch order := dateOrder(strings.ToLower(name)); order {
	case unknownOrder, dayFirst, monthFirst:
		return order, nil
	}
	return "", store.Invalid("date_order", "the order of dates is dmy or mdy, not %.20q", name)
}

type sighting struct {
	line int
	cell string
}

// dateEvidence holds the first date of a file that reads only with the day
// first, only with the month first, and either way.
type dateEvidence struct {
	dayFirst, monthFirst, either sighting
}

var yearLast = regexp.MustCompile(`^(?:\pL+[,.]?\s+)?(\d\d?)\pL*[-/., ]+(\d\d?)\pL*[-/., ]+\d\d`)

func (e *dateEvidence) note(line int, cell string) {
	if len(cell) < 6 || strings.Trim(cell[:3], "0123456789") == "" { // a year or a number comes first
		return
	}
	cell = strings.TrimSpace(unguard(cell))
	m := yearLast.FindStringSubmatch(cell)
	if m == nil || number(m[1]) == number(m[2]) {
		return
	}
	kind, order := &e.either, dayFirst
	if number(m[1]) > 12 {
		kind = &e.dayFirst
	} else if number(m[2]) > 12 {
		kind, order = &e.monthFirst, monthFirst
	}
	if kind.line == 0 {
		if _, err := parseDate(cell, order); err == nil {
			*kind = sighting{line, cell}
		}
	}
}

func (e *dateEvidence) order() (dateOrder, error) {
	cures := []api.Advice{
		{Goal: "for the day first", Option: "date_order", Value: string(dayFirst)},
		{Goal: "for the month first", Option: "date_order", Value: string(monthFirst)},
	}
	switch {
	case e.dayFirst.line > 0 && e.monthFirst.line > 0:
		return "", advise(fmt.Sprintf("line %d has the day first (%q) and line %d the month (%q)",
			e.dayFirst.line, e.dayFirst.cell, e.monthFirst.line, e.monthFirst.cell), cures...)
	case e.dayFirst.line > 0:
		return dayFirst, nil
	case e.monthFirst.line > 0:
		return monthFirst, nil
	case e.either.line > 0:
		return "", advise(fmt.Sprintf("line %d: %q may have the day or the month first", e.either.line, e.either.cell), cures...)
	}
	return unknownOrder, nil
}
